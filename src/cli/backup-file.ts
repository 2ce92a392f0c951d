import { createReadStream, createWriteStream } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { type Header, header } from '../operations/backup/format.ts';

/** Gzipped, for its owner alone, and under its name only once it is whole and on the disk. */
export async function writeBackupFile(file: string, text: AsyncIterable<string>): Promise<void> {
  const draft = `${file}.${process.pid}.partial`;
  try {
    await pipeline(
      text,
      createGzip({ level: 3 }),
      createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true }),
    );
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

export async function readBackupFile(
  file: string,
): Promise<{ header: Header; rows: AsyncGenerator<string> }> {
  const rows = linesOf(file);
  const { value: first = '' } = await rows.next();
  if (!first.startsWith('{"signoff_backup":')) throw new Error(`${file} is not a Signoff backup.`);
  const { data } = header.safeParse(JSON.parse(first));
  if (!data) throw new Error(`${file} was made by a newer release of Signoff. Restore it with that one.`);
  return { header: data, rows };
}

async function* linesOf(file: string): AsyncGenerator<string, undefined> {
  const input = createGunzip();
  createReadStream(file)
    .on('error', (error) => input.destroy(error))
    .pipe(input);
  try {
    yield* createInterface({ input });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'Z_BUF_ERROR') throw new Error(`${file} is cut short, so nothing was restored.`);
    if (code === 'Z_DATA_ERROR') throw new Error(`${file} is damaged, or is not a Signoff backup.`);
    throw new Error(`${file} cannot be read: ${message}`);
  }
}

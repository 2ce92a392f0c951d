import fs from 'node:fs';
import path from 'node:path';
import { realPath } from '../call.ts';

/** Empty if there is no such file. Other bytes than UTF-8 are refused, since writing them back would change them. */
export function readText(file: string): string {
  const bytes = fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0);
  const text = bytes.toString();
  if (!bytes.equals(Buffer.from(text))) throw new Error(`${file} is not UTF-8, so it was left alone.`);
  return text;
}

function mayWrite(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Root may write any file, so its mode is asked too. */
export const isReadOnly = (file: string): boolean =>
  fs.existsSync(file) && !(mayWrite(file) && fs.statSync(file).mode & 0o222);

/** Follows a link and keeps the mode. Where a new file can take the old one's place, a failure leaves the old one. */
export function replaceFile(link: string, text: string, newMode: number): void {
  const file = realPath(link);
  const old = fs.statSync(file, { throwIfNoEntry: false });
  const folder = path.dirname(file);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A new file would have neither its other names nor its owner.
  if (old && (old.nlink > 1 || old.uid !== process.getuid?.() || !mayWrite(folder))) {
    fs.writeFileSync(file, text);
    return;
  }
  const draft = `${file}.${process.pid}`;
  try {
    fs.writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
    fs.chmodSync(draft, old?.mode ?? newMode);
    fs.renameSync(draft, file);
  } catch (error) {
    // A file that is mounted into a container cannot be replaced.
    if ((error as NodeJS.ErrnoException).code !== 'EBUSY') throw error;
    fs.writeFileSync(file, text);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';

/** `blank` has no tables, since a restore first makes those of the release that wrote its backup. */
export type Seed = 'blank' | 'migrated';

/**
 * An empty database, which `npm run build` puts beside this module. Making one takes more than twice the time and
 * memory of a start. Installations share its system identifier, which only `lineage` in the same folder is compared with.
 */
export const fileOf = (seed: Seed): string => fileURLToPath(new URL(`seed-${seed}.gz`, import.meta.url));

/** Each name, with a file's size or with null for a folder. It is the first line, and the files' bytes follow. */
type Contents = [name: string, size: number | null][];

export function packCluster(cluster: string): Buffer {
  const contents: Contents = [];
  const files: Buffer[] = [];
  for (const name of fs.readdirSync(cluster, { recursive: true, encoding: 'utf8' }).sort()) {
    const source = path.join(cluster, name);
    const bytes = fs.statSync(source).isDirectory() ? undefined : fs.readFileSync(source);
    contents.push([name.replaceAll(path.sep, '/'), bytes?.length ?? null]);
    if (bytes) files.push(bytes);
  }
  return gzipSync(Buffer.concat([Buffer.from(`${JSON.stringify(contents)}\n`), ...files]));
}

export function unpackCluster(file: string, cluster: string): void {
  const bytes = inflate(file);
  let offset = bytes.indexOf('\n') + 1;
  for (const [name, size] of JSON.parse(bytes.toString('utf8', 0, offset)) as Contents) {
    const target = path.join(cluster, name);
    if (size === null) fs.mkdirSync(target, { mode: 0o700 });
    else fs.writeFileSync(target, bytes.subarray(offset, offset + size), { mode: 0o600 });
    offset += size ?? 0;
  }
}

function inflate(file: string): Buffer {
  try {
    // In one piece, which goes back to the system when it is freed. Small pieces stay with the process.
    return gunzipSync(fs.readFileSync(file), { chunkSize: 33 * 2 ** 20 });
  } catch (cause) {
    throw new Error(`Cannot read ${file}: ${(cause as Error).message}. Install Signoff again.`, { cause });
  }
}

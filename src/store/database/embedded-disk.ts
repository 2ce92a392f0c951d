import fs from 'node:fs';
import path from 'node:path';
import { DISK_FULL, driverErrorOf } from './errors.ts';

const MB = 1024 * 1024;
/** PostgreSQL makes its log in files of 16 MB, and removes one that it could not finish. */
const LEAST_FREE = 32 * MB;

/** Says so if a lack of room explains a failure in this folder. PGlite's own errors do not. */
export function fullDisk(folder: string): string | undefined {
  if (!fs.existsSync(folder)) return fullDisk(path.dirname(folder));
  const { bavail, bsize, files, ffree } = fs.statfsSync(folder);
  const outOfFiles = files > 0 && ffree === 0;
  if (bavail * bsize >= LEAST_FREE && !outOfFiles) return undefined;
  const left = outOfFiles ? 'no inodes' : `${Math.floor((bavail * bsize) / MB)} MB`;
  return `The disk that holds ${folder} is full, with ${left} free. Make room for 200 MB, or move SIGNOFF_DATA_DIR to another disk.`;
}

/** PostgreSQL names only the file that could not grow. */
export function namingFullDisk(error: unknown, folder: string): unknown {
  const cause = driverErrorOf(error);
  if (cause?.code === DISK_FULL) cause.message = fullDisk(folder) ?? cause.message;
  return error;
}

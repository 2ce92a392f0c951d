import fs from 'node:fs';
import os from 'node:os';

const IN_MEMORY = '/dev/shm';
const ROOMY_BYTES = 2 * 2 ** 30;

/** Where a throwaway database goes: in memory if there is room, since its syncs then cost nothing. */
export function quickTmpdir(): string {
  try {
    fs.accessSync(IN_MEMORY, fs.constants.W_OK);
    const { bavail, bsize } = fs.statfsSync(IN_MEMORY);
    return bavail * bsize >= ROOMY_BYTES ? IN_MEMORY : os.tmpdir();
  } catch {
    return os.tmpdir();
  }
}

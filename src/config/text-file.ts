import { readFileSync } from 'node:fs';

const REASONS: Record<string, string> = {
  ENOENT: 'does not exist',
  EISDIR: 'is a folder, not a file',
  EACCES: 'cannot be read by this user',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text; save it as UTF-8',
};

/** Throws an Error whose message reads on from the file's name. */
export function readText(path: string): string {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Error(REASONS[code] ?? `cannot be read: ${message}`, { cause: error });
  }
  if (text.includes('\0')) throw new Error(REASONS.ERR_ENCODING_INVALID_ENCODED_DATA);
  return text.replace(/\r\n?/g, '\n');
}

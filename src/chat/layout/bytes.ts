import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';

/** Anything shorter, such as a key or an id, is read and compared as it is written. */
const SHORTEST = 200;

const ENCODED = /^(data:[\w.+-]{1,40}\/[\w.+-]{1,80};base64,)?([\w+/\n-]+=?\n?=?)$/;

const TYPES: [firstBytes: RegExp, name: string][] = [
  [/^\x89PNG\r\n/, 'PNG image'],
  [/^\xff\xd8\xff/, 'JPEG image'],
  [/^GIF8[79]a/, 'GIF image'],
  [/^RIFF.{4}WEBP/s, 'WebP image'],
  [/^RIFF.{4}WAVE/s, 'WAV audio'],
  [/^ID3[\cB-\cD]/, 'MP3 audio'],
  [/^\0.{3}ftyp/s, 'MP4 or HEIF media'],
  [/^%PDF-/, 'PDF document'],
  [/^PK\cC\cD/, 'ZIP archive or Office document'],
  [/^\c_\x8b/, 'gzip archive'],
  [/^\x7fELF|^MZ.\0|^\xcf\xfa\xed\xfe/s, 'Executable program'],
];

/** What a text in base64 holds: a `text` to be read, or bytes that only a `summary` can describe. */
export type Decoded = { encoding: string } & ({ text: string } | { summary: string });

/** Undefined unless encoding the bytes again gives exactly this text, and a summary would hide no words. */
export function decoded(written: string): Decoded | undefined {
  const [, prefix, body] = (written.length >= SHORTEST && ENCODED.exec(written)) || [];
  if (!body) return undefined;
  const bytes = Buffer.from(body, 'base64');
  const alphabet = alphabetOf(bytes, body.replaceAll('\n', ''));
  const [{ length: width } = '', ...lines] = body.split('\n');
  const isRegular = lines.every(
    ({ length }, at) => length === width || (at === lines.length - 1 && length > 0 && length < width),
  );
  if (!alphabet || !isRegular) return undefined;
  const encoding = `${alphabet}${lines.length > 0 ? ` in lines of ${width}` : ''}${prefix ? ` after ${prefix.slice(0, -1)}` : ''}`;

  if (isUtf8(bytes) && !bytes.includes(0)) return { encoding, text: bytes.toString() };
  const type = typeOf(bytes.toString('latin1'), body);
  if (!type) return undefined;
  const digest = createHash('sha256').update(bytes).digest('hex');
  return { encoding, summary: `${type}, ${bytes.length.toLocaleString('en')} bytes\nSHA-256 ${digest}` };
}

function alphabetOf(bytes: Buffer, encoded: string): string | undefined {
  if (bytes.toString('base64') === encoded) return 'base64';
  const bare = bytes.toString('base64url');
  if (bare === encoded) return 'base64url';
  return bare.padEnd(4 * Math.ceil(bare.length / 4), '=') === encoded ? 'padded base64url' : undefined;
}

/** Undefined for what may be read after all: a script in another encoding, or words that happen to be base64. */
function typeOf(bytes: string, encoded: string): string | undefined {
  const content = bytes.replaceAll('\0', '');
  if (content.replace(/[ -~\t\r\n]+/g, '').length < content.length / 4) return undefined;
  const known = TYPES.find(([firstBytes]) => firstBytes.test(bytes.slice(0, 16)));
  if (known) return known[1];
  const holdsWords = content.startsWith('#!') || /[ -~]{24}/.test(content);
  return holdsWords || new Set(encoded.slice(0, 1_000)).size < 56 ? undefined : 'Data of an unknown type';
}

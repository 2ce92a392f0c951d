import { parse as parseForm } from 'node:querystring';
import { checkExact, parseExactJson } from '../../wire/json.ts';
import { quoted } from '../../wire/numbers.ts';
import type { Delivery } from './signature.ts';

/** Each escape in JSON, so that none is read from its middle. The group holds a NUL or half of a surrogate pair. */
const ESCAPE = /\\(?:ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(u0000|ud[89a-f][\da-f]{2})|.)/gi;

/** A sender cannot be asked to write it otherwise, and a preview that it cut short may end in half an emoji. */
function readJson(bytes: Buffer): unknown {
  // Latin-1 leaves every other byte as it is.
  const mended = bytes.toString('latin1').replace(ESCAPE, (whole, lost) => (lost ? '\\ufffd' : whole));
  return parseExactJson(Buffer.from(mended, 'latin1'), quoted);
}

/** The JSON of a delivery, the JSON in a form's one field `payload`, or the fields of any other form. */
export function readBody({ headers, bytes }: Delivery): unknown {
  const text = /^application\/x-www-form-urlencoded/i.test(headers['content-type'] ?? '')
    ? bytes.toString()
    : '';
  // curl and others give JSON a form's type unless they are told not to.
  if (!/^[^\s{["=][^=]*=/.test(text)) return readJson(bytes);
  const fields = { ...parseForm(text.replaceAll('%00', '\ufffd'), '&', '=', { maxKeys: 0 }) };
  if (typeof fields.payload === 'string' && Object.keys(fields).length === 1)
    return readJson(Buffer.from(fields.payload));
  checkExact(fields);
  return fields;
}

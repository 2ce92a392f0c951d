import { parse as parseForm } from 'node:querystring';
import { checkExact, parseExactJson } from '../../wire/json.ts';
import { quoted } from '../../wire/numbers.ts';
import type { Delivery } from './signature.ts';

/** The JSON of a delivery, the JSON in a form's one field `payload`, or the fields of any other form. */
export function readBody({ headers, bytes }: Delivery): unknown {
  const text = /^application\/x-www-form-urlencoded/i.test(headers['content-type'] ?? '')
    ? bytes.toString()
    : '';
  // curl and others give JSON a form's type unless they are told not to.
  if (!/^[^\s{["=][^=]*=/.test(text)) return parseExactJson(bytes, quoted);
  const fields = { ...parseForm(text, '&', '=', { maxKeys: 0 }) };
  if (typeof fields.payload === 'string' && Object.keys(fields).length === 1)
    return parseExactJson(Buffer.from(fields.payload), quoted);
  checkExact(fields);
  return fields;
}

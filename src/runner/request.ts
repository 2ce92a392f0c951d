import { type Env, expand } from '../config/expand.ts';
import { onlyPlaceholder, piecesOf, placeholdersIn } from '../config/placeholders.ts';
import type { HttpRequest } from '../config/schema/http.ts';
import { valueAt } from '../policy/pointer.ts';
import { isObject } from '../policy/subschemas.ts';
import type { Call } from '../rules/calls/call.ts';
import { rawNumber, withRawNumbers } from '../wire/numbers.ts';
import { NotSent } from './errors.ts';

/** What placeholders stand for. */
export interface Values {
  args: Record<string, unknown>;
  idempotency_key?: string | undefined;
  result?: unknown;
  credential?: string | undefined;
}

export const valuesOf = ({ ref, document }: Call): Values => ({ args: document.args, idempotency_key: ref });

export interface Request {
  method: string;
  url: URL;
  /** By lower-case name. */
  headers: Record<string, string>;
  body?: string | undefined;
}

export const FORM = 'application/x-www-form-urlencoded';
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

/** Fills a request in. Each value is put in once, as data, and is never read as a template itself. */
export function fill(template: HttpRequest, values: Values, env: Env): Request {
  const headers = headersOf(template.headers ?? {}, values, env);
  const request = { method: template.method, url: urlOf(template.url, values), headers };
  if (template.method === 'GET' || template.body === null) return request;

  const body = template.body === undefined ? values.args : jsonOf(template.body, values);
  headers['content-type'] ??= 'application/json';
  const type = headers['content-type'].toLowerCase();
  if (type.startsWith(FORM)) return { ...request, body: new URLSearchParams(fieldsOf(body)).toString() };
  return {
    ...request,
    body: typeof body === 'string' && !type.includes('json') ? plainText(body) : jsonText(body),
  };
}

const jsonText = (value: unknown): string | undefined =>
  value === undefined ? undefined : withRawNumbers(JSON.stringify(value));

const plainText = (value: unknown): string =>
  typeof value === 'object' ? (jsonText(value) ?? '') : String(value).replace(rawNumber(''), '');

const lookUp = (name: string, values: Values): unknown => valueAt(values, `/${name.replaceAll('.', '/')}`);

/** A query parameter or header that is only a placeholder is left out when that is absent or null. */
function isUnset(template: string, values: Values): boolean {
  const name = onlyPlaceholder(template);
  return name?.startsWith('args.') === true && (lookUp(name, values) ?? null) === null;
}

function textOf(
  template: string,
  values: Values,
  encode = (value: string) => value,
  plain = (text: string) => text,
): string {
  const pieces = piecesOf(template).map((piece, place) => {
    if (place % 2 === 0) return plain(piece);
    const value = lookUp(piece, values);
    if (value === undefined || value === null) throw new NotSent(`There is no value for {${piece}}`);
    return encode(plainText(value));
  });
  return pieces.join('');
}

function urlOf(template: string, values: Values): URL {
  const [path = '', ...rest] = template.split('?');
  const segments = path.split('/').map((segment) => {
    // Some servers decode a path before they resolve it, so an encoded slash is no protection.
    const steps = textOf(segment, values).split(/[/\\]|%2f|%5c/i);
    if (placeholdersIn(segment).length > 0 && steps.some((step) => /^(\.|%2e){0,2}(;|$)/i.test(step)))
      throw new NotSent(`The value for ${segment} would change the URL’s path`);
    return textOf(segment, values, encodeURIComponent);
  });
  const query = rest
    .join('?')
    .split('&')
    .filter((pair) => !isUnset(pair.slice(pair.indexOf('=') + 1), values))
    .map((pair) => textOf(pair, values, encodeURIComponent))
    .join('&');
  return new URL(`${segments.join('/')}${query && `?${query}`}`);
}

export function headersOf(
  templates: Record<string, string>,
  values: Values,
  env: Env,
): Record<string, string> {
  const headers: Record<string, string> = { accept: 'application/json', 'user-agent': 'signoff' };
  const placed = Object.values(templates).some((one) => placeholdersIn(one).includes('credential'));
  if (values.credential !== undefined && !placed) headers.authorization = `Bearer ${values.credential}`;
  for (const [name, template] of Object.entries(templates)) {
    if (!isUnset(template, values))
      headers[name.toLowerCase()] = textOf(template, values, undefined, (text) => expanded(text, env));
  }
  const broken = Object.keys(headers).find((name) => !HEADER_VALUE.test(headers[name] ?? ''));
  if (broken) throw new NotSent(`The ${broken} header would hold a line break or a character outside ASCII`);
  return headers;
}

export function expanded(text: string, env: Env): string {
  try {
    return expand(text, env);
  } catch (error) {
    throw new NotSent(`On this server ${(error as Error).message}`);
  }
}

function jsonOf(template: unknown, values: Values): unknown {
  if (typeof template === 'string') {
    const name = onlyPlaceholder(template);
    const value = name === undefined ? undefined : lookUp(name, values);
    return value === undefined && !isUnset(template, values) ? textOf(template, values) : value;
  }
  if (Array.isArray(template))
    return template.map((item) => jsonOf(item, values)).filter((item) => item !== undefined);
  if (!isObject(template)) return template;
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, jsonOf(item, values)]));
}

/** Nested values are named as HTML forms name them: `customer[id]`, `items[0]`. */
function fieldsOf(value: unknown, name = ''): [string, string][] {
  if (value === undefined) return [];
  if (typeof value !== 'object' || value === null) return [[name, plainText(value ?? '')]];
  return Object.entries(value).flatMap(([key, item]) => {
    if (/[[\]]/.test(key)) throw new NotSent('A form field’s name cannot hold a bracket');
    return fieldsOf(item, name ? `${name}[${key}]` : key);
  });
}

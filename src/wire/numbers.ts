/** No shorter number can lose a digit, so most texts need no closer look. */
const MAY_BE_INEXACT = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;
const QUOTE_OR_NUMBER = /"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
const MOST_PRECISION = 100;

/** Whether this text is the digits of an integer past 2^53, such as a 64-bit id. */
export const isLongInteger = (text: string): boolean =>
  /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text));

const digitsOf = (number: string): string =>
  /[1-9](?:\d*[1-9])?/.exec(number.replace(/\.|e.*/gi, ''))?.[0] ?? '';

/** Whether a double holds all that a JSON number says. C prints 0.1 as 0.10000000000000001, which it does. */
export function isExactNumber(written: string): boolean {
  if (isLongInteger(written)) return false;
  const number = Number(written);
  if (String(number) === written) return true;
  const digits = digitsOf(written);
  const precision = Math.min(digits.length || 1, MOST_PRECISION);
  return [String(number), number.toPrecision(precision)].some((text) => digitsOf(text) === digits);
}

/** JSON text in which each number that `JSON.parse` would round has been through `replace`. */
export function replaceInexact(json: string, replace: (number: string) => string): string {
  if (!MAY_BE_INEXACT.test(json)) return json;
  const tokens = new RegExp(QUOTE_OR_NUMBER);
  let replaced = '';
  let from = 0;
  for (let found = tokens.exec(json); found; found = tokens.exec(json)) {
    if (found[0] === '"') tokens.lastIndex = endOfString(json, found.index) + 1;
    else if (!isExactNumber(found[0])) {
      replaced += json.slice(from, found.index) + replace(found[0]);
      from = tokens.lastIndex;
    }
  }
  return replaced + json.slice(from);
}

/** The place of the quote that closes the string which opens at `start`. */
export function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}

export const quoted = (number: string): string => `"${number}"`;

/**
 * Stands for a number in a value until `withRawNumbers` writes it, as `JSON.rawJSON` would on a later Node. No
 * argument can hold a NUL, so none can pass for one.
 */
export const rawNumber = (number: string): string => `\0${number}`;

export const withRawNumbers = (json: string): string => json.replace(/"\\u0000(-?\d[\d.eE+-]*)"/g, '$1');

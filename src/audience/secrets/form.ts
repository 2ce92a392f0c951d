/** Where in a text a secret is. */
export type Span = [start: number, end: number];

/** One way in which secrets are written. Each takes time in proportion to the text. */
export type Form = (text: string) => Span[];

type Test = (value: string, match: RegExpExecArray) => boolean;

const LONGEST_READ_TWICE = 100;

/** The secret is the last group that took part in a match, or else the whole match. */
export function form(source: string, flags = '', isSecret: Test = () => true): Form {
  const pattern = new RegExp(source, `gd${flags}`);
  return (text) => {
    const spans: Span[] = [];
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const span = match.indices?.findLast(Boolean);
      if (span && isSecret(text.slice(...span), match)) spans.push(span);
      // What was turned down may have a secret inside it.
      else if (span && span[0] > match.index && span[1] - span[0] <= LONGEST_READ_TWICE)
        pattern.lastIndex = span[0];
    }
    return spans;
  };
}

/** Looks for one form only inside what another finds. */
export const within =
  (outer: Form, inner: Form): Form =>
  (text) =>
    outer(text).flatMap(([from, to]) =>
      inner(text.slice(from, to)).map(([start, end]): Span => [from + start, from + end]),
    );

const COMMAND = String.raw`[;|&] | [-/]|\$\(|\x60`;

/**
 * A value in quotes, which may be escaped, or else one word. Quotes that hold what looks like a command
 * count only as far as their first word, so that the command stays in sight.
 */
export const VALUE = [
  String.raw`\\"([^\s"\\][^\n"\\;|&]{0,200})\\"`,
  String.raw`"((?![),;])(?:[^\s"\\]|\\\S){1,10000})"`,
  String.raw`'((?![),;])[^\s']{1,10000})'`,
  String.raw`"((?![ ),;])(?:(?!${COMMAND})[^\n"\\]){1,200})"`,
  String.raw`'((?![ ),;])(?:(?!${COMMAND})[^\n']){1,200})'`,
  String.raw`(?:["'](?![),]))?([^\s"'\x60\\;&|<>(),]+)`,
].join('|');

const REFERENCE = /^(?:\$(?:$|[({]|(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d)\b(?!\$))|\x60|%(?:s\b|\(|\w+%$))/;
const TEMPLATE = /^(?:\{\{|[{[<]+(?:[\w .:|/-]*[}\]>]|[a-z_. -]*$))/i;
const PLACEHOLDER =
  /^(?:-----BEGIN|[*x.…•_-]+|your[ _-].*|true|false|null|none|nil|undefined|yes|no|redacted)$/i;
const LOCATION = /^(?:[~.]{0,2}(?:\/[a-z\d._-]+)+$|[a-z]+:\/\/)/;

/** Whether a value is the thing itself, and no variable, template, placeholder or path that stands for it. */
export const isLiteral = (value: string): boolean =>
  value !== '' && ![REFERENCE, TEMPLATE, PLACEHOLDER, LOCATION].some((pattern) => pattern.test(value));

export const mixesLettersAndDigits = (value: string): boolean => /\d/.test(value) && /[a-z]/i.test(value);

const UUID = /^[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}$/i;

/** For places that hold only keys. Anywhere else a UUID is far more often an id. */
export const looksLikeKey = (value: string): boolean => UUID.test(value) || looksRandom(value);

/** Whether a machine made it up. No name or word runs on for so long with digits in it. */
export const looksRandom = (value: string): boolean =>
  isLiteral(value) && (value.match(/[a-z\d]{16,}/gi) ?? []).some(mixesLettersAndDigits);

import { RE2JS } from 're2js';

export interface Matcher {
  test(text: string): boolean;
  /** False for a pattern with lookahead or a backreference, which must run under a time limit. */
  linear: boolean;
}

/** A schema's `pattern`. Throws for one that cannot be read. */
export function compilePattern(pattern: string): Matcher {
  const native = nativePattern(pattern);
  let matcher: Matcher;
  try {
    const linear = RE2JS.compile(RE2JS.translateRegExp(native));
    matcher = { test: (text) => linear.test(text), linear: true };
  } catch {
    matcher = { test: (text) => native.test(text), linear: false };
  }
  // Ajv tells patterns apart by their text.
  return Object.assign(matcher, { toString: () => pattern });
}

const LEADING_FLAGS = /^(\^?)\(\?([imsu]+)\)/;
/** Escapes and classes are matched whole, so that nothing inside one is taken for syntax. */
const SYNTAX = /\\.|\[(?:\\.|[^\]\\])*\]?|\(\?P<|\(\?P=(\w+)\)|\{,(?=\d+\})/gs;
/** JavaScript would refuse the first of these, and take the rest for plain text. */
const FROM_PYTHON: Record<string, string> = {
  '(?P<': '(?<',
  '\\A': '^',
  '\\Z': '$',
  '\\z': '$',
  '{,': '{0,',
};

/** Schemas made from Python's or Rust's types keep those languages' syntax. */
function nativePattern(pattern: string): RegExp {
  const flags = LEADING_FLAGS.exec(pattern)?.[2]?.replace('u', '') ?? '';
  const source = pattern
    .replace(LEADING_FLAGS, '$1')
    .replace(SYNTAX, (found, group?: string) => (group ? `\\k<${group}>` : (FROM_PYTHON[found] ?? found)));
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Real schemas hold escapes, such as `\_`, that only the older syntax accepts.
    return new RegExp(source, flags);
  }
}

/** In Python and Rust, `\w` takes the letters of every script. This takes them, and errs on the side of more. */
export function withWideWords(pattern: string): string {
  const wide = '\\u00aa-\\uffff\\w';
  return pattern.replace(SYNTAX, (found) => {
    if (found === '\\w') return `[${wide}]`;
    return /^\[(?!\^)/.test(found) ? found.replace(/\\./gs, (one) => (one === '\\w' ? wide : one)) : found;
  });
}

import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type YAMLError,
} from 'yaml';
import { isExactNumber } from '../wire/numbers.ts';
import { ConfigError, type Path } from './errors.ts';

export interface YamlFile {
  value: unknown;
  /** `signoff.yaml:LINE:COL` of the value, or of the nearest thing around it that is written down. */
  locate(path: Path): string;
}

/**
 * Reads YAML, and so JSON too. With `json`, a bare word is a mistake, and so is a value that the API would refuse.
 * Its errors never quote a line, which might hold a key.
 */
export function parseYaml(text: string, fileName: string, { json = false } = {}): YamlFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    merge: !json,
    prettyErrors: false,
    stringKeys: true,
    schema: json ? 'json' : 'core',
  });
  const place = (offset: number) => {
    const { line, col } = lineCounter.linePos(offset);
    return `${fileName}:${line}:${col}`;
  };
  const lineAt = (offset: number) => text.split('\n')[lineCounter.linePos(offset).line - 1] ?? '';

  // One slip in YAML sets off many errors after it, so only the first is worth reading.
  const [error] = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
  if (error) throw new ConfigError([`${place(error.pos[0])} ${explain(error, lineAt(error.pos[0]), json)}`]);

  const slips = [...slipsIn(document), ...(json ? jsonSlipsIn(document, text) : [])].map(
    ([offset, message]) => `${place(offset)} ${message}`,
  );
  if (slips.length > 0) throw new ConfigError(slips);
  try {
    // Through JSON, so that aliases become copies and a loop of them is refused.
    const value = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 10_000 })));
    return { value, locate: (path) => place(offsetOf(document, path)) };
  } catch (cause) {
    throw new ConfigError([
      `${place(0)} its aliases cannot be followed: ${(cause as Error).message.split('\n')[0]}`,
    ]);
  }
}

const QUOTE_STAR = 'put a name that starts with * in quotes: "*"';
const NO_SLASH_COMMENT = 'start a comment with #, not // or /*';
const NO_BREAK_SPACE = 'this line has a no-break space; type ordinary spaces';

function explain({ code, message }: YAMLError, line: string, json: boolean): string {
  if (code === 'DUPLICATE_KEY') return 'this key is written twice';
  if (code === 'MULTIPLE_DOCS') return 'a second document starts here; remove the ---';
  if (code === 'TAB_AS_INDENT') return 'indent with spaces, not tabs';
  if (code === 'TAG_RESOLVE_FAILED' && !json) return 'put a value that starts with ! in quotes';
  if (line.trimStart().startsWith('```')) return 'remove the ``` lines from around the text';
  if (line.includes('\u00a0')) return NO_BREAK_SPACE;
  if (/(^|\s)\/[/*]/.test(line)) return NO_SLASH_COMMENT;
  if (/[[{].*[^"']\$\{/.test(line)) return 'inside { } or [ ], put a variable in quotes: "${NAME}"';
  if (/[\s[]\*[\s,\]:]|\s\*$/.test(line)) return QUOTE_STAR;
  if (/[“”‘’]/.test(line)) return 'use straight quotes, not curly ones';
  if (code === 'BLOCK_IN_FLOW') return 'a comma or a quote is missing in or after this value';
  if (code === 'BAD_DQ_ESCAPE') return 'inside double quotes, write a backslash as \\\\';
  if (code === 'TAG_RESOLVE_FAILED')
    return 'write text in double quotes, a number such as 1250.5, or true, false or null, with commas between';
  if (code === 'BLOCK_AS_IMPLICIT_KEY' && !json) {
    return 'check the indentation here and on the next line, and put a value that holds ": " in quotes';
  }
  return `this is not valid YAML or JSON: ${message.replace(/: ".*/s, '')}`;
}

/** What YAML accepts, but reads as something that the writer cannot have meant. */
function slipsIn(document: Document): [offset: number, message: string][] {
  const slips: [number, string][] = [];
  const anchors = new Set<string>();
  visit(document, {
    Node(role, node) {
      const slip = (message: string) => slips.push([node.range?.[0] ?? 0, message]);
      if (node.anchor) anchors.add(node.anchor);
      if (isAlias(node) && !anchors.has(node.source)) slip(`no anchor has this name; ${QUOTE_STAR}`);
      if (isScalar(node) && String(node.value).includes('\0')) slip('text cannot hold a NUL character');
      if (isScalar(node) && !String(node.value).isWellFormed())
        slip('text cannot hold half of a surrogate pair');
      if (!isScalar(node) || node.type !== 'PLAIN') return;
      if (node.tag === '!') slip('put a value that starts with ! in quotes');
      if (typeof node.value === 'number' && !Number.isFinite(node.value)) slip('write a finite number');
      if (/^[“‘].*[”’]$/s.test(String(node.value))) slip('use straight quotes, not curly ones');
      if (/^\u00a0/.test(String(node.value))) slip(NO_BREAK_SPACE);
      // In JSON, such a comment would become part of the next key, and that keyword would be lost.
      if ((role === 'key' ? /^\/[/*]/ : /^\/[/*]\s/).test(String(node.value))) slip(NO_SLASH_COMMENT);
    },
    Pair(_key, { key, value }) {
      if (value !== null || !isNode(key) || String(key).startsWith('/*')) return;
      slips.push([
        key.range?.[0] ?? 0,
        'this has no value; inside { }, put a space after each colon, text with a comma in quotes, and no comma in a number',
      ]);
    },
  });
  return slips;
}

function jsonSlipsIn(document: Document, text: string): [offset: number, message: string][] {
  const slips: [number, string][] = [];
  visit(document, {
    Scalar(_role, { value, range }) {
      const [start = 0, end] = range ?? [];
      const written = text.slice(start, end);
      if (written.includes('\n'))
        slips.push([start, 'close this text on its line, and write a line break as \\n']);
      if (
        typeof value === 'number' &&
        !(isExactNumber(written) && Math.abs(value) <= Number.MAX_SAFE_INTEGER)
      )
        slips.push([start, 'this number would be rounded; put it in quotes']);
    },
  });
  return slips;
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const written = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(written)) break;
    offset = written.range?.[0] ?? offset;
    node = pair ? pair.value : written;
  }
  return offset;
}

import { createHash } from 'node:crypto';

// A careful reader, who knows the table in docs/approving.md and nothing of the code that draws a call.

const CONTINUED = / \((continued|the same line, continued)\)$/;
const KEY = String.raw`"(?:[^"\\]|\\.)*"|[^\s.["(:]+`;
const STEP = new RegExp(String.raw`\[(\d+)\]|\.?(${KEY})`, 'gsy');
const NAMED = /^((?:"(?:[^"\\]|\\.)*"|[^"])+?):(?: (.*))?$/s;
const CAPTION = /^((?:"(?:[^"\\]|\\.)*"|[^"])+?)(?: \(([^"]*)\))?$/s;
const FOLD = /^⋯ (\d+) unchanged lines #(\w+)$/;

const SIGNS = { '⇥': '\t', '␣': ' ' };
const unescaped = (text) =>
  text.replace(/[⇥␣]|\\u\{(\w+)\}/g, (sign, hex) => SIGNS[sign] ?? String.fromCodePoint(`0x${hex}`));

/** What an eye gets from a box: no blanks at the ends of lines, and no empty outer lines. */
const asSeen = (text) => text.replace(/[^\S\n]+$/gm, '').replace(/^\n+|\n+$/g, '');

export const digestOf = (bytes) => createHash('sha256').update(bytes).digest('hex');

/**
 * The arguments that these passages of a simulator's reading say. What a card leaves out on purpose comes from
 * `elsewhere`: the bytes that have a digest, and the old text whose unchanged lines are folded.
 */
export function readBack(passages, elsewhere) {
  const args = {};
  let longName: string;
  for (const { name, text, boxed } of entriesOf(passages)) {
    if (name === 'An argument with a long name') {
      longName = unescaped(text);
      continue;
    }
    const [, label, said] = boxed ? CAPTION.exec(name) : [name, name];
    const [path, newKey] = (label === 'Its value' ? longName : unescaped(label)).split(/ → (?=\w+$)/);
    const [steps, remarks] = [stepsOf(path), said?.split(', ') ?? []];
    if (newKey) {
      const [was, now] = readDiff(text, remarks, elsewhere.valueAt(steps));
      put(args, steps, was);
      put(args, steps.with(-1, newKey), now);
    } else
      put(
        args,
        steps,
        remarks.reduce((value, remark) => undo(remark, value, elsewhere), read(text, remarks)),
      );
  }
  return args;
}

function entriesOf(passages) {
  const entries = [];
  for (const [index, { text: drawn, boxed }] of passages.entries()) {
    const text = asSeen(drawn);
    if (!boxed) {
      if (passages[index + 1]?.boxed) continue;
      for (const [, name, value] of text.split('\n').map((line) => NAMED.exec(line)))
        entries.push({ name, text: value });
      continue;
    }
    const name = passages[index - 1].text;
    const continued = CONTINUED.exec(name)?.[1];
    const last = entries.at(-1);
    if (!continued) entries.push({ name, text, boxed });
    else if (continued === 'continued')
      last.text += /\(\d+ rows[^"]*$/.test(name) ? text.replace(/.*/, '') : `\n${text}`;
    else
      last.text += / removed, [^"]*$/.test(name) && /(^|\n)[-+·] .*$/.test(last.text) ? text.slice(2) : text;
  }
  return entries;
}

function read(text, [first = '', ...rest]) {
  if (/^\d+ rows$/.test(first)) return readTable(text.split('\n'));
  if (/^\d+ (key|item)s?$/.test(first)) return readOutline(text.split('\n'));
  if (/ removed$/.test(first)) return readPatch(text, rest.includes('a Windows file') ? '\r' : '');
  return first === 'as text' ? unescaped(text) : parsed(text);
}

function parsed(text) {
  try {
    return JSON.parse(unescaped(text));
  } catch {
    return unescaped(text);
  }
}

function undo(remark, value, elsewhere) {
  if (remark === 'ends with a line break') return `${value}\n`;
  if (remark === 'Windows line endings') return inTexts(value, (text) => text.replaceAll('\n', '\r\n'));
  const [, narrow, places] = /^(narrow )?no-break spaces (.*)/.exec(remark) ?? [];
  if (places) return inTexts(value, (text) => withNoBreaks(text, places, narrow ? '\u202f' : '\u00a0'));
  const [, how, padded, alphabet, width, prefix] =
    /^(bytes in|decoded from) (padded )?(\w+)(?: in lines of (\d+))?(?: after (.*))?$/.exec(remark) ?? [];
  if (!how) return value;
  const bytes = how === 'bytes in' ? elsewhere.bytesWith(value.slice(-64)) : Buffer.from(value);
  const encoded = bytes.toString(alphabet) + (padded ? '='.repeat((3 - (bytes.length % 3)) % 3) : '');
  return `${prefix ? `${prefix},` : ''}${width ? encoded.match(new RegExp(`.{1,${width}}`, 'g')).join('\n') : encoded}`;
}

function withNoBreaks(text, places, blank) {
  const [, named, following = ''] = /^(.*?)(?:before (.*))?$/.exec(places);
  return text.replace(/(?<=\S) (?=\S)/g, (_, at) => {
    const [before, after] = [text[at - 1], text.slice(at + 1, at + 20)];
    if (before === '«') return named.includes('after «') ? blank : ' ';
    if (/\d/.test(before) && /^\d{3}/.test(after)) return named.includes('in numbers') ? blank : ' ';
    return following.split(' ').includes(/^([\p{L}\d]+|.)/su.exec(after)[0]) ? blank : ' ';
  });
}

function inTexts(value, change) {
  if (typeof value === 'string') return change(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => inTexts(item, change));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inTexts(item, change)]));
}

function readDiff(text, [removed, added, ...remarks], original) {
  const lines = text.split('\n');
  const [was, now] = [[], []];
  const restored = (side) =>
    side.length === 0 ? '' : remarks.reduce((value, remark) => undo(remark, value), side.join('\n'));
  const plain = (line) => line.replace(/\r$/, remarks.includes('Windows line endings') ? '' : '\r');
  for (const line of lines) {
    const count = Number(FOLD.exec(line)?.[1]);
    const found = count
      ? original
          .split('\n')
          .slice(was.length, was.length + count)
          .map(plain)
      : [unescaped(line.slice(2))];
    if (line[0] !== '+') was.push(...found);
    if (line[0] !== '-') now.push(...found);
  }
  const counts = ['-', '+'].map((mark) => lines.filter((line) => line[0] === mark).length);
  if (`${counts}` !== `${[removed, added].map((words) => Number.parseInt(words, 10))}`)
    throw new Error('A count is wrong');
  return [restored(was), restored(now)];
}

const readPatch = (text, ending) =>
  text
    .split(/\n|\\u\{A\}/)
    .map((line) =>
      /^[-+·]( |$)/.test(line)
        ? line[0].replace('·', ' ') + unescaped(line.slice(2)) + ending
        : unescaped(line),
    )
    .join('\n');

function readTable([heading, ...lines]) {
  const [, ...columns] = heading.split(/ {2,}/);
  const rows = [];
  for (const line of lines) {
    const isBelow = line.startsWith(' ');
    if (!isBelow) rows.push({});
    const cells = isBelow
      ? [NAMED.exec(line.trimStart()).slice(1)]
      : line
          .split(/ {2,}/)
          .slice(1)
          .map((cell, index) => [columns[index], cell]);
    for (const [column, cell] of cells)
      if (cell !== '—') put(rows.at(-1), stepsOf(unescaped(column)), parsed(cell));
  }
  return rows;
}

function readOutline(lines) {
  const whole = {};
  const steps = ['value'];
  let written = [];
  for (const line of lines) {
    const [, indent, depth = indent.length / 2, rest] = /^( *)(?:\((\d+)\) )?(.*)$/s.exec(line);
    if (rest[0] === '|') {
      written.push(unescaped(rest.slice(2)));
      put(whole, steps, written.join('\n'));
      continue;
    }
    const [, name, value] = NAMED.exec(rest);
    steps.splice(Number(depth) + 1, steps.length, ...stepsOf(unescaped(name)));
    written = [];
    if (value !== undefined) put(whole, steps, parsed(value));
  }
  return whole.value;
}

const stepsOf = (path) =>
  [...path.matchAll(STEP)].map(([, index, key]) =>
    index ? Number(index) : key[0] === '"' ? JSON.parse(key) : key,
  );

function put(into, [step, ...rest], leaf) {
  if (rest.length === 0 || !Object.hasOwn(into, step)) {
    const value = rest.length === 0 ? leaf : typeof rest[0] === 'number' ? [] : {};
    Object.defineProperty(into, step, { value, enumerable: true, writable: true, configurable: true });
  }
  if (rest.length > 0) put(into[step], rest, leaf);
}

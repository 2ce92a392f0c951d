import { fromVisible } from '../../src/audience/visible.ts';

const CONTINUED = / \((continued|the same line, continued)\)$/;
const REMARKS = / \((as text|ends with a line break|as text, ends with a line break)\)$/;
const STEP = /\[(\d+)\]|\.?("(?:[^"\\]|\\.)*"|[^.["]+)/gsy;

/** What an eye gets from a text: no blanks at the ends of lines, and no empty outer lines. */
const asSeen = (text) => text.replace(/[^\S\n]+$/gm, '').replace(/^\n+|\n+$/g, '');

/** The arguments that a careful reader would take these blocks to mean. */
export function readBack(blocks) {
  const entries = [];
  for (const block of blocks) {
    for (const { name, value } of block.fields ?? [])
      entries.push({ name, text: fromVisible(value.join('').trim()) });
    if (block.type !== 'code') continue;
    const text = fromVisible(asSeen(block.text));
    const continued = CONTINUED.exec(block.caption)?.[1];
    if (continued) entries.at(-1).text += continued === 'continued' ? `\n${text}` : text;
    else entries.push({ name: block.caption, text });
  }

  const args = {};
  for (const [index, { name, text }] of entries.entries()) {
    if (name === 'An argument with a long name') continue;
    const remarks = REMARKS.exec(name)?.[1] ?? '';
    const label = name.replace(REMARKS, '');
    const path = label === 'Its value' ? entries[index - 1].text : fromVisible(label);
    const written = remarks.includes('line break') ? `${text}\n` : text;
    put(args, stepsOf(path), remarks.includes('as text') ? written : parsed(written));
  }
  return args;
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const stepsOf = (path) =>
  [...path.matchAll(STEP)].map(([, index, key]) =>
    index ? Number(index) : key[0] === '"' ? JSON.parse(key) : key,
  );

function put(into, [step, ...rest], leaf) {
  if (!Object.hasOwn(into, step)) {
    const value = rest.length === 0 ? leaf : typeof rest[0] === 'number' ? [] : {};
    Object.defineProperty(into, step, { value, enumerable: true, writable: true, configurable: true });
  }
  if (rest.length > 0) put(into[step], rest, leaf);
}

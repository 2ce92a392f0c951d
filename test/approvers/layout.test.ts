import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { personAudience } from '../../src/chat/audiences.ts';
import { bodyOf } from '../../src/chat/calls/body.ts';
import { cardOf } from '../../src/chat/calls/card.ts';
import { fieldsOf } from '../../src/chat/calls/edit-fields.ts';
import { readForm } from '../../src/chat/calls/edit-typed.ts';
import { pageOf, pagesOf } from '../../src/chat/calls/review.ts';
import { fits, sizeOf } from '../../src/chat/layout/pages.ts';
import { plainText } from '../../src/chat/layout/plain-text.ts';
import { Pen } from '../../src/chat/pen.ts';
import { ROOM } from '../../src/chat/view.ts';
import { Rulebook } from '../../src/config/rulebook.ts';
import { configSchema } from '../../src/config/schema/index.ts';
import { sheetOfCall } from '../../src/operations/sheets/call.ts';
import { judged } from '../../src/rules/calls/submit.ts';
import { merged, sampleConfig } from '../support/sample.ts';
import { readBack } from './read-back.ts';

const wordy = {
  tools: { 'notes.write': { effect: 'e'.repeat(300) } },
  rules: [{ tools: ['notes.write'], decision: 'ask', reason: 'r'.repeat(300) }],
};
const rulebook = new Rulebook(configSchema.parse(merged(sampleConfig(), wordy)));
const core = { rulebook, store: { now: () => 0 }, setup: { signingKey: 'sample' } };
const ana = new Pen(core, personAudience('ana', true));
const billing = new Pen(core, { kind: 'shared', channel: 'billing', readers: 'members' });
const outsiders = new Pen(core, { kind: 'shared', channel: 'billing', readers: 'outsiders' });

function sheetOf(args, earlier) {
  const standing = { agent: 'biller', rulebook, holds: [], doubts: [], denials: [], grants: [] };
  const request = { call_id: 'sample', tool: 'notes.write', args };
  const { call } = judged(
    { standing, now: 0 },
    { ref: 'f'.repeat(32), request, pending: 0, usage: new Map() },
  );
  return { ...sheetOfCall(rulebook, call), earlierParts: earlier && sheetOf(earlier).parts() };
}

const tricky = fc.constantFrom(
  ...[
    'a',
    '1',
    ' ',
    '\n',
    '\t',
    '\r\n',
    '"',
    '\\',
    '.',
    '[0]',
    '{',
    '{{',
    '}',
    'null',
    '\\u{41}',
    'u{',
    '\u202E',
  ],
  ...['\u200B', '\u00A0', '\u3000', '😀', 'שלום', ' (was)', ' (continued)', '{\n  "a": 1\n}', 'Its value'],
);
const short = fc.oneof(
  fc.string({ unit: tricky, maxLength: 5 }),
  fc.string({ unit: 'binary', maxLength: 5 }),
);
const long = fc
  .tuple(short, fc.integer({ min: 10, max: 900 }), short)
  .map(([unit, count, end]) => unit.repeat(count) + end);
const text = fc.oneof({ arbitrary: short, weight: 5 }, long);
const key = fc.oneof(
  { arbitrary: text, weight: 3 },
  fc.constantFrom('a', 'b', '0', 'command', 'new_string', '__proto__'),
);
const { object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 5 },
    fc.oneof({ arbitrary: text, weight: 3 }, fc.integer(), fc.constantFrom(null, true, 0.5)),
    fc.array(tie('value'), { maxLength: 4 }),
    tie('object'),
  ),
  object: fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
}));
const anyArgs = fc.oneof(
  { arbitrary: object, weight: 4 },
  fc.array(fc.tuple(short, short), { minLength: 20, maxLength: 120 }).map(Object.fromEntries),
);
const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 9, numRuns: 200 });
const labelsOn = ({ blocks }) => blocks.flatMap((block) => block.buttons ?? []).map(({ label }) => label);
function expectSame(one, other) {
  expect(JSON.stringify(one)).toBe(JSON.stringify(other));
}

describe('for any arguments', () => {
  test('the card and every page of Review fit, and only the last page has Approve', () => {
    holds(anyArgs, fc.option(anyArgs, { nil: undefined }), (args, earlier) => {
      const call = sheetOf(args, earlier);
      for (const pen of [ana, billing, outsiders])
        expect(fits(sizeOf(cardOf(pen, call).blocks), ROOM.message)).toBe(true);
      const { pages, whole } = pagesOf(ana, call);
      for (const [page, body] of pages.entries()) {
        const view = pageOf(ana, call, body, { page, of: pages.length, whole, grantable: true });
        expect(fits(sizeOf(view.blocks), ROOM.dialog)).toBe(true);
        expect(view.submit.label).toBe(page === pages.length - 1 ? 'Approve' : 'Next');
      }
    });
  });

  test('they can be read back from Review’s pages exactly, so no two calls read the same', () => {
    holds(anyArgs, (args) => expectSame(readBack(pagesOf(ana, sheetOf(args)).pages.flat()), args));
  });

  test('a card has Approve only when they can be read back from it', () => {
    const seen = new Set();
    holds(anyArgs, fc.constantFrom(ana, billing, outsiders), (args, pen) => {
      const card = cardOf(pen, sheetOf(args));
      const [first] = labelsOn(card);
      seen.add(first);
      if (first === 'Approve') expectSame(readBack(card.blocks), args);
    });
    expect([...seen].sort()).toEqual(['Approve', 'Review']);
  });

  test('the edit form changes only what was typed, though the platform trims every input', () => {
    holds(anyArgs, (args) => {
      const { fields } = fieldsOf({ type: 'object' }, new Map(Object.entries(args)), ROOM.dialog);
      const inputs = Object.fromEntries(fields.map(({ input }) => [input.id, input.initial.trim()]));
      expect(readForm(fields, inputs)).toEqual({ edits: new Map(), faults: [] });

      const field = fields.find(({ kind, value }) => kind === 'text' && /^[^\0]+$/.test(value));
      if (!field) return;
      const { edits } = readForm(fields, { ...inputs, [field.input.id]: `x${inputs[field.input.id]}` });
      expect(edits).toEqual(new Map([[field.name, `x${field.value}`]]));
    });
  });
});

describe('a call of 1 MiB is laid out in time that grows with its size', () => {
  const nested = (depth) => (depth === 0 ? Array(100).fill(1) : [nested(depth - 1)]);
  const keys = (count, value) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, value]));
  const shapes = {
    'many keys': (bytes) => keys(bytes / 16, 1),
    'one long key': (bytes) => ({ ['k'.repeat(bytes)]: { a: 1 } }),
    'deep nesting': (bytes) => keys(bytes / 512, nested(60)),
    'one line of blanks': (bytes) => ({ command: `a${' '.repeat(bytes)}b` }),
    'empty lines': (bytes) => ({ text: `a${'\n'.repeat(bytes / 2)}b` }),
    braces: (bytes) => ({ text: '{'.repeat(bytes) }),
    'invisible characters': (bytes) => ({ text: '\u202E'.repeat(bytes / 4) }),
  };
  function cpuMs(args) {
    const call = sheetOf(args);
    const before = process.cpuUsage();
    cardOf(billing, call);
    pagesOf(ana, call);
    return process.cpuUsage(before).user / 1_000;
  }

  // Sixteen times the size would take 256 times as long if the work were quadratic.
  test.each(Object.keys(shapes))('%s', (shape) => {
    const [small, large] = [2 ** 16, 2 ** 20].map((bytes) => cpuMs(shapes[shape](bytes)));
    expect(large).toBeLessThan(64 * Math.max(small, 10));
  });
});

describe('as a person reads it', () => {
  const read = (args, earlier) =>
    plainText({ title: '', blocks: bodyOf(ana, sheetOf(args, earlier)).blocks }).slice(1);

  test('a shell command is a block of code, with its own quotes and no others', () => {
    const command = '"$HOME/bin/tidy" --all && [ -f done ] || echo "not yet"';
    expect(bodyOf(ana, sheetOf({ command })).blocks).toEqual([
      { type: 'code', caption: 'command', text: command },
    ]);
  });

  test('a file edit keeps its indentation, and shows what would otherwise be hidden', () => {
    expect(
      read({
        file_path: 'a.py',
        old_string: '    return "a"',
        new_string: '    if b: \n        return "b"\n',
      }),
    ).toBe(
      [
        'file_path: a.py',
        'old_string',
        '    return "a"',
        'new_string (ends with a line break)',
        '    if b:\\u{20}',
        '        return "b"',
      ].join('\n'),
    );
  });

  test('text never passes for a number, and an empty text is seen', () => {
    expect(read({ a: 50, b: '50', c: '2027-01-31', new_string: '' })).toBe(
      'a: 50\nb: "50"\nc: 2027-01-31\nnew_string: ""',
    );
  });

  test('the difference names what was added and removed, and the lines that changed', () => {
    expect(read({ text: 'a\nb\nC\nd', to: 'x' }, { text: 'a\nb\nc\nd', cc: 'y' })).toBe(
      'text\na\nb\nC\nd\ntext (from line 3, was): c\ntext (from line 3, is now): C\nto (added): x\ncc (removed): y',
    );
  });
});

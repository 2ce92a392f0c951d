import fc from 'fast-check';
import { personAudience } from '../../src/chat/audiences.ts';
import { ViewContext } from '../../src/chat/view-context.ts';
import { Rulebook } from '../../src/config/rulebook.ts';
import { configSchema } from '../../src/config/schema/index.ts';
import { sheetOfCall } from '../../src/operations/sheets/call.ts';
import { newCall } from '../../src/rules/calls/new-call.ts';
import { merged, sampleConfig } from '../support/sample.ts';

export const PNG = Buffer.from('89504e470d0a1a0a', 'hex');

const wordy = {
  tools: {
    'notes.write': { effect: 'e'.repeat(300) },
    'notes.patch': { schema: { type: 'object' } },
    'notes.append': { schema: { type: 'object', properties: { new_text: { type: 'string' } } } },
  },
  rules: [{ tools: ['notes.write'], decision: 'ask', reason: 'r'.repeat(300) }],
};
const rulebook = new Rulebook(configSchema.parse(merged(sampleConfig(), wordy)));
const core = { rulebook, store: { now: () => 0 }, setup: { signingKey: 'sample' } };
export const ana = new ViewContext(core, personAudience('ana', true, true));
export const billing = new ViewContext(core, { kind: 'shared', channel: 'billing', readers: 'members' });
export const outsiders = new ViewContext(core, { kind: 'shared', channel: 'billing', readers: 'outsiders' });

export function sheetOf(args, earlier, tool = 'notes.write') {
  const agentState = { agent: 'biller', rulebook, holds: [], denials: [], grants: [] };
  const request = { call_id: 'sample', tool, args };
  const { call } = newCall(
    { agentState, now: 0, twins: [] },
    { ref: 'f'.repeat(32), request, pending: 0, usage: new Map() },
  );
  return { ...sheetOfCall(rulebook, call), earlierParts: earlier && sheetOf(earlier).parts() };
}

const TRICKY = [
  ...[
    'a',
    '1',
    ' ',
    '  ',
    '\n',
    '\t',
    '\r\n',
    '"',
    '\\',
    '.',
    ': ',
    '[0]',
    '{',
    '{{',
    '}',
    'null',
    '\\u{41}',
    'u{',
  ],
  ...[
    '\u202E',
    '\u200B',
    '\u00A0',
    '\u202F',
    '\u3000',
    '😀',
    'שלום',
    'مرحبا',
    '«',
    ':',
    '€',
    '250',
    '⇥',
    '␣',
    '—',
  ],
  ...[' (was)', ' (continued)', '{\n  "a": 1\n}', 'Its value', ' → ', '| ', '· ', '⋯ 3 unchanged lines #0'],
  ...[
    '*',
    '_',
    '__',
    '[]',
    '(x)',
    '- ',
    '+ ',
    '-',
    '1. ',
    '&amp;',
    '&',
    'lt;',
    '{{DATE(2030-01-02T03:04:05Z)}}',
  ],
];
const words = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 5 });
const short = fc.oneof({ arbitrary: words(TRICKY), weight: 4 }, fc.string({ unit: 'binary', maxLength: 5 }));
const line = words(TRICKY.filter((unit) => !unit.includes('\n')));
const long = fc
  .tuple(short, fc.integer({ min: 10, max: 900 }), short)
  .map(([unit, count, end]) => unit.repeat(count) + end);
const french = fc.string({
  unit: fc.constantFrom('mot', ' ', '\u00A0:', '\u202F!', '«\u00A0', '1\u202F250', '\u00A0€', ' :', '\r\n'),
});
const ending = fc.constantFrom('\n', '\n', '\r\n');
const patch = fc
  .tuple(
    fc.constantFrom('--- a/x\n+++ b/x\n@@ -1 +1 @@\n', '*** Begin Patch\n*** Update File: x\n'),
    fc.array(
      fc.tuple(fc.constantFrom('-', '+', ' ', ' ', ''), fc.oneof({ arbitrary: line, weight: 20 }, long)),
    ),
    ending,
  )
  .map(([head, lines, end]) => head + lines.map((parts) => parts.join('') + end).join(''));
const encoded = fc
  .tuple(
    fc.oneof(
      fc.uint8Array({ minLength: 150, maxLength: 400 }).map((bytes) => Buffer.concat([PNG, bytes])),
      long.map((source) => Buffer.from(source)),
    ),
    fc.constantFrom(
      (bytes) => bytes.toString('base64'),
      (bytes) => bytes.toString('base64url'),
      (bytes) => bytes.toString('base64').replaceAll('+', '-').replaceAll('/', '_'),
      (bytes) => bytes.toString('base64').replace(/.{1,76}/g, '$&\r\n'),
      (bytes) => `data:image/png;base64,${bytes.toString('base64')}`,
    ),
  )
  .map(([bytes, encode]) => encode(bytes));
const text = fc.oneof({ arbitrary: short, weight: 8 }, long, french, patch, encoded);
const key = fc.oneof(
  { arbitrary: fc.oneof({ arbitrary: short, weight: 5 }, long), weight: 2 },
  fc.constantFrom('a', 'b', '0', 'command', 'new_string', '__proto__'),
);
const scalar = fc.oneof({ arbitrary: text, weight: 3 }, fc.integer(), fc.constantFrom(null, true, 0.5));

/** Each line is kept, removed, added or indented anew. Long runs of kept lines are folded. */
const edit = fc
  .tuple(
    fc.constantFrom(['old_string', 'new_string'], ['oldText', 'newText']),
    fc.array(fc.tuple(fc.oneof({ arbitrary: line, weight: 40 }, long), fc.constantFrom(...'=========-+>')), {
      maxLength: 40,
      size: 'max',
    }),
    ending,
    fc.constantFrom(0, 0, 1, 2),
  )
  .map(([[oldKey, newKey], lines, end, finals]) => {
    const side = (left, indent) =>
      lines
        .filter(([, fate]) => fate !== left)
        .map(([one, fate]) => (fate === '>' ? indent : '') + one)
        .join(end);
    return {
      [oldKey]: side('+', '\t') + (finals > 1 ? end : ''),
      [newKey]: side('-', '    ') + (finals > 0 ? end : ''),
    };
  });

const cell = fc.oneof(
  { arbitrary: line, weight: 4 },
  fc.integer(),
  fc.record({ in: line }),
  fc.array(line, { maxLength: 2 }),
);
const table = fc
  .tuple(fc.array(line, { minLength: 1, maxLength: 5 }), fc.constantFrom(3, 3, 150))
  .chain(([columns, maxLength]) =>
    fc.array(
      fc.record(Object.fromEntries(columns.map((column) => [column, cell])), {
        requiredKeys: columns.slice(1),
      }),
      {
        minLength: 2,
        maxLength,
        size: 'max',
      },
    ),
  );
const wide = fc.array(fc.tuple(short, short), { minLength: 20, maxLength: 120 }).map(Object.fromEntries);
const deep = fc
  .tuple(scalar, fc.array(fc.constantFrom('a', 'a_longer_name'), { minLength: 6, maxLength: 30 }))
  .map(([leaf, path]) => path.reduce((inner, step) => ({ [step]: inner }), leaf));
const { object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    { arbitrary: scalar, weight: 6 },
    { arbitrary: fc.array(tie('value'), { maxLength: 4 }), weight: 2 },
    { arbitrary: tie('object'), weight: 2 },
    fc.oneof(edit, table, wide, deep),
  ),
  object: fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map(Object.fromEntries),
}));

/** As they come out of a request. */
export const anyArgs = fc
  .oneof(
    { arbitrary: object, weight: 4 },
    wide,
    edit,
    fc.record({ edits: fc.array(edit, { maxLength: 3 }) }),
    fc.record({ rows: table }),
    fc.record({ text }),
  )
  .map((args) => JSON.parse(JSON.stringify(args)));

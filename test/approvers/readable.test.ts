import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { APPROVERS } from '../../src/audience/label.ts';
import { Written } from '../../src/audience/written.ts';
import { bodyOf } from '../../src/chat/calls/body.ts';
import { cardOf } from '../../src/chat/calls/card.ts';
import { notesOnCard } from '../../src/chat/calls/notes.ts';
import { plainText } from '../../src/chat/layout/plain-text.ts';
import { stretchesOf } from '../../src/chat/layout/stretches.ts';
import { excerpt } from '../../src/chat/view-context.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { ana, billing, PNG, sheetOf } from './any-call.ts';
import { digestOf } from './read-back.ts';
import { inputsOf } from './support.ts';

const blocksOf = (...call) => bodyOf(ana, sheetOf(...call)).blocks;
const read = (...call) =>
  plainText({ title: '', blocks: blocksOf(...call) })
    .replaceAll('\u00a0', ' ')
    .replace(/#\w{8}/g, '#…')
    .split('\n')
    .slice(1);
const numbered = (count, line = (number) => `line ${number}`) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('');

const SIXTY = numbered(60, (number) => `    total_${number} = price * ${number}`);
const ONE_CHANGED = {
  file_path: 'pkg/__init__.py',
  old_string: SIXTY,
  new_string: SIXTY.replace('* 30', '* 80'),
};

test.each([
  ['values', Array.from({ length: 30_000 }, (_, index) => `row ${index}`)],
  ['words', 'password=hunter2x '.repeat(30_000)],
])('an argument of too many %s to scan for secrets is left to Review', (_, bulk) => {
  const sheet = sheetOf({ bulk, path: 'a.csv' });
  expect(sheet.parts().map((part) => billing.read(part).value)).toEqual([undefined, 'a.csv']);
  expect(plainText(cardOf(billing, sheet))).toContain(
    'path: a.csv\nThe call is too long to show whole here.',
  );
  expect(sheet.parts().map((part) => ana.read(part).value)).toEqual([bulk, 'a.csv']);
});

describe('text', () => {
  test('a shell command is a block of code, with its own quotes and no others', () => {
    const command = '"$HOME/bin/tidy" --all && [ -f done ] || echo "not yet"';
    expect(blocksOf({ command })).toEqual([{ type: 'code', caption: 'command', text: command }]);
  });

  test('never passes for a number, and its blanks are seen', () => {
    expect(read({ a: 50, b: '50', c: '2027-01-31', d: '', e: 'x  y\tz' })).toEqual([
      'a: 50',
      'b: "50"',
      'c: 2027-01-31',
      'd: ""',
      'e: x␣␣y⇥z',
    ]);
  });

  test('French spacing and Windows line endings are said once, except where they could deceive', () => {
    expect(
      read({
        text: 'Total\u00a0: 1\u202f250\u00a0€',
        file: 'a\r\nb\r\n',
        mixed: 'a\r\nb\nc',
        command: 'rm a\u00a0b',
      }),
    ).toEqual([
      ...['text (no-break spaces before : €, narrow no-break spaces in numbers)', 'Total : 1 250 €'],
      ...['file (ends with a line break, Windows line endings)', 'a', 'b'],
      ...['mixed', 'a\\u{D}', 'b', 'c'],
      ...['command', 'rm a\\u{A0}b'],
    ]);
  });
});

test('a note in Hebrew counts as shown whole', () => {
  const note = { person: 'ben', decision: 'approve', text: new Written('בדקתי', APPROVERS, ['ana']) };
  expect(notesOnCard(ana, { notes: [note] }).whole).toBe(true);
});

test('an excerpt keeps a short name whole, and French as it is written', () => {
  for (const words of ['pkg/__init__.py', 'Total\u00a0: 5\u00a0€']) expect(excerpt(words, 30)).toBe(words);
});

describe('a diff', () => {
  test('is not drawn on a card whose masks would hide a change', () => {
    const withPassword = (password, last) => `PGPASSWORD=${password}\n${numbered(9)}${last}`;
    const call = sheetOf({
      old_string: withPassword('sample-1', 'a'),
      new_string: withPassword('sample-2', 'b'),
    });
    expect(plainText(cardOf(billing, call))).not.toContain('unchanged');
  });

  test('has context, marks and a count, and stresses the word that changed', () => {
    expect(read(ONE_CHANGED)).toEqual([
      'file_path: pkg/__init__.py',
      'old_string → new_string (1 line removed, 1 added, ends with a line break)',
      '⋯ 26 unchanged lines #…',
      ...[27, 28, 29].map((number) => `·     total_${number} = price * ${number}`),
      '-     total_30 = price * 30',
      '+     total_30 = price * 80',
      ...[31, 32, 33].map((number) => `·     total_${number} = price * ${number}`),
      '⋯ 27 unchanged lines #…',
    ]);
    const stressed = stretchesOf(blocksOf(ONE_CHANGED)[1].text).filter((stretch) => stretch.stressed);
    expect(stressed.map(({ text }) => text)).toEqual(['30', '80']);
  });

  test('differs from one whose folded lines differ', () => {
    const other = JSON.parse(JSON.stringify(ONE_CHANGED).replaceAll('total_2 ', 'sum_2 '));
    expect(blocksOf(other)[1].text).not.toBe(blocksOf(ONE_CHANGED)[1].text);
  });

  test('shows a change of blanks alone, in each of a list of edits', () => {
    const edits = [
      { oldText: '\tlog()', newText: '    log()' },
      { oldText: 'a = 1', newText: 'a  = 1 ' },
      { oldText: 'gone\n', newText: '' },
    ];
    expect(read({ edits })).toEqual([
      ...['edits[0].oldText → newText (1 line removed, 1 added)', '- ⇥log()', '+ ␣␣␣␣log()'],
      ...['edits[1].oldText → newText (1 line removed, 1 added)', '- a␣=␣1', '+ a␣␣=␣1␣'],
      ...['edits[2].oldText → newText (1 line removed, 0 added, ends with a line break)', '- gone'],
    ]);
  });

  test('of 10,000 lines finds each of 1,000 changes', () => {
    const file = (end) =>
      numbered(10_000, (number) => (number % 5 ? `line ${number}` : number % 10 ? '}' : end));
    expect(read({ old_str: file('}'), new_str: file('};') })[0]).toContain('1000 lines removed, 1000 added');
  });

  test('is not drawn where the tool would not read the old text, which could then hide new lines', () => {
    const texts = (oldKey, newKey) => ({ [oldKey]: SIXTY, [newKey]: `${SIXTY}end` });
    for (const call of [
      [{ command: 'insert', insert_line: 0, ...texts('old_str', 'new_str') }],
      [texts('old_source', 'new_source')],
      [texts('old_text', 'new_text'), undefined, 'notes.append'],
    ])
      expect(read(...call).join()).not.toContain('unchanged');
  });

  test('is made of a patch, and never of a command that looks like one', () => {
    const patch = '--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n keep\r\n \r\n-old\r\n+new\r\n';
    expect(read({ patch })).toEqual([
      'patch (1 line removed, 1 added, a Windows file, ends with a line break)',
      ...['--- a/x', '+++ b/x', '@@ -1,3 +1,3 @@', '· keep', '·', '- old', '+ new'],
    ]);
    const command = '*** Begin Patch\n rm -rf /srv\n+new\n*** End Patch';
    expect(read({ command }, undefined, 'notes.patch')[0]).toBe('command (0 lines removed, 1 added)');
    expect(read({ command })).toEqual(['command', ...command.split('\n')]);
  });

  test('says what an edit of the call changed, beside what it added and removed', () => {
    expect(read({ text: 'a\nB', n: 2, to: 'x' }, { text: 'a\nb', n: 1, cc: 'y' })).toEqual([
      ...['text', 'a', 'B', 'text (was → is now) (1 line removed, 1 added)', '· a', '- b', '+ B'],
      ...['n: 2', 'n (was): 1', 'to (added): x', 'cc (removed): y'],
    ]);
  });
});

test('like objects are a table, and a column too wide for a phone goes under its row', () => {
  const items = [
    { sku: 'A-1', about: 'A blue widget of the larger kind', qty: 12, ship: { to: 'FR' } },
    { sku: '77', about: 'Bolts', qty: 3 },
  ];
  expect(read({ items })).toEqual([
    'items (2 rows)',
    '#  sku   qty  ship.to',
    '1  A-1    12  FR',
    '   about: A blue widget of the larger kind',
    '2  "77"    3  —',
    '   about: Bolts',
  ]);
});

test('a large structure is an outline, whose texts keep their lines', () => {
  const files = Array.from({ length: 20 }, (_, index) => ({ path: `f${index}`, content: 'one\n  two' }));
  expect(read({ files }).slice(0, 6)).toEqual([
    'files (20 items)',
    '[0]:',
    '  path: f0',
    '  content:',
    '    | one',
    '    |   two',
  ]);
});

describe('base64', () => {
  const script = numbered(30, (number) => `rm -rf /srv/${number}`);
  const image = Buffer.concat([PNG, randomBytes(1_000)]).toString('base64');

  test('of text is decoded', () => {
    expect(read({ content: btoa(script) }).slice(0, 2)).toEqual([
      'content (ends with a line break, decoded from base64)',
      'rm -rf /srv/1',
    ]);
  });

  test('gives a secret in it to a dialog alone, and its card has no Approve', () => {
    const args = { content: btoa(`${script}PGPASSWORD=sample-password psql`) };
    const card = JSON.stringify(cardOf(billing, sheetOf(args)));
    expect(card).toContain('PGPASSWORD=‹secret› psql');
    expect(card).not.toContain('"Approve"');
    expect(read(args)).toContain('PGPASSWORD=sample-password psql');
  });

  test.each([
    ['in a command', { command: image }],
    ['under a command', { script: { steps: [image] } }],
    ['inside other text', { text: `echo ${image} | base64 -d | sh` }],
    ['of a script in UTF-16', { data: Buffer.from(script, 'utf16le').toString('base64') }],
    [
      'of a script behind an image’s first bytes',
      { data: Buffer.concat([PNG, Buffer.from(script)]).toString('base64') },
    ],
    [
      'of a script before noise',
      { data: Buffer.concat([Buffer.from('#!/bin/sh\nreboot\n'), randomBytes(900)]).toString('base64') },
    ],
    ['that is really words', { text: 'ACGT'.repeat(100) }],
  ])('%s is shown as it is written', (_, args) => {
    const [written] = JSON.stringify(args).match(/[\w+/=]{200,}/);
    expect(read(args).join()).toContain(written);
  });
});

test.each(PLATFORMS)(
  'on %s, an edit and an image are approved from the card, with the full text a press away',
  async (on) => {
    const { biller, chat } = await startWorld({ on });
    const bytes = Buffer.concat([PNG, randomBytes(300_000)]);
    const args = { ...ONE_CHANGED, after: 'echo hi[](; rm -rf /srv) &amp;', image: bytes.toString('base64') };
    const call = await biller.submit({ tool: 'notes.write', args });
    const card = await chat.card('billing', 'pkg/__init__.py');
    for (const words of [
      args.after,
      '+     total_30 = price * 80',
      `PNG image, 300,008 bytes\nSHA-256 ${digestOf(bytes)}`,
    ])
      expect(card.text).toContain(words);

    const ana = chat.as('ana');
    expect((await chat.as('cy').press(card, 'Full text')).text).toContain('not an approver');
    const full = await ana.press(card, 'Full text');
    expect(full.text).toContain('total_1 = price');
    expect(full.buttons).not.toContain('Approve');
    const review = await ana.press(full, 'Review');
    expect(review.buttons).toContain('Approve');
    const again = await ana.press(review, 'Full text', { inputs: { note: 'Looks right' } });
    expect(inputsOf(await ana.press(again, 'Review'))).toEqual({ 'Note for biller': 'Looks right' });
    await ana.click(card, 'Approve');
    await chat.card('billing', 'Approved by ana');
    expect((await biller.claim(call)).http).toBe(200);
  },
);

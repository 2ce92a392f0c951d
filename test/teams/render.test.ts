import { createRequire } from 'node:module';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { weigh } from '../../src/chat/layout/literal.ts';
import { ROOM } from '../../src/chat/view.ts';
import { cardSchema, isTooBig } from '../../src/playground/teams/card-schema.ts';
import { asLabel } from '../../src/playground/teams/clients.ts';
import { readCard } from '../../src/playground/teams/reading.ts';
import { cardMessage, dialogAnswer, noticeAnswer, textMessage } from '../../src/teams/render.ts';
import { view } from './setup.ts';

const require = createRequire(import.meta.url);
const microsoft = require('adaptivecards/dist/adaptivecards.js');
const { formatText } = require('adaptivecards/lib/text-formatters.js');

const TEMPLATE = '{{DATE(2030-01-02T03:04:05Z, SHORT)}}';
const ana = { mention: { name: 'ana', user: { teams: 'ana-id' } } };
const read = (shown) => readCard(cardSchema.parse(cardMessage(shown).attachments[0].content));
const line = (...spans) => view('T', { type: 'text', line: spans });

function complaintsOfMicrosoftsParser(json) {
  const context = new microsoft.SerializationContext(microsoft.Versions.v1_5);
  const card = new microsoft.AdaptiveCard();
  card.parse(json, context);
  const events = Array.from({ length: context.eventCount }, (_, index) => context.getEventAt(index));
  return [...events, ...card.validateProperties().validationEvents].map(({ message }) => message);
}

const pieces = [
  TEMPLATE,
  TEMPLATE.slice(1),
  '{',
  '{{TIME(2030-01-02T03:04:05Z)}}',
  '**b**',
  '*',
  '_',
  '[]',
  '(x)',
  '+',
  '  ',
  '&',
  'lt;',
  '_i_',
  '`c`',
  '[a](https://example.com)',
  'www.example.com',
  '<at>ana</at>',
  '<b>',
  '&amp;',
  '- ',
  '1. ',
  '# ',
  '\n',
  '\\',
  '"',
  ' ',
  '.',
  ':',
  'word',
  'שלום',
  '👩‍💻',
];
const text = fc
  .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.join(''));
const span = fc.oneof(
  text,
  fc.record({ bold: text }),
  fc.record({ code: text }),
  fc.constant(ana),
  fc.constant('plain words '),
);
const spans = fc.array(span, { maxLength: 4 });
const button = fc.record({
  label: fc.constantFrom('Approve', 'Deny'),
  action: fc.constant('a'),
  opensDialog: fc.boolean(),
});
const block = fc.oneof(
  fc.record({ type: fc.constant('text'), line: spans, subtle: fc.boolean() }),
  fc.record({
    type: fc.constant('fields'),
    fields: fc.array(fc.record({ name: text, value: spans }), { maxLength: 3 }),
  }),
  fc.record({ type: fc.constant('code'), caption: text, text }),
  fc.record({ type: fc.constant('buttons'), buttons: fc.array(button, { maxLength: 8 }) }),
  fc.record({ type: fc.constant('input'), label: text, hint: text }),
  fc.constant({ type: 'divider' }),
);
const views = fc
  .record({ title: text, blocks: fc.array(block, { maxLength: 8 }) })
  .map(({ title, blocks }) => ({
    title,
    blocks: blocks.map((each, index) => ({ ...each, id: `i${index}` })),
  }));

function stringsOf({ title, blocks }) {
  const ofLine = (all = []) =>
    all.map((each) => (typeof each === 'string' ? each : (each.bold ?? each.code ?? each.mention.name)));
  const ofBlock = ({ line: all, fields = [], caption, text: code, label, hint }) => [
    ...ofLine(all),
    ...fields.flatMap(({ name, value }) => [name, ...ofLine(value)]),
    caption,
    code,
    label,
    hint,
  ];
  return [title, ...blocks.flatMap(ofBlock)].filter(Boolean);
}

test('any view is a valid card whose text is whole, in order and inert', () => {
  const property = fc.property(views, fc.boolean(), (shown, inDialog) => {
    const { content } = inDialog
      ? dialogAnswer(shown, true).task.value.card
      : cardMessage(shown).attachments[0];
    expect(complaintsOfMicrosoftsParser(content)).toEqual([]);
    const { text: seen, live } = readCard(cardSchema.parse(content));
    let from = 0;
    // Nobody sees a blank at the end of a line.
    for (const string of stringsOf(shown).flatMap((each) => each.split('\n').map((part) => part.trimEnd()))) {
      from = seen.indexOf(string, from);
      expect(from, string).toBeGreaterThanOrEqual(0);
      from += string.length;
    }
    expect({ ...live, mentions: [] }).toEqual({ markdown: [], links: [], templates: [], mentions: [] });
    expect(live.mentions.length > 0).toBe(JSON.stringify(shown).includes('ana-id'));
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test.each([
  ['message', ROOM.message.blocks],
  ['dialog', 41],
  ['dialog', ROOM.dialog.blocks],
])('a %s that fills its room with %i blocks is within Teams’ size limit', (surface, blocks) => {
  const { weight } = ROOM[surface];
  for (const filler of ['x', '{{', '*', '_"', '- ', '\\"', '"']) {
    let value = '';
    while (weigh(`n${value}${filler}`) * (blocks - 1) <= weight) value += filler;
    const fields = Array.from({ length: blocks - 1 }, () => ({ name: 'n', value: [{ code: value }] }));
    const buttons = Array.from({ length: 3 }, () => ({ label: 'Approve', action: 'a'.repeat(1_500) }));
    const full = view('T', { type: 'fields', fields }, { type: 'buttons', buttons });
    const json = JSON.stringify(surface === 'dialog' ? dialogAnswer(full) : cardMessage(full));
    expect(isTooBig(json), `${filler}: ${json.length}`).toBe(false);
  }
});

test('Microsoft’s own formatter expands our times and none of an agent’s templates', () => {
  const expanded = (shown) =>
    cardMessage(shown)
      .attachments[0].content.body[1].inlines.map((run) => formatText('en', run.text))
      .join('');
  expect(expanded(line(TEMPLATE))).toBe(TEMPLATE);
  expect(expanded(line({ time: Date.UTC(2030, 5, 15, 12, 0, 0, 123) }))).toMatch(
    /^\w+, Jun 1[56], 2030 \d+:\d\d/,
  );
});

test('a mention sits in its sentence when that is plain, and follows it when it is not', () => {
  expect(read(line('Waiting for ', ana, '.'))).toMatchObject({
    text: 'T\nWaiting for @ana.',
    live: { mentions: ['ana-id'] },
  });
  expect(read(line('**Waiting** for ', ana)).text).toBe('T\n**Waiting** for ana\n@ana');
  expect(read(line({ mention: { name: 'ben', user: { slack: 'U1' } } }))).toMatchObject({
    text: 'T\nben',
    live: { mentions: [] },
  });
});

test('a mention’s tag is not one that an agent wrote', () => {
  const { content } = cardMessage(line('<at>ana</at>', ana)).attachments[0];
  expect(content.msteams.entities.map((entity) => entity.text)).toEqual(['<at>ana1</at>']);
});

test('the preview is plain text with times in UTC', () => {
  const preview = [{ bold: 'biller' }, ' asks ', ana, ' until ', { time: Date.UTC(2030, 0, 2, 3, 4) }];
  expect(cardMessage({ ...view('T'), preview }).summary).toBe('biller asks ana until 2030-01-02 03:04 UTC');
});

test('buttons, choices, notices and the notification keep their entities and spaces', () => {
  const words = 'a  &amp; b';
  const shown = view(
    words,
    { type: 'buttons', buttons: [{ label: words, action: 'a' }] },
    { type: 'input', id: 'one', label: words, choices: [{ label: words, value: '0' }] },
  );
  const { text: seen, inputs } = read(shown);
  expect(seen).toBe(`${words}\n[${words}]\n${words}\n: `);
  const notices = [noticeAnswer(words, false).value];
  const others = [...notices, textMessage(words).text, cardMessage(shown).summary].map(asLabel);
  const inDialog = readCard(noticeAnswer(words, true).task.value.card.content).text;
  expect([...inputs[0].titles, inDialog, ...others]).toEqual(Array(5).fill(words));
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROOM } from '../../src/chat/view.ts';
import { Workspace } from '../../src/playground/slack/workspace.ts';
import { renderHome, renderMessage, renderModal } from '../../src/slack/render.ts';
import { typedWords } from '../../src/slack/typed-words.ts';
import { withoutRichText } from '../../src/slack/without-rich-text.ts';

const HOSTILE = [
  ...[
    '<!channel>',
    '<!here|x>',
    '<@UBEN>',
    '<!subteam^S1>',
    '@everyone',
    '#general',
    '&amp;',
    '&lt;',
    '&',
    '<',
    '>',
  ],
  ...[
    '<https://evil.example|bank.example>',
    'https://evil.example/?q=1',
    'www.evil.example',
    '|',
    ':',
    ' ',
    '  ',
    '\n',
  ],
  ...['*bold*', '_it_', '~no~', '`x`', '```', '*', ':smile:', 'smile', '> quote', '👩‍👩‍👧', 'שלום', 'word'],
];

const words = fc.array(fc.constantFrom(...HOSTILE), { maxLength: 4 }).map((parts) => parts.join(''));
const text = fc.oneof(
  { weight: 9, arbitrary: words },
  {
    weight: 1,
    arbitrary: fc.tuple(words, fc.integer({ min: 2, max: 400 })).map(([part, n]) => part.repeat(n)),
  },
);
const span = fc.oneof(
  text,
  text,
  fc.record({ bold: text }),
  fc.record({ code: text }),
  fc.record({ time: fc.integer({ min: 0, max: 4e12 }) }),
  fc.record({ mention: fc.record({ name: words }) }),
  fc.constant({ mention: { name: 'ana', user: { slack: 'UANA' } } }),
);
const line = fc.array(span, { maxLength: 4 });
const button = fc.record({
  label: text,
  action: fc.constantFrom('a', 'b'.repeat(1_500)),
  opensDialog: fc.boolean(),
});
const block = (type, shape) => fc.record({ type: fc.constant(type), ...shape });
const BLOCKS = [
  block('text', { line, subtle: fc.boolean() }),
  block('fields', { fields: fc.array(fc.record({ name: text, value: line }), { maxLength: 12 }) }),
  block('code', { caption: text, text }),
  block('buttons', { buttons: fc.array(button, { maxLength: 30 }) }),
  block('divider', {}),
];
const input = block('input', {
  id: fc.constantFrom('note', 'amount'),
  label: text,
  hint: text,
  initial: words,
  choices: fc.array(fc.record({ label: text, value: text }), { maxLength: 3 }),
});

const UNSHOWN = ['type', 'action', 'id', 'slack', 'preview', 'initial', 'choices'];

/** Every string of a view that a person must be able to read. */
function strings(node) {
  if (typeof node === 'string') return [node];
  if (typeof node !== 'object' || node.user) return [];
  return Object.entries(node).flatMap(([key, child]) => (UNSHOWN.includes(key) ? [] : strings(child)));
}

/** Views as full as the room allows. */
const views = (room, blocks, keys) =>
  fc
    .record({ title: words, blocks: fc.array(fc.oneof(...blocks), { maxLength: 120, size: 'max' }), ...keys })
    .map((view) => {
      let { weight, blocks: slots } = room;
      weight -= strings({ ...view, blocks: [] }).join('').length;
      const fitting = view.blocks.filter((one) => {
        const [size, count] = [strings([one, one.choices ?? []]).join('').length, one.fields?.length || 1];
        if (size > weight || count > slots) return false;
        weight -= size;
        slots -= count;
        return true;
      });
      return { ...view, blocks: fitting };
    });

/** The simulator throws on anything past one of Slack's limits. */
function show(kind, view) {
  const workspace = new Workspace(undefined);
  workspace.addChannel({ id: 'C1' });
  if (kind === 'message') return workspace.write('C1', renderMessage(view), {});
  return workspace.show('UANA', kind, kind === 'home' ? renderHome(view) : renderModal(view, 'conversation'));
}

test.each([
  ['message', views(ROOM.message, BLOCKS, { preview: line })],
  ['home', views(ROOM.dialog, BLOCKS, {})],
  ['modal', views(ROOM.dialog, [...BLOCKS, input], { submit: button })],
])('any %s that fits the room is within Slack’s limits, whole and inert', (kind, arbitrary) => {
  fc.assert(
    fc.property(arbitrary, (view) => {
      const surface = show(kind, view);
      const { text: shown, live, buttons, blocks, content } = surface;
      expect(strings(view).filter((part) => !shown.includes(part.trim()))).toEqual([]);
      expect({ ...live, mentions: live.mentions.filter((id) => id !== 'UANA') }).toEqual({
        mentions: [],
        links: [],
        formatting: [],
        unfurls: [],
      });
      const actions = [
        ...view.blocks.flatMap((one) => one.buttons ?? []),
        ...(view.submit ? [view.submit] : []),
      ];
      expect(buttons.map(({ value }) => value)).toEqual(actions.map(({ action }) => action));
      if (kind !== 'message') return;
      expect(blocks.some(({ type }) => type === 'rich_text')).toBe(true);
      expect(content.fallback.text.length).toBeLessThanOrEqual(4_000);
      expect(content.fallback.text.isWellFormed()).toBe(true);
    }),
    { seed: 2, numRuns: 100 },
  );
});

test('without rich text, any message is still whole and inert', () => {
  const room = { weight: ROOM.message.weight, blocks: 8 };
  fc.assert(
    fc.property(views(room, BLOCKS, {}), (view) => {
      const workspace = new Workspace(undefined);
      workspace.addChannel({ id: 'C1' });
      const message = renderMessage(view);
      const blocks = withoutRichText(message.blocks);
      const { text: shown, live } = workspace.write('C1', { ...message, blocks }, {});
      const bare = (words) => words.replace(/[\s│┆…]/g, '');
      expect(strings(view).filter((part) => !bare(shown).includes(bare(part)))).toEqual([]);
      expect([live.mentions.filter((id) => id !== 'UANA'), live.links, live.formatting].flat()).toEqual([]);
      expect(blocks.map(({ type }) => type)).not.toContain('rich_text');
    }),
    { seed: 2, numRuns: 100 },
  );
});

test('people and groups are notified, and times are left to the reader’s clock', () => {
  const line = [
    { mention: { name: 'ana', user: { slack: 'UANA' } } },
    { mention: { name: 'oncall', group: { slack: 'SONCALL' } } },
    { mention: { name: 'odd', user: { slack: 'U1><!channel' } } },
    ' until ',
    { time: Date.UTC(2030, 0, 2, 3, 4) },
  ];
  const [plain, subtle] = [false, true].map((subtle) =>
    show('message', { title: 'T', blocks: [{ type: 'text', line, subtle }] }),
  );
  for (const { live, text } of [plain, subtle]) {
    expect(live.mentions).toEqual(['UANA', 'SONCALL']);
    expect(text).toContain('odd until 2030-01-02 03:04 UTC');
  }
  expect(plain.blocks[1].elements[0].elements.at(-1)).toMatchObject({ type: 'date', timestamp: 1893553440 });
  expect(subtle.blocks[1].elements[0].text).toContain('<!date^1893553440^');
});

test('what was typed on one page is not carried to the next', () => {
  const page = (number) => ({
    title: 'Review',
    blocks: [
      { type: 'code', text: `Call ${number}` },
      { type: 'input', id: 'note', label: 'Note' },
    ],
    submit: { label: 'Approve', action: 'a' },
  });
  const [first, again, second] = [1, 1, 2].map((number) => show('modal', page(number)).inputs[0].blockId);
  expect(again).toBe(first);
  expect(second).not.toBe(first);
});

test('more choices than a menu holds become a text box with the list', () => {
  const choices = Array.from({ length: 101 }, (_, index) => ({ label: `c${index}`, value: `c${index}` }));
  const blocks = [{ type: 'input', id: 'country', label: 'Country', choices }];
  const modal = show('modal', { title: 'Edit', blocks, submit: { label: 'Save', action: 'a' } });
  expect(modal.inputs[0].options).toBeUndefined();
  expect(modal.text).toMatch(/Country takes one of: c0, .*c100/);
});

test.each([
  ['<@U1|ana> <@U2> <#C1|billing> <#C2|>', '@ana @U2 #billing #C2'],
  ['<!here> <!subteam^S1|@oncall>', '@here @oncall'],
  [
    '<http://refunds.create|refunds.create> <mailto:a@example.com|a@example.com>',
    'refunds.create a@example.com',
  ],
  ['<https://example.com/a?b=1&amp;c|the page>', 'the page (https://example.com/a?b=1&c)'],
  ['&lt;@U1&gt; &amp;lt; <not a link> “biller”', '<@U1> &lt; <not a link> “biller”'],
])('%s was typed as %s', (sent, typed) => {
  expect(typedWords(sent)).toBe(typed);
});

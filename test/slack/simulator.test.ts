import { expect, test } from 'vitest';
import { serve, simulator } from './harness.ts';

const plain = (text) => ({ type: 'plain_text', text });
const section = (text, extra) => ({ type: 'section', text: { type: 'mrkdwn', text, ...extra } });
const button = (extra) => ({ type: 'button', text: plain('Go'), action_id: 'go', value: 'v', ...extra });
const actions = (...elements) => ({ type: 'actions', elements });
const rich = {
  type: 'rich_text',
  elements: [{ type: 'rich_text_section', elements: [{ type: 'text', text: 'x' }] }],
};
const MODAL = { type: 'modal', title: plain('Title'), blocks: [] };

async function setUp(options) {
  const sim = await simulator(options);
  const send = (url, args, token = 'xoxb-simulated') =>
    fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${token}` },
      body: JSON.stringify(args),
    });
  const call = async (method, args, token) => (await send(sim.apiUrl + method, args, token)).json();
  const post = (args) => call('chat.postMessage', { channel: 'CTEAM', text: 'Sample', ...args });
  /** Presses a button of a new card, and returns the payload that the app got. */
  async function click() {
    let payload;
    const url = await serve(async (request, response) => {
      payload = JSON.parse(
        new URLSearchParams(Buffer.concat(await request.toArray()).toString()).get('payload'),
      );
      response.end();
    });
    await post({ blocks: [actions(button())] });
    await sim.as('UANA').press(sim.messages('CTEAM').at(-1), 'Go', { url });
    return payload;
  }
  return { sim, send, call, post, click };
}

test.each([
  ['51 blocks', Array(51).fill({ type: 'divider' })],
  ['an empty section', [section('')]],
  ['a section of 3,001', [section('x'.repeat(3_001))]],
  ['a header of 151', [{ type: 'header', text: plain('x'.repeat(151)) }]],
  ['11 context elements', [{ type: 'context', elements: Array(11).fill(plain('x')) }]],
  ['a label of 76', [actions(button({ text: plain('x'.repeat(76)) }))]],
  ['a value of 2,001', [actions(button({ value: 'x'.repeat(2_001) }))]],
  ['26 buttons', [actions(...Array.from({ length: 26 }, (_, index) => button({ action_id: `a${index}` })))]],
  ['a repeated action_id', [actions(button(), button())]],
  ['a repeated block_id', Array(2).fill({ type: 'divider', block_id: 'same' })],
  ['an unknown key', [{ type: 'divider', colour: 'red' }]],
])('a message with %s is refused', async (_, blocks) => {
  const { sim, post } = await setUp();
  expect((await post({ blocks })).error).toBe('invalid_blocks');
  expect(sim.messages('CTEAM')).toEqual([]);
});

test('whole messages and edits have limits of their own', async () => {
  const { call, post } = await setUp();
  expect((await post({ blocks: Array(4).fill(section('x'.repeat(3_000))) })).error).toBe(
    'msg_blocks_too_long',
  );
  const { ts } = await post({ blocks: [rich] });
  const update = async (args) => (await call('chat.update', { channel: 'CTEAM', ts, ...args })).error;
  expect(await update({ text: 'x'.repeat(4_001) })).toBe('msg_too_long');
  expect(await update({ blocks: [section('x')] })).toBe('block_mismatch');
  expect(await update({ blocks: [rich] })).toBeUndefined();
});

test('careless text fires, and escaped verbatim text does not', async () => {
  const { sim, post } = await setUp();
  await post({
    text: '<@UBEN>',
    blocks: [section('<!channel> @here *a* <https://a.example|b> www.c.example')],
  });
  await post({ blocks: [section('&lt;!channel&gt; @here www.c.example', { verbatim: true })] });
  const links = ['www.c.example', 'https://a.example'];
  expect(sim.messages('CTEAM').map(({ live }) => live)).toEqual([
    { mentions: ['here', 'channel', 'UBEN'], links, formatting: ['*a*'], unfurls: links },
    { mentions: [], links: [], formatting: [], unfurls: [] },
  ]);
});

test('tokens and scopes are checked', async () => {
  const { call, post } = await setUp({ scopes: ['groups:read'] });
  expect((await call('auth.test', {}, 'xoxb-wrong')).error).toBe('invalid_auth');
  expect(await post()).toMatchObject({ error: 'missing_scope', needed: 'chat:write' });
  expect((await call('conversations.info', { channel: 'CTEAM' })).needed).toBe('channels:read');
});

test('metadata comes back only when asked for, and not at all with a dot in its type', async () => {
  const { call, post } = await setUp();
  for (const event_type of ['a.b', 'a_b']) await post({ metadata: { event_type, event_payload: { id: 1 } } });
  const history = async (include_all_metadata) =>
    (await call('conversations.history', { channel: 'CTEAM', include_all_metadata })).messages.map(
      ({ metadata }) => metadata,
    );
  expect(await history()).toEqual([{ event_type: 'a_b' }, undefined]);
  expect(await history('true')).toEqual([{ event_type: 'a_b', event_payload: { id: 1 } }, undefined]);
});

test('a trigger works once, for three seconds, and only for a valid view', async () => {
  const { sim, call, click } = await setUp();
  const open = async ({ trigger_id }, view = MODAL) => (await call('views.open', { trigger_id, view })).error;
  const input = { type: 'input', label: plain('A'), element: { type: 'plain_text_input', action_id: 'a' } };
  expect(await open(await click(), { ...MODAL, title: plain('x'.repeat(25)) })).toBe('invalid_arguments');
  expect(await open(await click(), { ...MODAL, blocks: [input] })).toBe('invalid_arguments');
  const [stale, fresh] = [await click(), await click()];
  expect([await open(fresh), await open(fresh)]).toEqual([undefined, 'exchanged_trigger_id']);
  sim.advance(3_001);
  expect(await open(stale)).toBe('expired_trigger_id');
});

test('a response URL works five times in half an hour, and overwrites the card unless told not to', async () => {
  const { sim, send, click } = await setUp();
  const respond = async ({ response_url }, args) => (await (await send(response_url, args)).json()).error;
  const [first, second] = [await click(), await click()];
  await respond(first, { text: 'For all' });
  for (let use = 2; use <= 5; use++) await respond(first, { text: 'For one', replace_original: false });
  expect(sim.as('UBEN').sees('CTEAM')).toBe('For all\n\n[Go]');
  expect(sim.as('UANA').ephemerals('CTEAM')).toHaveLength(4);
  expect(sim.requests.slice(2, 4).map(({ conversation, user }) => [conversation, user])).toEqual([
    ['CTEAM', undefined],
    ['CTEAM', 'UANA'],
  ]);
  expect(await respond(first, { text: 'x' })).toBe('used_url');
  sim.advance(31 * 60_000);
  expect(await respond(second, { text: 'x' })).toBe('expired_url');
});

test('an app that takes over three seconds has not acked', async () => {
  const { sim } = await setUp();
  sim.sendTo(await serve(() => {}));
  expect(await sim.as('UANA').type('CTEAM', '/pause')).toMatchObject({ ok: false, status: 0 });
});

test('edits are limited to fifty a minute, and work again after Retry-After', async () => {
  const { sim, send, post } = await setUp({ rateLimits: true });
  const { ts } = await post();
  const edit = () => send(`${sim.apiUrl}chat.update`, { channel: 'CTEAM', ts, text: 'x' });
  const responses = await Promise.all(Array.from({ length: 70 }, edit));
  const refused = responses.filter(({ status }) => status === 429);
  expect(refused.length).toBeGreaterThan(0);
  expect(refused.length).toBeLessThanOrEqual(20);
  sim.advance(Math.max(...refused.map(({ headers }) => Number(headers.get('retry-after')))) * 1000);
  expect((await edit()).status).toBe(200);
});

test('the log keeps what was refused too, unless it is off', async () => {
  for (const log of [true, false]) {
    const { sim, post } = await setUp({ log });
    await post({ channel: 'CNONE', text: 'marker' });
    const entry = {
      conversation: 'CNONE',
      error: 'channel_not_found',
      text: expect.stringContaining('marker'),
    };
    expect(sim.requests).toMatchObject(log ? [entry] : []);
  }
});

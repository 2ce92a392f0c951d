import { expect, test } from 'vitest';
import { DeliveryError } from '../../src/chat/platform.ts';
import { CARD, calls, edge, says, serve, simulator } from './harness.ts';

async function setUp(options) {
  const sim = await simulator(options);
  return { sim, ...edge(sim.settings('http')) };
}

test('a card is posted, then edited in place down to a bare title', async () => {
  const { sim, slack } = await setUp();
  const id = await slack.post('CTEAM', CARD, 'key');
  expect(sim.messages('CTEAM')[0].text).toBe(`${CARD.title}\namount: 120\n[Approve] [Review]`);
  await slack.update('CTEAM', id, { title: 'Denied', blocks: [] });
  expect(sim.messages('CTEAM').map(({ text }) => text)).toEqual(['Denied']);
  expect(await slack.find('CTEAM', 'key', Date.now())).toBe(id);
});

test.each([
  [
    { kind: 'rate_limit', seconds: 7 },
    { failure: 'later', code: 'ratelimited', retryAfterMs: 7_000 },
  ],
  [
    { kind: 'http', status: 502 },
    { failure: 'uncertain', code: 'http_502' },
  ],
  [{ kind: 'drop' }, { failure: 'uncertain' }],
  [{ kind: 'error', error: 'internal_error' }, { failure: 'uncertain' }],
  [{ kind: 'error', error: 'service_unavailable' }, { failure: 'later' }],
  [{ kind: 'error', error: 'external_channel_migrating' }, { failure: 'later' }],
  [
    { kind: 'error', error: 'token_revoked' },
    { failure: 'refused', code: 'token_revoked' },
  ],
  [
    { kind: 'error', error: '<html>amount 120</html>' },
    { failure: 'uncertain', code: 'unreadable_response' },
  ],
])('a post that meets %o is tried once and reported as %o', async (fault, expected) => {
  const { sim, slack } = await setUp();
  sim.fail({ method: 'chat.postMessage', ...fault });
  const error = await slack.post('CTEAM', CARD, 'key').catch((error) => error);
  expect(error).toBeInstanceOf(DeliveryError);
  expect(error).toMatchObject(expected);
  expect(calls(sim, 'chat.postMessage')).toHaveLength(1);
});

test('a refused connection is known to have sent nothing', async () => {
  const { sim, slack } = await setUp();
  await sim.close();
  await expect(slack.post('CTEAM', CARD, 'key')).rejects.toMatchObject({
    failure: 'later',
    code: 'ECONNREFUSED',
  });
});

test('a page that is not JSON does not end up in the error', async () => {
  const url = await serve((_, response) => response.end('<h1>Sign in to the network</h1>'));
  const { slack } = edge({ botToken: 'xoxb-sample', signingSecret: 'sample', apiUrl: url });
  await expect(slack.post('CTEAM', CARD, 'key')).rejects.toMatchObject({ code: 'unreadable_response' });
});

test('a missing destination, a deleted card and an oversized view are told apart', async () => {
  const { sim, slack } = await setUp({ channels: [{ id: 'CTEAM' }, { id: 'COUT', botAbsent: true }] });
  await expect(slack.post('COUT', CARD, 'key')).rejects.toMatchObject({
    failure: 'refused',
    code: 'not_in_channel',
  });
  await expect(slack.post('CTEAM', says('x'.repeat(20_000)), 'key')).rejects.toMatchObject({
    failure: 'too_large',
  });
  const id = await slack.post('CTEAM', CARD, 'key');
  sim.deleteMessage(sim.messages('CTEAM')[0]);
  await expect(slack.update('CTEAM', id, CARD)).rejects.toMatchObject({ failure: 'gone' });
});

test('a rate limit or a stall in one channel holds up no other', async () => {
  const { sim, slack } = await setUp({
    rateLimits: true,
    channels: [{ id: 'CBUSY' }, { id: 'CSLOW' }, { id: 'CTEAM' }],
  });
  const lift = sim.fail({ kind: 'stall', conversation: 'CSLOW', times: Infinity });
  const flood = (channel, length) =>
    Promise.allSettled(Array.from({ length }, () => slack.post(channel, CARD, 'key')));
  const stalled = flood('CSLOW', 120);
  const refused = (await flood('CBUSY', 20)).find(({ reason }) => reason);
  expect(refused.reason).toMatchObject({ failure: 'later', retryAfterMs: 1_000 });
  await slack.post('CTEAM', CARD, 'key');
  expect([sim.messages('CTEAM').length, sim.messages('CSLOW').length]).toEqual([1, 0]);
  lift();
  await stalled;
});

test('a post whose answer was lost is found, pages back, and one that never landed is not', async () => {
  const { sim, slack } = await setUp();
  const since = Date.now();
  sim.fail({ kind: 'drop', applied: true });
  sim.fail({ kind: 'drop' });
  for (const key of ['landed', 'lost']) await expect(slack.post('CTEAM', CARD, key)).rejects.toThrow();
  for (let count = 0; count < 250; count++) sim.workspace.write('CTEAM', { text: 'Other talk' }, {});
  expect(await slack.find('CTEAM', 'landed', since)).toBe(sim.messages('CTEAM')[0].id);
  expect(await slack.find('CTEAM', 'lost', since)).toBeUndefined();
  sim.fail({ kind: 'http' });
  await expect(slack.find('CTEAM', 'lost', since)).rejects.toBeInstanceOf(DeliveryError);
});

/** A channel in which a post in doubt is three pages back, and two minutes pass before the last message. */
async function buried() {
  const { sim, slack } = await setUp();
  const since = Date.now();
  const id = await slack.post('CTEAM', CARD, 'landed');
  const talk = () => sim.workspace.write('CTEAM', { text: 'Other talk' }, {});
  for (let count = 0; count < 450; count++) talk();
  sim.workspace.lastMicros += 120_000_000;
  talk();
  const pagesRead = () => calls(sim, 'conversations.history').filter(({ error }) => !error).length;
  const refuseSecondPage = (fault) => {
    sim.fail({ method: 'conversations.history', kind: 'stall', ms: 0 });
    sim.fail({ method: 'conversations.history', ...fault });
  };
  return { sim, slack, id, find: (key) => slack.find('CTEAM', key, since), pagesRead, refuseSecondPage };
}

test('many searches of one channel share its pages, and a later one reads only what is new', async () => {
  const { slack, id, find, pagesRead } = await buried();
  const lost = Array.from({ length: 100 }, (_, place) => `lost-${place}`);
  expect(await Promise.all(['landed', ...lost].map(find))).toEqual([id, ...lost.map(() => undefined)]);
  // The fourth is for those that asked after the first page was sent for.
  expect(pagesRead()).toBe(4);
  const late = await slack.post('CTEAM', CARD, 'lost-0');
  expect(await find('lost-0')).toBe(late);
  expect(pagesRead()).toBe(5);
});

test('a search that a rate limit interrupts goes on from the page that was refused', async () => {
  const { sim, id, find, pagesRead, refuseSecondPage } = await buried();
  refuseSecondPage({ kind: 'rate_limit' });
  await expect(find('landed')).rejects.toMatchObject({ code: 'ratelimited' });
  await expect.poll(() => find('landed').catch(() => undefined), { timeout: 10_000 }).toBe(id);
  const firstPages = ({ args, error }) => !error && !args.cursor && Number(args.oldest) * 1_000 < Date.now();
  expect([pagesRead(), calls(sim, 'conversations.history').filter(firstPages).length]).toEqual([4, 1]);
});

test('a search whose cursor has expired starts again, and misses nothing', async () => {
  const { id, find, refuseSecondPage } = await buried();
  refuseSecondPage({ kind: 'error', error: 'invalid_cursor' });
  expect(await find('landed')).toBe(id);
});

test('a direct conversation is opened once, and never with a foreigner', async () => {
  const { sim, slack } = await setUp();
  const [direct] = await Promise.all([slack.directConversation('UANA'), slack.directConversation('UANA')]);
  const id = await slack.post(direct, CARD, 'key');
  expect(sim.as('UANA').sees(direct)).toContain('amount: 120');
  expect(await slack.find(direct, 'key', 0)).toBe(id);
  await expect(slack.directConversation('UFOREIGN')).rejects.toMatchObject({ failure: 'refused' });
  await expect(slack.directConversation('UNOBODY')).rejects.toMatchObject({ code: 'user_not_found' });
  expect(calls(sim, 'conversations.open')).toHaveLength(1);
});

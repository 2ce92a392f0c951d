import { describe, expect, test } from 'vitest';
import { JOB_LIMITS } from '../../src/rules/jobs.ts';
import { refund, times } from '../approvers/support.ts';
import { startPayments } from '../runner/provider.ts';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const NOTE = { tool: 'notes.write', args: { text: 'Call the customer back' } };
const HOOK_SECRET = `whsec_${Buffer.from('a sample secret, thirty-two long').toString('base64')}`;

async function submitThousand({ biller }, fields) {
  for (let hundred = 0; hundred < 20; hundred++) {
    const calls = await times(50, (index) => biller.submit(fields(hundred * 50 + index)));
    expect(new Set(calls.map(({ state }) => state))).toEqual(new Set(['allowed']));
  }
}

/** Makes the provider keep these requests waiting, until the function that it returns is called. */
function hang(provider, route, answer) {
  let end;
  const ended = new Promise((resolve) => {
    end = resolve;
  });
  provider.on[route] = (request) => ended.then(() => answer(request));
  return end;
}

/** Another agent's card is posted, is taken from a guest who joins, and loses Approve once it is approved. */
async function expectCardsKeptTrue(world) {
  const helper = world.agent('helper');
  const soon = 5_000;
  await helper.submit(NOTE);
  await world.slack.as('ben').click(await world.slack.card('support', NOTE.args.text, soon), 'Approve');
  for (const on of PLATFORMS) {
    const chat = world[on];
    expect((await chat.card('support', 'Approved by ben', soon)).buttons).not.toContain('Approve');
    await chat.join('support', 'gus');
    await until(() => expect(chat.cards('support')[0].text).not.toContain(NOTE.args.text), soon);
  }
}

test('1,000 calls that hang at a provider hold up no card and no other agent’s call, and each runs once', async () => {
  const world = await startPayments({
    on: PLATFORMS,
    patient: false,
    config: (url) => ({
      tools: { 'invoices.list': { credential: 'payments', http: { url: `${url}/invoices` } } },
    }),
  });
  const { provider } = world;
  const answer = hang(provider, 'POST /refunds', provider.refund);
  try {
    await submitThousand(world, (index) => refund(`INV-${index}`, 5));
    await expectCardsKeptTrue(world);
    const read = await world.run({ tool: 'invoices.list', args: {} }, world.agent('helper'));
    expect(read.state).toBe('completed');
    expect(provider.sentTo('POST /refunds')).toHaveLength(JOB_LIMITS.run.perAgent);
  } finally {
    answer();
  }
  const states = () =>
    world.sql("select state, count(*)::int from calls where agent = 'biller' group by state");
  await expect
    .poll(states, { timeout: 40_000, interval: 200 })
    .toEqual([{ state: 'completed', count: 1_000 }]);
  expect(provider.effects).toHaveLength(1_000);
}, 120_000);

test('1,000 notices that hang at one agent’s webhook hold up no card and no other agent’s notice', async () => {
  const hookAt = (url) => ({ webhook: { url, secret: '${HOOK_SECRET}' } });
  const world = await startPayments({
    on: PLATFORMS,
    patient: false,
    env: { HOOK_SECRET },
    config: (url) => ({ agents: { biller: hookAt(`${url}/biller`), helper: hookAt(`${url}/helper`) } }),
  });
  const { provider } = world;
  provider.tokens.add(undefined);
  const answer = hang(provider, 'POST /biller', () => [204, '']);
  const notices = (agent) => provider.sentTo(`POST /${agent}`).map(({ json }) => json);
  try {
    await submitThousand(world, (page) => ({ tool: 'invoices.list', args: { page } }));
    await world.admin.post('/admin/commands', { command: 'cancel', target: 'biller' });
    await until(() => expect(notices('biller').length).toBeGreaterThanOrEqual(JOB_LIMITS.webhook.perAgent));
    await expectCardsKeptTrue(world);
    await until(() => expect(notices('helper')).toMatchObject([{ type: 'call.allowed' }]), 5_000);
    expect(notices('biller').length).toBeLessThan(500);
  } finally {
    answer();
  }
  const cancelled = () => new Set(notices('biller').flatMap(({ data }) => data.call_id ?? []));
  await until(() => expect(cancelled().size).toBe(1_000));
}, 120_000);

describe.each(PLATFORMS)('on %s', (on) => {
  test('when a rate limit ends, text is taken from a guest before edits that have waited longer', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const call = await biller.submit();
    await chat.card('billing', REFUND.invoice);
    await biller.withdraw(call);
    // These show nothing that a guest may not read, so only the pause redraws them.
    await world.reload({ tools: { 'notes.write': { show: [] } } });
    await times(8, (index) => biller.submit({ tool: 'notes.write', args: { index } }));
    await until(() => expect(chat.cards('billing')).toHaveLength(9));
    await world.settled();

    const lift =
      on === 'slack'
        ? chat.sim.fail({ method: 'chat.update', kind: 'rate_limit', seconds: 4, times: 8 })
        : chat.sim.faults.add({ on: 'update', status: 429, retryAfterSeconds: 4, times: 8 });
    const waiting = async () =>
      (await world.sql("select from jobs where last_error = 'rate_limited'")).length;
    await world.admin.post('/admin/commands', { command: 'pause', target: 'biller' });
    await until(async () => expect(await waiting()).toBe(8));
    lift();
    await chat.join('billing', 'gus');

    const edited = () => chat.cards('billing').filter(({ text }) => /paused/i.test(text)).length;
    const editedFirst = await until(() => {
      expect(chat.cards('billing')[0].text).not.toContain(REFUND.invoice);
      return edited();
    });
    expect(editedFirst).toBe(0);
    await until(() => expect(edited()).toBe(8));
  });
});

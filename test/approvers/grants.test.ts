import { describe, expect, test } from 'vitest';
import { Rulebook } from '../../src/config/rulebook.ts';
import { configSchema } from '../../src/config/schema/index.ts';
import { grantable } from '../../src/rules/calls/grant.ts';
import { sampleConfig } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';
import { MINUTE, openReview, reaches, refund, refundRule, times } from './support.ts';

const OFFER = 'Allow more like it';

async function preview({ biller, chat }, inputs, fields = refund('INV-1')) {
  const call = await biller.submit(fields);
  const ben = chat.as('ben');
  const form = await ben.press(await openReview(chat, 'ben', fields.args.invoice), OFFER, {
    inputs: { note: 'Go ahead' },
  });
  const screen = await ben.press(form, 'Preview', { inputs });
  return { call, screen, give: () => ben.press(screen, 'Approve and allow') };
}

const grant = async (...args) => (await preview(...args)).give();
const stateOf = async (agent, fields) => (await agent.submit(fields)).state;

describe.each(PLATFORMS)('on %s', (on) => {
  test('a grant for a resource is previewed in words, and covers what it says for as many uses', async () => {
    const world = await startWorld({ on });
    const { biller } = world;
    const { call, screen, give } = await preview(world, { covers: 'resource', minutes: '480', uses: '5' });
    expect(screen.text).toContain(
      'For 8 hours, biller may run refunds.create up to 5 more times on INV-1, whatever its other arguments are.',
    );
    expect(await world.sql('select ref from grants')).toEqual([]);
    expect((await give()).text).toContain('Approved. Your grant lasts for 8 hours or 5 more calls');
    expect(await biller.claim(call)).toMatchObject({ state: 'running', note: 'Go ahead' });
    expect(await world.history(call.ref)).toContain('grant.given');

    expect(await stateOf(biller, refund('INV-2'))).toBe('pending');
    expect(await stateOf(biller, refund('INV-1', 5_000))).toBe('pending');
    const racing = await times(12, (index) => biller.submit(refund('INV-1', 200 + index)));
    const allowed = racing.filter(({ state }) => state === 'allowed');
    expect(allowed).toHaveLength(5);
    expect(allowed[0]).toMatchObject({
      decision: { reason: 'a standing grant from ben' },
      snapshot: { approval_mode: 'grant' },
    });
    for (const one of allowed) expect((await biller.claim(one)).state).toBe('running');
    expect((await world.chat.as('ben').type('@ben', 'approvals')).text).not.toContain('Standing grants');
  });

  test('by default a grant covers the exact arguments for an hour, and is then swept', async () => {
    const world = await startWorld({ on });
    const { biller } = world;
    await grant(world);
    expect(await stateOf(biller, refund('INV-1', 121))).toBe('pending');
    await world.advance(59 * MINUTE);
    expect(await stateOf(biller, refund('INV-1'))).toBe('allowed');
    await world.advance(2 * MINUTE);
    expect(await stateOf(biller, refund('INV-1'))).toBe('pending');
    await until(async () => expect(await world.sql('select ref from grants')).toEqual([]));
  });

  test('those who may stop the agent list and revoke a grant, and what it allowed cannot be claimed', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    await grant(world, { covers: 'resource' });
    const allowed = await biller.submit(refund('INV-1', 300));
    const inbox = (name) => chat.as(name).type(`@${name}`, 'approvals');
    for (const name of ['ana', 'ben'])
      expect((await inbox(name)).text).toMatch(
        /biller may run refunds.create on INV-1.*\nFrom ben. 4 of 5 uses left/,
      );
    expect((await inbox('cy')).text).not.toMatch(/grant|biller/);
    const anas = await inbox('ana');
    const operators = await inbox('oli');
    expect(operators.text).toContain('on one resource');
    expect(operators.text).not.toContain('INV-1');

    expect((await chat.as('oli').press(operators, 'Revoke')).text).toContain('Revoked');
    expect((await biller.claim(allowed)).http).toBe(409);
    await reaches(biller, allowed, 'cancelled');
    expect(await stateOf(biller, refund('INV-1', 300))).toBe('pending');
    expect((await chat.as('ana').press(anas, 'Revoke')).text).toContain('already ended');
    const events = await world.sql(
      "select actor, data::text from events where type like 'grant.%' order by seq",
    );
    expect(events.map(({ actor }) => actor)).toEqual(['ben', 'oli']);
    expect(JSON.stringify(events)).not.toContain('INV-1');
  });

  test('two grants on exact arguments can be told apart, even by someone who may not read them', async () => {
    const world = await startWorld({ on });
    for (const zone of ['north', 'south']) {
      await grant(
        world,
        {},
        { tool: 'notes.write', args: { invoice: 'INV-1', amount: 120, a: 1, b: 2, zone } },
      );
      await world.settled();
    }
    const inbox = async (name) => (await world.chat.as(name).type(`@${name}`, 'approvals')).text;
    expect(await inbox('ben')).toMatch(
      /zone: north · invoice: INV-1 · amount: 120 · and 2 more.*zone: south/s,
    );
    const operators = await inbox('oli');
    expect(new Set(operators.match(/biller may run.*/g)).size).toBe(2);
    expect(operators).not.toMatch(/north|INV-1/);
  });

  test('no grant is offered for a quorum or a destructive call, or given once the rule has become one', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const { call, give } = await preview(world);
    await world.reload(refundRule({ quorum: 2 }));
    expect((await give()).text).toContain('cannot give a grant');
    expect(await biller.read(call)).toMatchObject({ state: 'pending', votes: [] });
    expect((await openReview(chat, 'ana', 'It needs 2')).buttons).not.toContain(OFFER);

    await biller.submit({ tool: 'invoices.delete', args: { invoice: 'INV-9' } });
    const review = await openReview(chat, 'ana', 'INV-9');
    expect(review.buttons).toContain('Approve');
    expect(review.buttons).not.toContain(OFFER);
  });
});

test('a grant never beats a control, a deny, a quorum, a destructive action or its giver’s removal', async () => {
  const world = await startWorld({ config: refundRule() });
  const { biller, chat } = world;
  await grant(world, { covers: 'resource', uses: '100' });
  const next = () => biller.submit(refund('INV-1', 300));
  const early = await next();
  expect(early.state).toBe('allowed');

  await chat.as('ana').type('billing', 'pause biller');
  expect(await next()).toMatchObject({ http: 409, code: 'paused' });
  expect(await biller.claim(early)).toMatchObject({ http: 409, code: 'paused' });
  await chat.as('ana').type('billing', 'resume biller');

  const changes = [
    [refundRule({ decision: 'deny' }), 'denied'],
    [refundRule({ quorum: 2 }), 'pending'],
    [refundRule({ approvers: ['ana'] }), 'pending'],
    [refundRule(), 'allowed'],
    [{ tools: { 'refunds.create': { action: 'destructive' } } }, 'pending'],
  ];
  for (const [config, state] of changes) {
    await world.reload(config);
    expect((await next()).state).toBe(state);
  }
});

test('no grant is offered to someone whom only escalation brought in, or for a private call', async () => {
  const world = await startWorld({ config: refundRule({ escalate_to: ['cy'], escalate_after: '5m' }) });
  const { biller, chat } = world;
  await biller.submit();
  await world.advance(6 * MINUTE);
  const escalated = await chat.as('cy').press(await chat.card('@cy'), 'More');
  const task = await biller.startTask({ channel: null, owner: 'ben' });
  await biller.submit(task.within);
  const own = await chat.as('ben').press(await chat.card('@ben', 'asks to run'), 'More');
  for (const { buttons } of [escalated, own]) {
    expect(buttons).toContain('Approve');
    expect(buttons).not.toContain(OFFER);
  }
});

test('Slack’s Home tab lists a grant and revokes it', async () => {
  const world = await startWorld();
  await grant(world);
  const ben = world.chat.as('ben').raw;
  await ben.openHome();
  await until(() => expect(ben.home?.text).toContain('Standing grants'));
  await ben.press(ben.home, 'Revoke');
  await until(() => expect(ben.home.text).not.toContain('Standing grants'));
  expect(await stateOf(world.biller, refund('INV-1'))).toBe('pending');
});

test('no grant is offered for a tool that always asks', () => {
  const tool = { name: 'standing.create', schema: { type: 'object' } };
  const offerFor = (provided) => {
    const rulebook = new Rulebook(configSchema.parse(sampleConfig()), 1, {
      slackGroups: {},
      unconfirmedGroups: {},
      tools: { own: [provided] },
    });
    const progress = { label: { level: 'approvers' }, ask: { approvers: ['leads'], quorum: 1, rule: null } };
    const terms = { snapshot: { resource: null } };
    return grantable(
      rulebook,
      { agent: 'biller', state: 'pending', document: { tool: tool.name }, terms, progress },
      'ana',
    );
  };
  expect(offerFor(tool)).toEqual(['arguments']);
  expect(offerFor({ ...tool, alwaysAsks: true })).toEqual([]);
});

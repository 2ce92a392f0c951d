import { EventEmitter, once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { MINUTE, reaches, times } from '../approvers/support.ts';
import { SMALL, startPayments, verifyAt } from '../runner/provider.ts';
import { postgresAvailable } from '../support/database.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const atOnce = (args = SMALL) => ({ args, claim_id: 'attempt-1' });
const statesOf = (calls) => calls.map(({ state, code }) => state ?? code).sort();

test('after a failed read-back the same write asks', async () => {
  const { chat, provider, biller, run } = await startPayments({ tool: (url) => ({ verify: verifyAt(url) }) });
  provider.on['GET /refunds'] = () => [404, {}];
  const first = await run();
  expect(first).toMatchObject({ state: 'completed', result: { check: { passed: false } } });

  const second = await biller.submit({ args: SMALL });
  expect(second).toMatchObject({
    state: 'pending',
    decision: { reason: expect.stringContaining('may already have happened') },
  });
  await chat.card('billing', /asks to run.*may already have happened/s);
  expect(provider.effects).toHaveLength(1);
});

test('the same write asks while the first is claimed and unreported, and says why', async () => {
  const { biller, chat } = await startWorld();
  const first = await biller.submit(atOnce());
  const second = await biller.submit(atOnce());
  expect(statesOf([first, second])).toEqual(['pending', 'running']);
  expect(second.decision.reason).toContain('had reported no result');
  expect((await biller.submit({ call_id: first.call.call_id, ...atOnce() })).state).toBe('running');
  expect((await biller.submit(atOnce({ ...SMALL, amount: 21 }))).state).toBe('running');

  await chat.as('ben').click(await chat.card('billing', 'had reported no result'), 'Approve');
  expect((await biller.claim(second, { wait: 10 })).state).toBe('running');
  await biller.report(first);
  expect((await biller.submit({ args: SMALL })).state).toBe('pending');
  await biller.report(second);
  expect((await biller.submit(atOnce())).state).toBe('running');
});

test('a read is never held back, and an idempotent write only by one in doubt', async () => {
  const { biller } = await startWorld({
    on: [],
    config: { tools: { 'refunds.create': { idempotent: true } } },
  });
  const reads = await times(5, () => biller.submit({ tool: 'invoices.list', ...atOnce({}) }));
  const writes = await times(5, () => biller.submit(atOnce()));
  expect(statesOf([...reads, ...writes])).toEqual(Array(10).fill('running'));
  await biller.report(writes[0], 'unknown');
  expect((await biller.submit(atOnce())).state).toBe('pending');
});

test('of two that were allowed before either was claimed, the second is put to a person at its claim', async () => {
  const { biller, chat } = await startWorld();
  const [first, second] = await times(2, () => biller.submit({ args: SMALL }));
  expect((await biller.claim(first)).state).toBe('running');
  expect(await biller.claim(second)).toMatchObject({ http: 409, code: 'superseded' });

  const { superseded_by: successor } = await biller.read(second);
  await chat.as('ben').click(await chat.card('billing', /INV-1001.*had reported no result/s), 'Approve');
  expect(await biller.claim(successor, { wait: 10 })).toMatchObject({
    state: 'running',
    call: { args: SMALL },
  });
});

test('Signoff sends one of several identical writes that arrive together', async () => {
  const { biller, provider, sql } = await startPayments({ on: [] });
  const gate = new EventEmitter();
  const opened = once(gate, 'open');
  provider.on['POST /refunds'] = (request) => opened.then(() => provider.refund(request));
  await times(4, () => biller.submit({ args: SMALL }));
  const open = async () => statesOf(await sql('select state from calls where open'));
  await expect.poll(open).toEqual(['pending', 'pending', 'pending', 'running']);
  gate.emit('open');
  await expect.poll(open).toEqual(['pending', 'pending', 'pending']);
  expect(provider.effects).toHaveLength(1);
});

test.skipIf(!postgresAvailable)('of identical writes that race across two processes, one runs', async () => {
  const world = await startWorld({ on: [], database: 'postgres' });
  const agents = [world.biller, world.agent('biller', await world.addReplica({ process: true }))];
  // Each commit takes a while, so that the two processes' transactions overlap.
  await world.sql(`create function linger() returns trigger language plpgsql
    as 'begin perform pg_sleep(0.02); return null; end'`);
  await world.sql('create trigger linger after insert on events execute function linger()');

  for (let round = 0; round < 4; round++) {
    const args = { ...SMALL, memo: `at once ${round}` };
    const submitted = await times(4, (index) => agents[index % 2].submit(atOnce(args)));
    expect(statesOf(submitted)).toEqual(['pending', 'pending', 'pending', 'running']);

    const later = { ...SMALL, memo: `later ${round}` };
    const allowed = await times(4, (index) => agents[index % 2].submit({ args: later }));
    const claims = await times(4, (index) => agents[index % 2].claim(allowed[index]));
    expect(statesOf(claims)).toEqual(['running', 'superseded', 'superseded', 'superseded']);
  }
});

describe.each(PLATFORMS)('on %s', (on) => {
  test.each([
    ['succeeded', 'The same write has since happened'],
    ['failed', 'turned out to have had no effect'],
  ])('a waiting card is warned when its twin becomes unknown, and told that it %s', async (outcome, news) => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const first = await biller.submit();
    const card = await chat.card('billing', 'asks to run');
    const second = await biller.submit({ summary: 'Once more' });
    const other = await biller.submit({ args: { invoice: 'INV-OTHER', amount: 120 } });
    await chat.as('ben').click(card, 'Approve');
    await biller.claim(first, { wait: 10 });
    await world.advance(6 * MINUTE);
    await reaches(biller, first, 'unknown');

    await chat.card('billing', /asks to run.*INV-1001.*may already have happened/s);
    await biller.report(first, outcome);
    expect((await chat.card('billing', news)).text).not.toContain('may already have happened');
    expect(await world.history(second.ref)).toContain('call.warned');
    expect(await world.history(other.ref)).not.toContain('call.warned');
  });
});

import { expect, test } from 'vitest';
import { textAt } from '../audit/support.ts';
import { startWorld } from '../support/world.ts';

const MINUTE = 60_000;

async function figuresOf(world) {
  const lines = (await textAt(world, '/metrics')).split('\n').filter((line) => line.startsWith('signoff_'));
  return Object.fromEntries(
    lines
      .map((line) => line.replace('signoff_', '').replace('{agent="biller"}', '').split(' '))
      .map(([name, value]) => [name, Number(value)]),
  );
}

test('the figures follow what happened, and a restart loses none', async () => {
  const world = await startWorld();
  const { biller, chat } = world;
  expect(await figuresOf(world)).toMatchObject({
    calls_total: 0,
    unknown_writes_total: 0,
    approval_age_seconds: 0,
    task_queue_seconds_count: 0,
  });

  const task = await biller.startTask({ done_when: { verified: ['refunds.create'] } });
  const lost = await biller.submit({
    ...task.within,
    args: { invoice: 'INV-2', amount: 5 },
    claim_id: 'attempt-1',
  });
  await biller.submit();
  await world.advance(10 * MINUTE);
  expect(await figuresOf(world)).toMatchObject({
    calls_total: 2,
    approvals_pending: 1,
    approval_age_seconds: expect.closeTo(630, -2),
    lease_expiries_total: 1,
    unknown_writes_total: 1,
    unknown_writes_open: 1,
  });

  await chat.as('ben').click(await chat.card('billing', 'INV-1001'), 'Approve');
  await chat.card('billing', 'Approved by ben');
  await biller.report(lost);
  const { lease } = await biller.post(`${task.path}/lease`);
  await biller.post(`${task.path}/finish`, { lease });
  const { durations } = await biller.get(task.path);
  await world.restart();
  expect(await figuresOf(world)).toMatchObject({
    calls_total: 2,
    approvals_pending: 0,
    'approval_wait_seconds_bucket{le="300"}': 0,
    'approval_wait_seconds_bucket{le="900"}': 1,
    unknown_writes_total: 1,
    unknown_writes_open: 0,
    task_retries_total: 1,
    failed_verifications_total: 1,
    task_queue_seconds_sum: durations.queue_ms / 1000,
    task_active_seconds_sum: durations.active_ms / 1000,
    task_waiting_for_people_seconds_count: 1,
    task_to_verified_seconds_count: 0,
  });
});

test('a person’s move of a running task is no lease expiry, and costs no attempt', async () => {
  const world = await startWorld({ config: { agents: { biller: { max_attempts: 2 } } } });
  const { biller } = world;
  const ana = world.chat.as('ana');
  const task = await biller.startTask({ environment: 'laptop' });
  const form = await ana.press(await ana.type('billing', `agent-status ${task.ref}`), 'Change');
  await ana.press(form, 'Save', { inputs: { environment: 'cloud' } });
  expect(await biller.post(`${task.path}/lease`, { environment: 'cloud' })).toMatchObject({ http: 200 });
  expect.soft(await figuresOf(world)).toMatchObject({ lease_expiries_total: 0 });

  await world.advance(10 * MINUTE);
  expect.soft(await figuresOf(world)).toMatchObject({ lease_expiries_total: 1 });
  expect(await biller.post(`${task.path}/lease`, { environment: 'cloud' })).toMatchObject({ http: 200 });
});

test('a chat outage shows as jobs that are being retried', async () => {
  const world = await startWorld();
  world.chat.outage();
  await world.biller.submit();
  await expect.poll(() => figuresOf(world)).toMatchObject({ 'jobs_retrying{kind="draw"}': 1 });
});

test('retries and duplicate triggers are counted from the ledger, and a stalled outbox shows as lag', async () => {
  const world = await startWorld();
  await world.sql(`insert into events (at, type, actor, agent)
    select 1, type, '(signoff)', 'biller' from unnest(array['call.retried', 'trigger.duplicate', 'trigger.duplicate']) as type`);
  await world.sql(
    `create or replace function lease_jobs(process text, portions text) returns text language sql return null`,
  );
  await world.sql(
    `insert into jobs (kind, subject, agent, priority, run_at, waiting_since)
     values ('recheck', 'biller', 'biller', 3, signoff_now() - 600000, 0)`,
  );
  expect(await figuresOf(world)).toMatchObject({
    call_retries_total: 1,
    duplicate_triggers_total: 2,
    'jobs{kind="recheck"}': 1,
    job_lag_seconds: expect.closeTo(630, -2),
  });
});

import { describe, expect, test } from 'vitest';
import { until } from '../support/world.ts';
import { DAY, daily, HOUR, MINUTE, startAt } from './support.ts';

const nine = (day) => `2035-01-0${day}T09:00:00.000Z`;

test('a slot gives one task, which wakes the waiting agent', async () => {
  const morning = daily({ cron: '0 10 * * 1-5', timezone: 'Europe/Berlin', forbidden_tools: 'refunds.*' });
  const world = await startAt({ config: { schedules: { morning } } });
  expect(await world.schedule('morning')).toMatchObject({ next_run_at: nine(1), last_run: null });
  const waiting = world.biller.get('/v1/tasks?state=ready&wait=30');
  await world.jumpTo(nine(1));
  const { tasks } = await waiting;
  expect(tasks).toMatchObject([
    {
      ...{ origin: 'schedule', trigger: 'morning', slot: nine(1), owner: 'ana', channel: 'billing' },
      intent: { outcome: 'Chase overdue invoices', forbidden_tools: ['refunds.*'] },
    },
  ]);
  await world.advance(MINUTE);
  await world.restart();
  await world.advance(MINUTE);
  expect(await world.slots('morning')).toEqual([nine(1)]);
  expect(await world.schedule('morning')).toMatchObject({
    next_run_at: nine(2),
    last_run: { task: tasks[0].ref },
  });
});

test('a run’s task id cannot be foreseen, so an agent cannot take it first', async () => {
  const ids = [];
  for (const _ of [1, 2]) {
    const world = await startAt({ config: { schedules: { morning: daily() } } });
    await world.jumpTo(nine(1));
    ids.push(...(await world.runs('morning')).map(({ task_id }) => task_id));
  }
  expect(new Set(ids).size).toBe(2);
});

test.each([
  [
    '02:30 on spring-forward',
    '30 2 * * *',
    '2035-03-11',
    ['2035-03-11T07:00:00.000Z'],
    '2035-03-12T06:30:00.000Z',
  ],
  [
    '01:30 on fall-back',
    '30 1 * * *',
    '2035-11-04',
    ['2035-11-04T05:30:00.000Z'],
    '2035-11-05T06:30:00.000Z',
  ],
])('%s runs once', async (_, cron, day, slots, next) => {
  const night = daily({ cron, timezone: 'America/New_York', overlap: 'allow', missed: 'skip' });
  const world = await startAt({ at: `${day}T04:00:00Z`, config: { schedules: { night } } });
  for (let halves = 1; halves <= 12; halves++)
    await world.jumpTo(Date.parse(`${day}T04:00:01Z`) + halves * 30 * MINUTE);
  expect(await world.slots('night')).toEqual(slots);
  expect(await world.schedule('night')).toMatchObject({ next_run_at: next, last_skip: null });
});

test('after three days down, latest runs once, skip waits for its next slot, and an ended schedule stays ended', async () => {
  const schedules = {
    latest: daily({ overlap: 'allow' }),
    skip: daily({ overlap: 'allow', missed: 'skip' }),
    busy: daily({ overlap: 'allow', cron: '0 * * * * *' }),
    ended: daily({ until: '2035-01-02' }),
  };
  const world = await startAt({ config: { schedules } });
  await world.jumpTo('2035-01-04T08:00:20Z');
  expect(await world.slots('latest')).toEqual([nine(3)]);
  expect(await world.slots('busy')).toEqual(['2035-01-04T08:00:00.000Z']);
  expect([await world.slots('skip'), await world.slots('ended')]).toEqual([[], []]);
  const reason = 'Signoff was not running when it fell due';
  expect((await world.schedule('latest')).last_skip).toEqual({ at: nine(2), reason });
  expect((await world.schedule('skip')).last_skip).toEqual({ at: nine(3), reason });
  expect(await world.schedule('ended')).toMatchObject({ state: 'ended', next_run_at: null });

  await world.jumpTo(nine(4));
  expect(await world.slots('latest')).toEqual([nine(3), nine(4)]);
  expect(await world.slots('skip')).toEqual([nine(4)]);
});

test('a last day counts whole, in the schedule’s time zone', async () => {
  const late = daily({ cron: '0 23 * * *', timezone: 'America/Los_Angeles', until: '2035-01-01' });
  const world = await startAt({ config: { schedules: { late } } });
  await world.jumpTo('2035-01-02T07:00:00Z');
  expect(await world.slots('late')).toEqual(['2035-01-02T07:00:00.000Z']);
  expect(await world.schedule('late')).toMatchObject({ state: 'ended' });
});

describe('a slow run', () => {
  const schedules = Object.fromEntries(
    ['skip', 'queue', 'allow'].map((overlap) => [overlap, daily({ overlap })]),
  );

  test('is skipped past, queued behind or run beside, as its schedule says', async () => {
    const world = await startAt({ config: { schedules, agents: { biller: { lease: '9d' } } } });
    await world.jumpTo(nine(1));
    const { path, lease } = await world.lease((await world.runs('queue'))[0]);
    for (const name of ['skip', 'allow']) await world.lease((await world.runs(name))[0]);
    for (const day of [2, 3]) await world.jumpTo(nine(day));

    expect(await world.states('skip')).toEqual(['running']);
    expect((await world.schedule('skip')).last_skip).toEqual({
      at: nine(3),
      reason: 'An earlier run had yet to end',
    });
    expect(await world.states('allow')).toEqual(['running', 'ready', 'ready']);
    expect(await world.states('queue')).toEqual(['running', 'planned', 'planned']);

    await world.biller.post(`${path}/finish`, { lease });
    await until(async () => expect(await world.states('queue')).toEqual(['succeeded', 'ready', 'planned']));
    await world.finish((await world.runs('queue'))[1]);
    await until(async () => expect(await world.states('queue')).toEqual(['succeeded', 'succeeded', 'ready']));
  });

  test('has at most ten queued behind it, and a disable empties the queue', async () => {
    const world = await startAt({ config: { schedules: { queue: schedules.queue } } });
    for (let day = 0; day < 13; day++) await world.jumpTo(Date.parse(nine(1)) + day * DAY);
    expect(await world.states('queue')).toEqual(['ready', ...Array(10).fill('planned')]);
    expect((await world.control('schedule-disable', 'queue')).text).toContain(
      '10 queued runs will not start',
    );
    await world.settled();
    expect(await world.states('queue')).toEqual(['ready', ...Array(10).fill('cancelled')]);
  });

  test('is no overlap once it is being cancelled or reconciled', async () => {
    const world = await startAt({ config: { schedules: { skip: schedules.skip } } });
    await world.jumpTo(nine(1));
    const [run] = await world.runs('skip');
    const { within } = await world.lease(run);
    await world.biller.submit({ ...within, args: { invoice: 'INV-1', amount: 5 }, claim_id: 'attempt-1' });
    await world.control('cancel', run.ref);
    await world.advance(HOUR);
    await until(async () => expect(await world.states('skip')).toEqual(['reconciliation_required']));
    await world.jumpTo(nine(2));
    expect(await world.states('skip')).toEqual(['reconciliation_required', 'ready']);
  });
});

test('a paused agent’s schedule piles nothing up', async () => {
  const world = await startAt({ config: { schedules: { morning: daily({ overlap: 'allow' }) } } });
  expect((await world.control('pause', 'biller')).text).toContain('runs are skipped meanwhile');
  for (const day of [1, 2, 3]) await world.jumpTo(nine(day));
  await world.control('resume', 'biller');
  await world.advance(HOUR);
  expect(await world.runs('morning')).toEqual([]);
  expect((await world.schedule('morning')).last_skip.reason).toContain('paused biller');
  await world.jumpTo(nine(4));
  expect(await world.slots('morning')).toEqual([nine(4)]);
});

test('a schedule deleted while its run is active leaves the run, which can still be cancelled', async () => {
  const config = { schedules: { morning: daily({ overlap: 'queue' }) }, agents: { biller: { lease: '9d' } } };
  const world = await startAt({ config });
  await world.jumpTo(nine(1));
  const [run] = await world.runs('morning');
  const { within } = await world.lease(run);
  await world.jumpTo(nine(2));
  await world.reload({ schedules: { morning: undefined } });
  await world.jumpTo(nine(3));

  expect(await world.biller.submit({ ...within, tool: 'invoices.list', args: {} })).toMatchObject({
    state: 'allowed',
  });
  const receipt = await world.control('cancel', run.ref);
  expect(receipt).toMatchObject({ done: true, text: expect.not.stringContaining('goes on') });
  await until(async () => expect(await world.states('morning')).toEqual(['cancelled', 'cancelled']));
});

test('an edit of the words keeps the next run, and an edit of the times repeats no slot', async () => {
  const world = await startAt({ config: { schedules: { morning: daily({ overlap: 'allow' }) } } });
  await world.reload({ schedules: { morning: { outcome: 'Send reminders' } } });
  await world.jumpTo(nine(1));
  await world.reload({ schedules: { morning: { cron: '0 9,10 * * *' } } });
  await world.jumpTo('2035-01-01T10:00:00Z');
  expect((await world.biller.get('/v1/tasks')).tasks).toMatchObject([
    { slot: nine(1), outcome: 'Send reminders' },
    { slot: '2035-01-01T10:00:00.000Z' },
  ]);
});

test('a disable outlasts a restart, a reload and a move to another agent, and enabling makes up for nothing', async () => {
  const world = await startAt({ config: { schedules: { morning: daily() } } });
  await world.control('schedule-disable', 'morning');
  await world.restart();
  await world.jumpTo(nine(1));
  await world.reload({ schedules: { morning: { agent: 'helper' } } });
  await world.jumpTo(nine(2));
  await world.advance(HOUR);
  expect((await world.control('schedule-enable', 'morning')).text).toContain('Enabled the schedule morning');
  await world.advance(HOUR);
  expect(await world.runs('morning')).toEqual([]);
  await world.jumpTo(nine(3));
  expect(await world.slots('morning')).toEqual([nine(3)]);
});

import { describe, expect, test } from 'vitest';
import { AUDIT_KEY, REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const STEP = 100_000;
const config = { agents: { biller: { lease: '1d' } } };

/** The sentences under its times. */
const linesOf = ({ text }) =>
  text
    .split(/^\d{4}-\d\d-\d\d \d\d:\d\d(?: UTC)?$/m)
    .slice(1)
    .flatMap((minute) => minute.match(/^.+\.$/gm));

async function start(on = []) {
  const world = await startWorld({ on, config });
  const { biller, admin } = world;
  return Object.assign(world, {
    control: (command, target) => admin.post('/admin/commands', { command, target }),
    create: (task_id, fields) => biller.post('/v1/tasks', { task_id, outcome: 'Sample work', ...fields }),
    /** Queued, working and waiting for people, in steps. */
    async clocks(id) {
      const { queue_ms, active_ms, waiting_for_people_ms } = (await biller.get(`/v1/tasks/${id}`)).durations;
      return [queue_ms, active_ms, waiting_for_people_ms].map((ms) => Math.round(ms / STEP));
    },
  });
}

test('every hold that a person places counts as waiting for people, for just the tasks that it covers', async () => {
  const world = await start();
  const { biller, control, create, clocks } = world;
  const early = await create('early', { environment: 'laptop' });
  await create('elsewhere', { environment: 'cloud' });
  const holds = [
    ['pause', 'resume', 'biller'],
    ['pause', 'resume', 'all'],
    ['credential-revoke', 'restore', 'biller'],
    ['disconnect', 'reconnect', 'laptop'],
    ['pause', 'resume', 'helper'],
  ];
  for (const [stop, undo, target] of holds) {
    await control(stop, target);
    await world.advance(STEP);
    await control(undo, target);
  }
  expect(await clocks('early')).toEqual([1, 0, 4]);
  expect(await clocks('elsewhere')).toEqual([2, 0, 3]);
  const { events } = await biller.get('/v1/tasks/early/events');
  expect(events.filter(({ type }) => type === 'hold.placed').map(({ data }) => data.scope)).toEqual([
    'agent',
    'all',
    'agent',
    'environment',
  ]);

  // One is born under two holds, which end one after the other.
  await control('pause', 'all');
  await control('pause', 'biller');
  await create('late');
  for (const target of ['all', 'biller', 'biller']) {
    await world.advance(STEP);
    await control('resume', target);
  }
  expect(await clocks('late')).toEqual([1, 0, 2]);

  await control('cancel', early.ref);
  await control('pause', 'biller');
  await world.advance(STEP);
  expect(await clocks('early')).toEqual([2, 0, 6]);
  const metrics = await fetch(`${world.url}/metrics`, { headers: { authorization: `Bearer ${AUDIT_KEY}` } });
  const [, seconds] = /^signoff_task_waiting_for_people_seconds_sum (\S+)/m.exec(await metrics.text());
  expect(Math.round((seconds * 1_000) / STEP)).toBe(6);
});

test('a task that is moved leaves one environment’s hold and comes under another’s', async () => {
  const world = await start('slack');
  const { chat, control, create, clocks } = world;
  const { ref } = await create('moved', { environment: 'laptop' });
  for (const environment of ['laptop', 'desktop']) {
    await create(environment, { environment });
    await control('disconnect', environment);
  }
  const ana = chat.as('ana');
  for (const environment of ['cloud', 'desktop']) {
    await world.advance(STEP);
    const form = await ana.press(await ana.type('billing', `agent-status ${ref}`), 'Change');
    await ana.press(form, 'Save', { inputs: { environment } });
  }
  for (const environment of ['laptop', 'desktop']) {
    await control('reconnect', environment);
    await world.advance(STEP);
  }
  expect(await clocks('moved')).toEqual([2, 0, 2]);
});

describe.each(PLATFORMS)('on %s', (on) => {
  test('a timeline tells what happened in a person’s words, each thing once', async () => {
    const world = await start(on);
    const { biller, chat } = world;
    const [ana, ben, oli] = ['ana', 'ben', 'oli'].map(chat.as);
    await oli.type('support', 'pause all');
    await ben.type('billing', 'start biller Refund the customer');
    await oli.type('support', 'resume all');
    const [{ ref, task_id }] = (await biller.get('/v1/tasks?state=ready')).tasks;
    const within = { task_id, lease: (await biller.post(`/v1/tasks/${task_id}/lease`)).lease };
    const call = await biller.submit(within);
    await ana.click(await chat.card('billing', 'INV-1001'), 'Approve');
    await biller.claim(call, { wait: 10 });
    await biller.report(call);
    await biller.report(
      await biller.submit({ ...within, args: { ...REFUND, amount: 5 }, claim_id: 'attempt-1' }),
      'failed',
    );
    await ana.type('billing', `pause ${ref}`);
    await ben.type('billing', `cancel ${ref}`);
    await oli.type('support', 'pause biller');

    expect(linesOf(await ben.type('billing', `agent-status ${ref}`))).toEqual([
      'ben started it. It was held at once: oli paused all agents.',
      'oli resumed all agents.',
      'A worker took it.',
      'biller asked to run refunds.create.',
      'ana approved refunds.create.',
      'refunds.create succeeded.',
      'A rule allowed refunds.create.',
      'refunds.create failed.',
      'ana paused the task.',
      'ben asked to cancel it.',
      'Cancelled.',
    ]);
  });
});

test('a long timeline pages back to its start, with each pause in its place', async () => {
  const { biller, chat, control } = await start('slack');
  const task = await biller.startTask();
  const told = ['biller started it.', 'A worker took it.'];
  for (let round = 0; round < 9; round++) {
    await biller.submit({ ...task.within, tool: 'invoices.list', args: {} });
    for (const command of ['pause', 'resume']) await control(command, 'biller');
    told.push('A rule allowed invoices.list.', '(admin key) paused biller.', '(admin key) resumed biller.');
  }
  const ana = chat.as('ana');
  let page = await ana.type('billing', `agent-status ${task.ref}`);
  const seen = linesOf(page);
  while (page.buttons.includes('Earlier')) {
    page = await ana.press(page, 'Earlier');
    seen.unshift(...linesOf(page));
  }
  expect(seen).toEqual(told);
});

test('no event lets a guess at an environment’s name be checked', async () => {
  const digestsIn = async (world) => {
    await world.create('bound', { environment: 'laptop' });
    await world.control('disconnect', 'laptop');
    await world.control('reconnect', 'laptop');
    const rows = await world.sql(
      "select data->>'environment' as digest from events where data->>'environment' <> ''",
    );
    expect(rows).toHaveLength(3);
    return new Set(rows.map(({ digest }) => digest));
  };
  const [here, elsewhere] = [await digestsIn(await start()), await digestsIn(await start())];
  expect([here.size, elsewhere.size]).toEqual([1, 1]);
  expect(here).not.toEqual(elsewhere);
});

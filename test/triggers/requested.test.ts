import { describe, expect, test } from 'vitest';
import { PLATFORMS } from '../support/world.ts';
import { DAY, daily, startAt, tracker } from './support.ts';

const WEEKDAYS = { cron: '0 10 * * 1-5', timezone: 'Europe/Berlin', outcome: 'Look for lost parcels' };
const config = {
  agents: { biller: { allowed_tools: ['*'] } },
  rules: [{ tools: ['*'], decision: 'allow' }],
};

const ask = (world, args = {}, fields = {}) =>
  world.biller.submit({ tool: 'signoff.schedule', args: { ...WEEKDAYS, ...args }, ...fields });

/** Ana approves the newest card there. Returns the schedule. */
async function approve(world, call, place = 'billing') {
  const ana = world.chat.as('ana');
  const card = await world.chat.card(place, 'signoff.schedule');
  await ana.click(card.buttons.includes('Review') ? await ana.press(card, 'Review') : card, 'Approve');
  const done = await world.biller.read(call, 30);
  expect(done.state).toBe('completed');
  return done.result.evidence;
}

describe.each(PLATFORMS)('on %s', (on) => {
  test('an agent’s schedule starts only once a person has approved its next three runs', async () => {
    const world = await startAt({ on, config, at: '2035-01-04T08:00:00Z' });
    const call = await ask(world, {}, { call_id: 'weekdays', plan: 'Only once a year' });
    expect(call).toMatchObject({ http: 201, state: 'pending' });
    expect(await ask(world, {}, { call_id: 'weekdays' })).toMatchObject({ http: 200 });
    expect((await world.biller.get('/v1/schedules')).schedules).toEqual([]);
    const { text } = await world.chat.card('billing');
    expect(text).toMatch(/Thu,? 4 Jan 2035, 10:00\s+Fri,? 5 Jan.*\s+Mon,? 8 Jan/);
    expect(text).not.toMatch(/once a year|parcels/);

    const { name } = await approve(world, call);
    expect(name).toMatch(/^s-\w{7}$/);
    await world.restart();
    await world.jumpTo('2035-01-04T09:00:00Z');
    expect((await world.biller.get('/v1/tasks')).tasks).toMatchObject([
      { origin: 'schedule', trigger: name, outcome: WEEKDAYS.outcome, channel: 'billing' },
    ]);
    expect((await world.chat.as('ben').type('billing', `schedule-disable ${name}`)).text).toContain(
      'Disabled',
    );
  });

  test('a schedule asked for in a private task is its owner’s alone, even if the call was shared', async () => {
    const world = await startAt({ on, config });
    const { within } = await world.biller.startTask({ channel: null, owner: 'ana' });
    const call = await ask(world, {}, within);
    await world.chat.as('ana').click(await world.chat.card('@ana'), 'Share with approvers');
    await world.chat.card('@ben');
    const { name } = await approve(world, call, '@ana');
    await world.jumpTo('2035-01-01T09:00:00Z');
    expect((await world.biller.get('/v1/tasks')).tasks.at(-1)).toMatchObject({
      trigger: name,
      label: 'private',
    });
    const typed = async (person, place, words) => (await world.chat.as(person).type(place, words)).text;
    const seen = [await typed('ana', 'billing', `schedule-disable ${name}`)];
    for (const words of ['agent-status', `agent-status ${name}`, 'schedule-disable'])
      seen.push(await typed('ana', 'billing', words), await typed('ben', '@ben', words));
    expect(seen.join()).not.toMatch(new RegExp(`${name}|parcels`));
    expect(await typed('ana', '@ana', `agent-status ${name}`)).toContain('parcels');
    expect(await typed('ana', '@ana', `schedule-disable ${name}`)).toContain('Disabled');
  });
});

test('a schedule that could never run is refused before anyone is asked', async () => {
  const world = await startAt({ config });
  for (const [args, detail] of [
    [{ cron: '61 * * * *' }, 'Invalid value for minute'],
    [{ cron: '0 12 * * ? *' }, 'cron(0 12 * * ? *)'],
    [{ timezone: 'Berlin' }, 'Europe/Berlin'],
    [{ until: '2034-12-31' }, 'before its first run'],
    [{ until: 'Friday' }, 'write a date'],
  ])
    expect(await ask(world, args)).toMatchObject({ http: 400, detail: expect.stringContaining(detail) });
  expect(await ask(world, { agent: 'helper' })).toMatchObject({ state: 'denied' });
  expect(await world.agent('helper').submit({ tool: 'signoff.schedule', args: WEEKDAYS })).toMatchObject({
    state: 'denied',
  });
});

test('a schedule may do no more than the task that asked for it, or than the config allows now', async () => {
  const allowed_tools = ['signoff.schedule', 'invoices.list'];
  const world = await startAt({
    on: 'slack',
    config: { ...config, ...tracker({ allowed_tools }, { forbidden_tools: 'notes.*' }) },
  });
  await world.send({ id: 'T-1', version: 1 });
  const { within } = await world.lease((await world.runs('triage'))[0]);
  const { name } = await approve(world, await ask(world, { overlap: 'allow' }, within));
  await world.jumpTo('2035-01-01T09:00:00Z');
  expect(await world.lease((await world.runs(name))[0])).toMatchObject({
    label: 'approvers',
    intent: { allowed_tools, forbidden_tools: ['notes.*'] },
  });

  await world.reload({ agents: { biller: { allowed_tools: ['invoices.*'] } } });
  await world.advance(DAY);
  expect(await world.runs(name)).toHaveLength(1);
  expect((await world.schedule(name)).last_skip.reason).toContain('no longer lets');
});

test('an agent deletes its own schedule and no other, and the run under way goes on', async () => {
  const world = await startAt({ on: 'slack', config: { ...config, schedules: { morning: daily() } } });
  const { name } = await approve(world, await ask(world, { overlap: 'allow' }));
  await world.jumpTo('2035-01-01T09:00:00Z');
  const helper = world.agent('helper');
  expect((await helper.get('/v1/schedules')).schedules).toEqual([]);
  expect(await helper.delete(`/v1/schedules/${name}`)).toMatchObject({ http: 404 });
  expect(await world.biller.delete('/v1/schedules/morning')).toMatchObject({ http: 403 });
  expect(await world.biller.delete(`/v1/schedules/${name}`)).toMatchObject({ http: 200, state: 'ended' });

  await world.advance(DAY);
  expect(await world.states(name)).toEqual(['ready']);
  await world.control('cancel', (await world.runs(name))[0].ref);
  expect(await world.states(name)).toEqual(['cancelled']);
});

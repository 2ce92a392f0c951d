import { expect, test } from 'vitest';
import { PLATFORMS } from '../support/world.ts';
import { MINUTE, SECRET, startAt, tracker } from './support.ts';

const ticket = (version, more = {}) => ({
  id: 'T-1',
  version,
  title: `Printer on fire, take ${version}`,
  ...more,
});
const openTasks = async (world) => (await world.biller.get('/v1/tasks')).tasks;

test('the same event five times at once gives one task', async () => {
  const world = await startAt({ config: tracker() });
  const other = world.database.kind === 'postgres' ? await world.addReplica() : world;
  const answers = await Promise.all(
    [world, other, world, other, world].map((via) => world.send(ticket(1), { via })),
  );
  expect(answers.map(({ outcome }) => outcome).sort()).toEqual([...Array(4).fill('duplicate'), 'started']);
  await world.restart();
  expect(await world.send(ticket(1))).toMatchObject({ http: 200, outcome: 'duplicate' });
  expect(await openTasks(world)).toMatchObject([
    { origin: 'event', trigger: 'triage', slot: 'T-1@1', label: 'approvers', intent: { input: ticket(1) } },
  ]);
  expect(await world.sql(`select 1 from events where type = 'trigger.duplicate'`)).toHaveLength(5);
});

test('an edit updates its task and voids its approvals, and an older version arriving late changes nothing', async () => {
  const world = await startAt({ config: tracker({}, { when: '!has(event.closed)' }) });
  await world.send(ticket(2));
  const [run] = await world.runs('triage');
  const call = await world.biller.submit((await world.lease(run)).within);
  expect((await world.send(ticket('10'))).outcome).toBe('updated');
  expect(await world.biller.read(call)).toMatchObject({ state: 'superseded' });
  expect((await world.send(ticket(12, { closed: true }))).outcome).toBe('filtered');

  const before = await openTasks(world);
  expect(before).toMatchObject([{ intent: { version: 2, input: ticket('10') } }]);
  for (const version of [1, 9, 11]) expect((await world.send(ticket(version))).outcome).toBe('outdated');
  expect(await openTasks(world)).toEqual(before);

  await world.control('cancel', run.ref);
  expect((await world.send(ticket(13))).outcome).toBe('skipped');
  expect(await world.states('triage')).toEqual(['cancelled']);
});

test('a version that overtakes the first and starts nothing still makes the first out of date', async () => {
  const world = await startAt({ config: tracker({}, { when: '!has(event.closed)' }) });
  const outcomes = [];
  for (const event of [ticket(2, { closed: true }), ticket(1), ticket(2, { closed: true }), ticket(3)])
    outcomes.push((await world.send(event)).outcome);
  expect(outcomes).toEqual(['filtered', 'outdated', 'filtered', 'started']);
  expect(await openTasks(world)).toMatchObject([{ slot: 'T-1@3' }]);
});

test('with edited: start, each newer version starts a task, and times are compared as times', async () => {
  const world = await startAt({ config: tracker({}, { edited: 'start' }) });
  const outcomes = [];
  for (const time of ['09:00:00Z', '10:30:00+02:00', '09:30:00Z'])
    outcomes.push((await world.send(ticket(`2035-01-01T${time}`))).outcome);
  expect(outcomes).toEqual(['started', 'outdated', 'started']);
  expect(await world.runs('triage')).toHaveLength(2);
});

test('a source starts nothing by itself, and each trigger takes what its filter wants', async () => {
  const { event_sources, triggers } = tracker(
    { id: undefined, version: undefined },
    { when: 'event.level > 2' },
  );
  const world = await startAt({ config: { event_sources } });
  expect(await world.send({ level: 3 })).toMatchObject({ http: 200, triggers: [] });
  expect(await openTasks(world)).toEqual([]);

  await world.reload({
    triggers: { ...triggers, log: { source: 'tracker', agent: 'helper', outcome: 'Note it' } },
  });
  const outcomesOf = async (...delivery) =>
    (await world.send(...delivery)).triggers.map(({ outcome }) => outcome);
  expect(await outcomesOf({ level: 1 })).toEqual(['filtered', 'started']);
  expect(await outcomesOf({ level: 3 }, { id: 'msg-1' })).toEqual(['started', 'started']);
  expect(await outcomesOf({ level: 3 }, { id: 'msg-1' })).toEqual(['duplicate', 'duplicate']);
  expect(await outcomesOf({})).toEqual(['skipped', 'started']);
  expect((await world.control('agent-status', 'triage')).text).toContain('filter could not be evaluated');

  await world.control('schedule-disable', 'triage');
  expect(await outcomesOf({ level: 3 })).toEqual(['skipped', 'started']);
  await world.control('schedule-enable', 'triage');
  expect(await outcomesOf({ level: 3 })).toEqual(['started', 'started']);
});

test('a public event reaches only the tools that both its source and its agent have', async () => {
  const config = tracker(
    { label: 'public', allowed_tools: ['invoices.list', 'refunds.create'] },
    { agent: 'helper' },
  );
  const world = await startAt({ config });
  await world.send(ticket(1));
  const [{ task_id }] = await world.runs('triage');
  const helper = world.agent('helper');
  const { lease } = await helper.post(`/v1/tasks/${task_id}/lease`);
  const decide = async (fields) => (await helper.submit({ task_id, lease, ...fields })).decision;

  expect(await decide({ tool: 'invoices.list', args: {} })).toMatchObject({ decision: 'allow' });
  expect(await decide({ tool: 'notes.write', args: {} })).toMatchObject({
    decision: 'deny',
    reason: 'what started the task may not use this tool',
  });
  expect(await decide({ tool: 'refunds.create' })).toMatchObject({ decision: 'deny' });
  const widening = await helper.post(`/v1/tasks/${task_id}/intent`, { lease, allowed_tools: ['*'] });
  expect(widening.http).toBe(400);
});

test.each(PLATFORMS)('on %s, work on an event is as closely held as its source says', async (on) => {
  const world = await startAt({ on, config: tracker() });
  await world.send(ticket(1, { id: 'T-confidential' }));
  const { within } = await world.lease((await world.runs('triage'))[0]);
  await world.biller.submit({ ...within, tool: 'notes.write', args: { text: 'Printer on fire' } });
  const card = await world.chat.card('billing', 'notes.write');
  const status = await world.chat.as('ana').type('billing', 'agent-status');
  expect(status.text).toContain('triage');
  expect(card.text + status.text).not.toMatch(/Printer|confidential/);
  expect((await world.chat.as('ana').press(card, 'Review')).text).toContain('Printer on fire');
});

test('a delivery that is unsigned, stale, oversized or inexact is refused, and starts nothing', async () => {
  const world = await startAt({ config: tracker({}, { when: '!has(event.ping)' }) });
  const refusals = [
    [401, 'unauthorized', ticket(1), { secret: `whsec_${btoa('another sample secret')}` }],
    [401, 'unauthorized', ticket(1), { source: 'constructor' }],
    [401, 'unauthorized', ticket(1), { signedAt: new Date(Date.now() - 10 * MINUTE) }],
    [413, 'too_large', ticket(1, { text: 'x'.repeat(1024 * 1024) })],
    [400, 'too_deep', '['.repeat(65) + ']'.repeat(65)],
    [400, 'invalid_json', '{"id": "T-1", "id": "T-2", "version": 1}'],
    [400, 'invalid_json', '{"id": 1, "id": 2, "version": 1}'],
    [400, 'invalid_json', ''],
    [400, 'invalid_request', { version: 1 }],
    [400, 'invalid_request', ticket('v2')],
  ];
  for (const [http, code, ...delivery] of refusals)
    expect(await world.send(...delivery)).toMatchObject({ http, code });
  expect(await world.biller.post('/v1/events/tracker', ticket(1))).toMatchObject({ http: 401 });
  expect(await world.send({ ping: true })).toMatchObject({ http: 200, outcome: 'filtered' });
  expect(await world.runs('triage')).toEqual([]);
  expect((await world.biller.get('/openapi.json')).paths).toHaveProperty(['/v1/events/{source}', 'post']);
});

test('a secret in an event is not stored, and the ledger holds nothing that its sender wrote', async () => {
  const world = await startAt({ config: tracker() });
  const key = SECRET.slice('whsec_'.length);
  await world.send({ id: `T-sender-${SECRET}`, version: 1, title: `The key is ${key}` });
  expect(await openTasks(world)).toMatchObject([{ intent: { input: { title: 'The key is [secret]' } } }]);
  const stored = async (table) => JSON.stringify(await world.sql(`select * from ${table}`));
  expect(await stored('tasks')).not.toContain(key);
  for (const table of ['events', 'sightings', 'triggers'])
    expect(await stored(table)).not.toContain('T-sender');
});

test('a signing secret that is not base64 is a config error', async () => {
  const started = startAt({ config: tracker(), env: { TRACKER_SECRET: 'not the right kind of secret!' } });
  await expect(started).rejects.toThrow('event_sources.tracker.secret: TRACKER_SECRET must be whsec_');
});

test('an event keeps the digits of numbers that a double cannot hold', async () => {
  const world = await startAt({ config: tracker({}, { when: 'event.id == 4611686018427387905' }) });
  await world.send('{"id": 4611686018427387905, "version": 1, "rate": 0.12345678901234567891}');
  const { intent } = await world.lease((await world.runs('triage'))[0]);
  expect(intent.input).toEqual({ id: '4611686018427387905', version: 1, rate: '0.12345678901234567891' });
});

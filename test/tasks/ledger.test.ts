import { describe, expect, test } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const LEASE = 61_000;
const SMALL = { ...REFUND, amount: 5 };
const stateOf = async (agent, task) => (await agent.get(task.path)).state;

test('a task goes from ready to succeeded, and its events give the four durations', async () => {
  const world = await startWorld({ config: { agents: { biller: { lease: '1h' } } } });
  const { biller, chat } = world;
  const request = { task_id: 't1', outcome: 'Refund the customer' };
  const created = await biller.post('/v1/tasks', request);
  expect(created).toMatchObject({
    http: 201,
    state: 'ready',
    channel: 'billing',
    owner: 'ana',
    ref: expect.stringMatching(/^t-\w{7}$/),
  });
  expect(await biller.post('/v1/tasks', request)).toMatchObject({ http: 200, ref: created.ref });
  expect(await biller.post('/v1/tasks', { ...request, outcome: 'Else' })).toMatchObject({
    http: 409,
    code: 'task_id_reused',
  });
  expect(await biller.post('/v1/tasks', { task_id: 't2', outcome: 'x', channel: 'support' })).toMatchObject({
    http: 403,
  });
  expect((await world.agent('helper').get('/v1/tasks/t1')).http).toBe(404);

  await world.advance(100_000);
  const { lease } = await biller.post('/v1/tasks/t1/lease');
  expect(await biller.post('/v1/tasks/t1/lease')).toMatchObject({ http: 409, code: 'leased' });
  const task = { path: '/v1/tasks/t1' };
  await world.advance(200_000);
  const call = await biller.submit({ task_id: 't1', lease });
  expect(await stateOf(biller, task)).toBe('waiting_for_approval');
  const card = await chat.card('billing', created.ref);
  await world.advance(400_000);
  await chat.as('ana').click(card, 'Approve');
  await biller.claim(call, { wait: 10 });
  expect(await stateOf(biller, task)).toBe('waiting_for_tool');

  const finish = { lease, summary: 'Refunded' };
  expect((await biller.post('/v1/tasks/t1/finish', finish)).state).toBe('verifying');
  expect((await biller.post('/v1/tasks/t1/finish', finish)).http).toBe(200);
  await biller.report(call);
  await chat.card('billing', /Completed: task.*Refunded/s);

  const { state, status, durations } = await biller.get(task.path);
  expect({ state, status }).toEqual({ state: 'succeeded', status: 'Completed' });
  const hundreds = Object.values(durations).map((ms) => ms && Math.floor(ms / 100_000));
  expect(hundreds).toEqual([1, 2, 4, null]);
  expect((await biller.get('/v1/tasks/t1/events')).events[0]).toMatchObject({
    type: 'task.ready',
    actor: 'biller',
  });
});

test('forbidden tools and allowed sources are enforced on each call', async () => {
  const { biller } = await startWorld({ on: [] });
  const list = { tool: 'invoices.list', args: {} };
  const strict = await biller.startTask({ forbidden_tools: ['refunds.*'], sources: ['crm'] });
  expect(await biller.submit({ ...strict.within, args: SMALL })).toMatchObject({
    state: 'denied',
    decision: { reason: 'the task forbids this tool' },
  });
  expect((await biller.submit({ ...strict.within, ...list })).state).toBe('denied');
  const open = await biller.startTask({ sources: ['invoices'] });
  expect((await biller.submit({ ...open.within, ...list })).state).toBe('allowed');
  expect(await biller.submit({ task_id: open.task_id })).toMatchObject({ http: 409, code: 'stale_lease' });
  expect((await biller.submit({ task_id: 'missing', lease: 'x' })).http).toBe(404);
});

test('after a crash between a write and its result, the next worker learns of it and the old one can write nothing', async () => {
  const world = await startWorld({ on: [] });
  const { biller } = world;
  const old = await biller.startTask();
  const beat = (fields) => biller.post(`${old.path}/heartbeat`, { lease: old.lease, ...fields });
  await beat({ step: 'listed', snapshot: { page: 2 } });
  const write = await biller.submit({ ...old.within, args: SMALL, claim_id: 'attempt-1' });
  const next = { ...old.within, call_id: 'next', args: { ...SMALL, amount: 6 } };
  await biller.submit(next);
  await beat({ step: 'refunding' });
  await world.advance(LEASE);

  expect(await biller.post(`${old.path}/intent`, { lease: old.lease, forbidden_tools: ['*'] })).toMatchObject(
    { code: 'stale_lease' },
  );
  const taken = await biller.post(`${old.path}/lease`);
  expect(taken).toMatchObject({
    attempt: 2,
    last_verified_step: { step: 'listed', snapshot: { page: 2 } },
    intent: { version: 1 },
  });
  expect(taken.unsettled_calls.map(({ state }) => state)).toEqual(['unknown', 'allowed']);

  const stale = [
    beat({ step: 'overwritten' }),
    biller.submit(old.within),
    biller.submit(next),
    biller.claim('next'),
    ...['finish', 'release', 'intent'].map((verb) =>
      biller.post(`${old.path}/${verb}`, { lease: old.lease }),
    ),
  ];
  for (const answer of await Promise.all(stale))
    expect(answer).toMatchObject({ http: 409, code: 'stale_lease' });
  expect((await biller.get(old.path)).step).toBe('refunding');

  expect((await biller.submit({ ...next, lease: taken.lease })).http).toBe(200);
  expect((await biller.claim('next')).http).toBe(200);
  await biller.report('next');
  expect((await biller.post(`${old.path}/finish`, { lease: taken.lease })).state).toBe(
    'reconciliation_required',
  );
  await biller.report(write);
  await until(async () => expect(await stateOf(biller, old)).toBe('succeeded'));
});

test('a worker may release its lease while it waits, and the answer makes the task ready again', async () => {
  const { biller, chat } = await startWorld();
  const task = await biller.startTask();
  const request = { ...task.within, call_id: 'c' };
  await biller.submit(request);
  expect((await biller.post(`${task.path}/release`, { lease: task.lease })).state).toBe(
    'waiting_for_approval',
  );
  expect((await biller.get('/v1/tasks?state=ready')).tasks).toEqual([]);

  const ready = biller.get('/v1/tasks?state=ready&wait=30');
  await chat.as('ana').click(await chat.card('billing'), 'Approve');
  expect((await ready).tasks).toMatchObject([{ ref: task.ref }]);
  const { lease } = await biller.post(`${task.path}/lease`);
  expect((await biller.submit({ ...request, lease, claim_id: 'attempt-1' })).state).toBe('running');
});

test('the notification policy says what the conversation hears', async () => {
  const world = await startWorld();
  const { biller, chat } = world;
  const heard = {};
  for (const notify of ['all', 'outcome', 'problems', 'none']) {
    for (const outcome of ['succeeded', 'failed']) {
      const task = await biller.startTask({ notify });
      if (notify === 'all') await chat.card('billing', `Working: task ${task.ref}`);
      await biller.post(`${task.path}/finish`, { lease: task.lease, outcome });
      heard[`${notify} ${outcome}`] = task.ref;
    }
  }
  await world.settled();
  const told = Object.keys(heard).filter((key) =>
    chat.cards('billing').some(({ text }) => text.includes(heard[key])),
  );
  expect(told).toEqual([
    'all succeeded',
    'all failed',
    'outcome succeeded',
    'outcome failed',
    'problems failed',
  ]);
});

test('a task’s card follows it into and out of a wait for approval', async () => {
  const { biller, chat } = await startWorld();
  const task = await biller.startTask({ notify: 'all' });
  await chat.card('billing', 'Working: task');
  const call = await biller.submit(task.within);
  await chat.card('billing', 'Waiting: task');
  await biller.withdraw(call);
  await chat.card('billing', 'Working: task');
});

test('a task whose definition of done needs a verified call is not done without one', async () => {
  const { biller } = await startWorld({ on: [] });
  const task = await biller.startTask({ done_when: { verified: ['refunds.*'] } });
  await biller.report(await biller.submit({ ...task.within, args: SMALL, claim_id: 'attempt-1' }));
  expect(await biller.post(`${task.path}/finish`, { lease: task.lease })).toMatchObject({
    state: 'failed',
    status: 'Failed',
  });
});

describe.each(PLATFORMS)('on %s', (on) => {
  test('a new intent version voids an open card, and only a person widens an intent', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const task = await biller.startTask({ forbidden_tools: ['notes.*'] });
    const call = await biller.submit(task.within);
    const card = await chat.card('billing');
    const approve = chat.actionOf(card, 'Approve');
    const revise = (fields) => biller.post(`${task.path}/intent`, { lease: task.lease, ...fields });
    for (const wider of [{ forbidden_tools: [] }, { outcome: 'Anything' }])
      expect(await revise(wider)).toMatchObject({ code: 'intent_widened' });
    expect((await revise({ forbidden_tools: ['notes.*', 'invoices.delete'] })).intent.version).toBe(2);
    expect((await chat.as('ana').forge(card, approve)).text).toContain('intent changed');
    expect(await biller.claim(call)).toMatchObject({ http: 409, code: 'superseded' });

    const timeline = await chat.as('ana').type('billing', `agent-status ${task.ref}`);
    const form = await chat.as('ana').press(timeline, 'Change');
    await chat.as('ana').press(form, 'Save', { inputs: { forbidden_tools: '', outcome: 'Write it down' } });
    expect((await biller.get(task.path)).intent).toEqual({ version: 3, outcome: 'Write it down' });
    expect(await world.sql('select version from intents order by 1')).toEqual([
      { version: 1 },
      { version: 2 },
    ]);
  });

  test('attempts are bounded, and then a person is asked', async () => {
    const world = await startWorld({ on, config: { agents: { biller: { max_attempts: 2 } } } });
    const { biller, chat } = world;
    const task = await biller.startTask({ notify: 'none' });
    await world.advance(LEASE);
    await biller.post(`${task.path}/lease`);
    await world.advance(LEASE);
    expect(await biller.post(`${task.path}/lease`)).toMatchObject({ http: 409, code: 'planned' });
    const card = await chat.card('billing', 'lost its worker 2 times');
    expect((await chat.as('cy').press(card, 'Try again')).text).toContain('Only its owner');
    await chat.as('ben').press(card, 'Try again');
    expect(await biller.post(`${task.path}/lease`)).toMatchObject({ http: 200, attempt: 3 });
  });

  test('an alert follows a pause and its end, as the task’s own card would', async () => {
    const world = await startWorld({ on, config: { agents: { biller: { max_attempts: 1 } } } });
    const { biller, chat } = world;
    const { ref } = await biller.startTask({ notify: 'none' });
    await world.advance(LEASE);
    await chat.as('ben').press(await chat.card('billing', 'lost its worker'), 'Try again');
    await chat.card('billing', `Waiting: task ${ref}`);
    await world.settled();
    for (const [command, status] of [
      ['pause', 'Blocked'],
      ['resume', 'Waiting'],
    ]) {
      await world.admin.post('/admin/commands', { command, target: 'biller' });
      await chat.card('billing', `${status}: task ${ref}`);
    }
  });

  test('a definition of done in words is checked by a person, with evidence', async () => {
    const { biller, chat } = await startWorld({ on });
    const task = await biller.startTask({ done_when: 'No invoice is overdue' });
    expect((await biller.post(`${task.path}/finish`, { lease: task.lease })).state).toBe('verifying');
    const ben = chat.as('ben');
    const form = await ben.press(await chat.card('billing', 'No invoice is overdue'), 'Check it');
    const again = await ben.press(form, 'Record', { inputs: { finding: 'yes' } });
    expect(again.text).toContain('say how you know');
    await ben.press(again, 'Record', { inputs: { evidence: 'The aged report is empty' } });
    expect(await biller.get(task.path)).toMatchObject({
      status: 'Verified',
      durations: { to_verified_ms: expect.any(Number) },
    });
    await chat.card('billing', 'Verified: task');
  });

  test('`start` gives the agent a task that policy can tell from one of its own', async () => {
    const rules = [{ tools: ['refunds.create'], when: 'task.origin == "chat"', decision: 'allow' }];
    const { biller, chat } = await startWorld({ on, config: { rules } });
    expect((await chat.as('cy').type('billing', 'start biller Refund me')).text).toContain(
      'Only the owner and approvers',
    );
    expect((await chat.as('ben').type('random', 'start biller Refund')).text).toContain(
      'does not work in this conversation',
    );

    const ready = biller.get('/v1/tasks?state=ready&wait=30');
    const receipt = await chat.as('ben').type('billing', 'START Biller, refund “INV-7” <now> & tell me');
    const [task] = (await ready).tasks;
    expect(task).toMatchObject({
      origin: 'chat',
      owner: 'ben',
      channel: 'billing',
      outcome: 'refund “INV-7” <now> & tell me',
    });
    expect(receipt.text).toContain(task.ref);
    const { lease } = await biller.post(`/v1/tasks/${task.task_id}/lease`);
    expect((await biller.submit({ task_id: task.task_id, lease })).state).toBe('allowed');
    expect((await biller.submit((await biller.startTask()).within)).state).toBe('pending');
  });
});

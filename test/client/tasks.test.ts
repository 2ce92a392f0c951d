import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import { answer, clientOf, statesIn } from './support.ts';

async function setUp({ lease = '60s', client } = {}) {
  const world = await startWorld({ config: { agents: { biller: { lease } } } });
  const signoff = clientOf(world, client);
  const task = await signoff.createTask({ task_id: 'chase/1', outcome: 'Chase overdue invoices' });
  return { world, signoff, task, type: (words) => world.chat.as('ana').type('billing', words) };
}

const stopped = async ({ signal }) => {
  if (!signal.aborted) await once(signal, 'abort');
  return signal.reason.why;
};

test('work that a person starts reaches the agent, which finishes it', async () => {
  const world = await startWorld();
  const signoff = clientOf(world);
  const enough = new AbortController();
  const ready = signoff.readyTasks({ signal: enough.signal });
  const next = ready.next();
  await world.chat.as('ana').type('billing', 'start biller Refund the double charge');

  const { value } = await next;
  const ended = signoff.work(value, async (task) => {
    expect(await signoff.work(value, async () => {})).toBeUndefined();
    const outputs = await task.guard('refunds.create', ({ amount }) => amount)(REFUND);
    return { summary: task.record.intent.outcome, outputs };
  });
  await answer(world, 'Approve');
  expect(await ended).toMatchObject({
    state: 'succeeded',
    summary: 'Refund the double charge',
    outputs: 120,
  });

  const last = ready.next();
  enough.abort();
  expect(await last).toMatchObject({ done: true });
});

test('heartbeats hold the lease past its length', async () => {
  let beats = 0;
  const through = (send, url) => send().finally(() => (beats += url.includes('heartbeat') ? 1 : 0));
  const { signoff, task } = await setUp({ lease: '3s', client: { through } });
  const ended = await signoff.work(task, async () => {
    await expect.poll(() => beats).toBeGreaterThan(5);
  });
  expect(ended).toMatchObject({ state: 'succeeded', attempt: 1 });
});

test('a pause hands the task back, and the next worker goes on with its step and its open call', async () => {
  const { world, signoff, task, type } = await setUp();
  const tool = vi.fn();
  const refund = (worker) => worker.run({ call_id: 'refund-1', tool: 'refunds.create', args: REFUND }, tool);
  let first;
  const paused = signoff.work(task, async (worker) => {
    first = worker;
    await worker.step('listed', { page: 2 });
    await refund(worker);
  });
  await world.chat.card('billing', 'may answer');
  await type(`pause ${task.ref}`);
  expect(await paused).toMatchObject({ state: 'paused' });
  expect(await stopped(first)).toBe('pause');

  await answer(world, 'Approve');
  await type(`resume ${task.ref}`);
  const ended = await signoff.work(task, async (worker) => {
    expect(worker.record.last_verified_step).toEqual({ step: 'listed', snapshot: { page: 2 } });
    await refund(worker);
  });
  expect(ended).toMatchObject({ state: 'succeeded' });
  expect(tool).toHaveBeenCalledOnce();
});

test('a cancel fires the signal, and a call in flight is still reported', async () => {
  const { world, signoff, task, type } = await setUp();
  await signoff.work(task, async (worker) => {
    await worker.run({ tool: 'refunds.create', args: { ...REFUND, amount: 5 } }, async () => {
      await type(`cancel ${task.ref}`);
      expect(await stopped(worker)).toBe('cancel');
    });
  });
  expect(await statesIn(world)).toEqual(['completed']);
  await expect.poll(async () => (await signoff.readTask(task.task_id)).state).toBe('cancelled');
});

test('a new intent fires the signal, and the task is ready again', async () => {
  const { world, signoff, task } = await setUp();
  let why;
  const ended = await signoff.work(task, async (worker) => {
    const { lease } = worker.record;
    await world.biller.post('/v1/tasks/chase%2F1/intent', { lease, forbidden_tools: ['refunds.*'] });
    why = await stopped(worker);
  });
  expect([why, ended.state]).toEqual(['revised', 'ready']);
});

test('a worker that cannot reach Signoff is stopped when its lease would end', async () => {
  let cut = false;
  const through = (send) => (cut ? Promise.reject(new Error('No route')) : send());
  const { signoff, task } = await setUp({ lease: '1s', client: { through } });
  let why;
  const ended = await signoff.work(task, async (worker) => {
    cut = true;
    why = await stopped(worker);
    cut = false;
  });
  expect(why).toBe('lease_lost');
  expect(ended.state).not.toBe('succeeded');
});

test('a worker’s error fails the task and is thrown on', async () => {
  const { signoff, task } = await setUp();
  await expect(signoff.work(task, () => Promise.reject(new Error('A bug')))).rejects.toThrow('A bug');
  expect(await signoff.readTask(task.task_id)).toMatchObject({ state: 'failed' });
});

test('a task remembers, recalls and speaks', async () => {
  const { world, signoff, task } = await setUp();
  await signoff.remember({ owner: 'ana', scope: 'channel', text: 'Reminders go out on Mondays' });
  await signoff.work(task, async (worker) => {
    await worker.remember({ owner: 'ana', scope: 'channel', text: 'Invoices are due in 30 days' });
    expect((await worker.recall()).memories).toHaveLength(2);
    await worker.say('Two invoices are overdue');
  });
  await world.chat.card('billing', 'Two invoices are overdue');
});

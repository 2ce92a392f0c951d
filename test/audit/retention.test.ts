import { expect, test } from 'vitest';
import { startWorld } from '../support/world.ts';
import { checkpointIn, DAY, everything, finishedCall, verify } from './support.ts';

test('retention erases what old finished work says, keeps the chain, and lets no old id run again', async () => {
  const world = await startWorld({ config: { retention: '30d' } });
  const { biller, chat } = world;
  const taskRequest = { task_id: 'old-task', outcome: 'OLD outcome', scope: 'OLD scope' };
  const task = await biller.startTask(taskRequest);
  const { lease } = task;
  const request = { call_id: 'old', args: { invoice: 'OLD-1', amount: 5 } };
  await finishedCall(world, request, { evidence: 'OLD receipt' });
  await finishedCall(world, { ...task.within, summary: 'OLD summary', plan: 'OLD plan' });
  await biller.submit({ args: { 'OLD key': 1 } });
  await biller.submit({ args: { invoice: 'OLD-2', amount: 120, memo: 'OLD memo' } });
  const review = await chat.as('ana').press(await chat.card('billing', 'OLD-2'), 'Review');
  await chat.as('ana').press(review, 'Deny', { inputs: { note: 'OLD note' } });
  await biller.post(`${task.path}/heartbeat`, { lease, step: 'OLD step', snapshot: 'OLD snapshot' });
  await biller.post(`${task.path}/intent`, { lease, forbidden_tools: ['notes.*'] });
  await biller.post(`${task.path}/finish`, { lease, summary: 'OLD report', outputs: ['OLD output'] });
  const doubt = await biller.submit({ args: { invoice: 'DOUBT-1', amount: 5 }, claim_id: 'attempt-1' });
  await biller.report(doubt, 'unknown');
  await biller.post('/v1/tasks', { task_id: 'open', outcome: 'OPEN outcome' });
  await world.settled();
  const checkpoint = checkpointIn(await verify(world));

  await world.advance(29 * DAY);
  expect(new Set((await everything(world)).match(/OLD[ -]\w+/g)).size).toBe(14);
  await finishedCall(world, { args: { invoice: 'YOUNG-1', amount: 5 } });
  await world.advance(2 * DAY);
  const left = await everything(world);
  expect(left.match(/OLD[ -]\w+/g)).toBeNull();
  for (const kept of ['DOUBT-1', 'YOUNG-1', 'OPEN outcome']) expect(left).toContain(kept);
  expect(await verify(world, '--checkpoint', checkpoint)).toMatchObject({
    code: 0,
    text: expect.stringMatching(/Calls checked +2\n +Calls erased +4/),
  });

  expect(await biller.submit({ ...request, claim_id: 'attempt-1' })).toMatchObject({
    http: 409,
    code: 'completed',
  });
  expect(await biller.submit({ call_id: 'old', args: {} })).toMatchObject({
    http: 409,
    code: 'call_id_reused',
  });
  expect(await biller.read('old')).toMatchObject({
    state: 'completed',
    state_reason: expect.stringContaining('erased'),
  });
  expect(await biller.post('/v1/tasks', taskRequest)).toMatchObject({
    http: 200,
    state: 'succeeded',
    outcome: '(erased)',
  });

  await biller.report(doubt, 'succeeded');
  await world.advance(0);
  await world.advance(31 * DAY);
  expect(await everything(world)).not.toContain('DOUBT-1');
});

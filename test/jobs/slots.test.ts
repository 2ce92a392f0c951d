import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JOB_LIMITS, PRIORITY } from '../../src/rules/jobs.ts';
import { Slots } from '../../src/worker/slots.ts';

const { perAgent, inAll } = JOB_LIMITS.advance;
const queueOf = (agent, priority = PRIORITY.normal) => ({ kind: 'advance', priority, agent: String(agent) });

test('room is shared out within the limits, wholly, and first to the agents that have least', () => {
  const agent = fc.record({ running: fc.nat(perAgent), due: fc.nat(perAgent + 1) });
  const property = fc.property(fc.array(agent, { maxLength: 2 * inAll, size: 'max' }), (agents) => {
    const slots = new Slots();
    for (const [name, { running }] of agents.entries()) slots.count(queueOf(name), running);
    const portions = slots.allot(
      agents.flatMap(({ due }, name) => (due > 0 ? { ...queueOf(name), count: due } : [])),
    );
    const after = agents.map(({ running, due }, name) => {
      const given = portions.find((portion) => portion.agent === String(name))?.count ?? 0;
      return { given, has: running + given, left: due - given };
    });
    const total = after.reduce((sum, { has }) => sum + has, 0);
    const waiting = after.filter(({ left }) => left > 0);
    for (const { given, has, left } of after) {
      expect(left).toBeGreaterThanOrEqual(0);
      expect(has).toBeLessThanOrEqual(given > 0 && total > inAll ? 1 : perAgent);
      if (given > 0) for (const other of waiting) expect(has).toBeLessThanOrEqual(other.has + 1);
    }
    for (const { has } of waiting) expect(has === perAgent || (has > 0 && total >= inAll)).toBe(true);
    expect(slots.canCatchUp).toBe(false);
  });
  fc.assert(property, { seed: 16, numRuns: 300 });
});

test('a new job overtakes none in its own queue, and waits for none in another', () => {
  const slots = new Slots();
  slots.allot([{ ...queueOf('biller'), count: perAgent + 1 }]);
  slots.count(queueOf('biller'), -1);
  expect(slots.canCatchUp).toBe(true);
  const queues = [queueOf('biller'), queueOf('helper'), queueOf('biller', PRIORITY.takedown)];
  expect(queues.map((queue) => slots.admit(queue))).toEqual([false, true, true]);
});

test('the users of one agent do not all run at once, and leave a slot for another agent', () => {
  const slots = new Slots();
  const due = Array.from({ length: 1_000 }, (_, user) => ({ ...queueOf(`coder@${user}`), count: 1 }));
  expect(slots.allot(due)).toHaveLength(2 * inAll);
  expect([slots.canCatchUp, slots.admit(queueOf('biller'))]).toEqual([false, true]);
  slots.count(queueOf('coder@0'), -1);
  expect(slots.canCatchUp).toBe(true);
});

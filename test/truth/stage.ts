import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { REFUND } from '../support/sample.ts';
import { PLATFORMS, until } from '../support/world.ts';
import { daily, startAt, tracker } from '../triggers/support.ts';

/**
 * What these tests share: every state of a task, every hold, and ways to find out what the server really does.
 * They never compare a reply with a fixed text. They read its claim, and then try it.
 */

export const PEOPLE = ['ana', 'ben', 'oli', 'cy'];
const LIST = { tool: 'invoices.list', args: {} };
const CONTROL = /^(Pause|Resume|Cancel|Disconnect|Reconnect|Disable|Enable|Revoke|Restore|Try again)\b/;

export const SCHEDULES = { schedules: { 'morning-run': daily() }, ...tracker() };

/** One handler serves both platforms, so they share out the rows of a table. */
export const shareOf = (on, table) => Object.keys(table).filter((_, row) => PLATFORMS[row % 2] === on);

export async function startStage(on, config = {}) {
  const world = await startAt({
    on,
    env: { BANK_TOKEN: 'sample-bank-token-0123456789' },
    config: {
      agents: { biller: { lease: '30d', max_attempts: 1 } },
      credentials: { bank: { owner: 'ben', env: 'BANK_TOKEN' } },
      ...config,
    },
  });
  const { biller, chat, control } = world;
  const placeOf = (person) => (person === 'oli' ? '@oli' : 'billing');
  const changes = async () =>
    (await world.sql(`select count(*) from events where type ~ '^(hold|task)' or type = 'call.cancelled'`))[0]
      .count;

  return Object.assign(world, {
    says: (person, words) => chat.as(person).type(placeOf(person), words),

    async changedBy(action) {
      const before = await changes();
      await action();
      return (await changes()) > before;
    },

    async liftAll() {
      const undo = { pause: 'resume', revoke: 'restore', disable: 'schedule-enable' };
      for (const { kind, target } of await world.sql('select kind, target from holds'))
        await control(undo[kind] ?? 'reconnect', target);
    },

    /** Presses a button, and answers Yes if it asks first. */
    async pressAndConfirm(person, screen, label, nth = 0) {
      const answer = await chat.as(person).press(screen, label, { nth });
      const yes = answer.buttons.find((one) => one.startsWith('Yes, '));
      if (yes) await chat.as(person).press(answer, yes);
    },

    /** Presses each control on the screen as the person who asked for it. None may be refused, or change nothing. */
    async pressEach(person, screen, putBack, what) {
      const labels = screen.buttons.filter((label) => CONTROL.test(label));
      // A cancel cannot be put back, so the narrowest goes first, after all else.
      const last = (label) => Number(/^Cancel/.test(label)) + Number(/^Cancel (its work|biller)/.test(label));
      const presses = labels
        .map((label, index) => ({ label, nth: labels.slice(0, index).filter((one) => one === label).length }))
        .sort((one, other) => last(one.label) - last(other.label));
      for (const { label, nth } of presses) {
        const changed = await world.changedBy(() => world.pressAndConfirm(person, screen, label, nth));
        expect(changed, `${what}: ${person} was offered ${label} on\n${screen.text}`).toBe(true);
        await putBack(label);
      }
      return labels;
    },

    /** Whether the agent's call is taken now, in this task if one is given. */
    async takesCalls(task) {
      const leased = task && !task.lease && (await biller.post(`${task.path}/lease`));
      const lease = leased?.lease ?? task?.lease;
      const call = await biller.submit({ ...LIST, ...(task && { task_id: task.task_id, lease }) });
      if (call.http === 201) await biller.withdraw(call);
      if (leased?.lease) await biller.post(`${task.path}/release`, { lease });
      return call.http === 201;
    },

    stateOf: async ({ ref }) => (await world.sql(`select state from tasks where ref = '${ref}'`))[0].state,
  });
}

const start = ({ biller }, fields) => biller.startTask({ environment: `laptop-${randomUUID()}`, ...fields });
const write = ({ biller }, task) =>
  biller.submit({ ...task.within, args: { invoice: randomUUID(), amount: 5 }, claim_id: 'attempt-1' });
const finish = ({ biller }, { path, lease }, outcome) => biller.post(`${path}/finish`, { lease, outcome });

const after =
  (...steps) =>
  async (stage, fields) => {
    const task = await start(stage, fields);
    for (const step of steps) await step(stage, task);
    return task;
  };
const cancel = ({ control }, { ref }) => control('cancel', ref);
const doubt = async (stage, task) => stage.biller.report(await write(stage, task), 'unknown');
const release = async ({ biller }, task) => {
  await biller.post(`${task.path}/release`, { lease: task.lease });
  task.lease = undefined;
};
const loseWorker = async (stage, task) => {
  await stage.sql(`update tasks set deadline = 0 where ref = '${task.ref}'`);
  await stage.advance(0);
  await until(async () => expect(await stage.stateOf(task)).toBe('planned'));
  await stage.control('reconnect', task.environment);
  task.lease = undefined;
};

export const STATES = {
  ready: after(release),
  running: after(),
  'waiting for approval': after(({ biller }, task) => biller.submit({ ...task.within, args: REFUND })),
  'out of attempts': after(loseWorker),
  'finished with a call in flight': after(write, finish),
  'waiting to be checked': (stage) => after(finish)(stage, { done_when: 'A person has looked' }),
  'in doubt': after(doubt, finish),
  'being cancelled': after(write, cancel),
  'cancelled in doubt': after(doubt, cancel),
  cancelled: after(cancel),
  completed: after(finish),
  failed: after((stage, task) => finish(stage, task, 'failed')),
};

/** Who places each hold, and how. */
export const HOLDS = {
  'no hold': () => [],
  'its own pause': ({ ref }) => [['ben', `pause ${ref}`]],
  'a pause of its agent': () => [['ben', 'pause biller']],
  'a pause of all': () => [['oli', 'pause all']],
  'a revoked key': () => [['ben', 'credential-revoke biller']],
  'a disconnect': ({ environment }) => [['ben', `disconnect ${environment}`]],
  'three pauses': ({ ref }) => [
    ['oli', 'pause all'],
    ['ana', 'pause biller'],
    ['ben', `pause ${ref}`],
  ],
};

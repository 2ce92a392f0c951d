import type { Call } from '../../rules/calls/call.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { type Hold, lift } from '../../rules/holds.ts';
import { admit, type Caller, type Standing } from '../../rules/standing.ts';
import { readSchedule, requestedBy } from '../../rules/triggers/request.ts';
import { planned } from '../../rules/triggers/schedule.ts';
import { definitionOf, noted, type Trigger } from '../../rules/triggers/trigger.ts';
import { StaleWrite } from '../../store/apply.ts';
import { findTask } from '../../store/tasks.ts';
import { addTrigger, disablesOf, dropTriggers, findTriggers } from '../../store/triggers.ts';
import { isoTime } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import type { ScheduleRecord } from '../../wire/triggers.ts';
import type { Core } from '../core/core.ts';
import { admitted, found } from '../core/facts.ts';
import { fenced } from '../core/turn.ts';
import { newTaskRef } from '../tasks/create.ts';

/** Stores the schedule that an approved and claimed call asks for. */
export function createSchedule(core: Core, call: Call): Promise<ScheduleRecord> {
  const { agent } = call;
  return fenced(core, [agent], async (turn) => {
    const { tx, now } = turn;
    turn.quiet();
    const standing = await turn.standing(agent);
    const { owner } = found(standing.rulebook.agent(agent), 'agent');
    const task = call.task === null ? undefined : await findTask(tx, { ref: call.task });
    const requested = requestedBy(call, task, owner, readSchedule(call.document.args, now));
    const trigger = planned({ name: newTaskRef().replace('t-', 's-'), requested }, requested, now);
    if (!(await addTrigger(tx, trigger))) throw new StaleWrite();
    turn.write(noted(trigger, 'created', SIGNOFF, now, { call: call.ref }));
    return found(recordOf(standing, trigger, undefined), 'schedule');
  });
}

/** The agent's schedules, the config's included, the next to run first. */
export async function listSchedules(core: Core, caller: Caller): Promise<ScheduleRecord[]> {
  const standing = await admitted(core, caller);
  const triggers = await findTriggers(core.store.db, { agents: [caller.agent] });
  const disables = await disablesOf(core.store.db);
  return triggers.flatMap((trigger) => recordOf(standing, trigger, disables.get(trigger.name)) ?? []);
}

/** A run that it has started goes on. */
export function deleteSchedule(core: Core, caller: Caller, name: string): Promise<ScheduleRecord> {
  const { agent } = caller;
  return fenced(core, [agent], async (turn) => {
    const { tx, now } = turn;
    turn.quiet();
    const standing = await turn.standing(agent);
    admit(standing, caller);
    const trigger = found((await findTriggers(tx, { names: [name], agents: [agent] }))[0], 'schedule');
    if (!trigger.requested)
      throw new Problem('forbidden', 'It is in the config, so only a person can remove it.');
    const disabled = (await disablesOf(tx, [name])).get(name);
    if (disabled) turn.write(lift(disabled, SIGNOFF, now));
    await dropTriggers(tx, [name]);
    turn.write(noted(trigger, 'deleted', agent, now));
    return found(recordOf(standing, { ...trigger, nextRunAt: null }, undefined), 'schedule');
  });
}

function recordOf(
  { rulebook }: Standing,
  trigger: Trigger,
  disabled: Hold | undefined,
): ScheduleRecord | undefined {
  const { terms, schedule } = definitionOf(rulebook, trigger) ?? {};
  if (!terms || !schedule) return undefined;
  const { name, requested, nextRunAt, lastRun, lastSkip } = trigger;
  const state = nextRunAt === null ? 'ended' : 'enabled';
  return {
    name,
    origin: requested ? 'agent' : 'config',
    state: disabled ? 'disabled' : state,
    ...schedule,
    ...terms,
    next_run_at: disabled || nextRunAt === null ? null : isoTime(nextRunAt),
    last_run: lastRun && { at: isoTime(lastRun.at), task: lastRun.task },
    last_skip: lastSkip && { at: isoTime(lastSkip.at), reason: lastSkip.because },
  };
}

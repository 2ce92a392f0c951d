import type { Call } from '../../rules/calls/call.ts';
import { merge, SIGNOFF } from '../../rules/changes.ts';
import { type AgentState, admit, type Caller } from '../../rules/facts.ts';
import { type Hold, lift } from '../../rules/holds.ts';
import { readSchedule, requestedBy } from '../../rules/triggers/request.ts';
import { planned } from '../../rules/triggers/schedule.ts';
import { changesOf, definitionOf, noted, type Trigger } from '../../rules/triggers/trigger.ts';
import { disablesOf, findTriggers } from '../../store/triggers.ts';
import { isoTime } from '../../wire/primitives.ts';
import { found, Problem } from '../../wire/problems.ts';
import type { ScheduleRecord } from '../../wire/triggers.ts';
import { admitted } from '../authenticate.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { newTaskRef } from '../tasks/create.ts';
import { loadTrigger } from './switch.ts';

/** Stores the schedule that an approved and claimed call asks for. */
export async function createSchedule(core: Core, call: Call): Promise<ScheduleRecord> {
  const { agent } = call;
  async function load(tx: AgentTransaction) {
    let name: string;
    do name = newTaskRef().replace('t-', 's-');
    while ((await findTriggers(tx.db, { names: [name] })).length > 0);
    return { ...(await tx.facts({ agent, taskId: call.document.task_id })), name };
  }
  const { record } = await commit(core, { agents: [agent], load }, ({ agentState, now, task, name }) => {
    const { owner } = found(agentState.rulebook.agent(agent), 'agent');
    const requested = requestedBy(call, task, owner, readSchedule(call.document.args, now));
    const trigger = planned({ name, requested }, requested, now);
    const changes = changesOf({
      trigger,
      changes: noted(trigger, 'created', SIGNOFF, now, { call: call.ref }),
    });
    return { changes, record: recordOf(agentState, trigger, undefined) };
  });
  return found(record, 'schedule');
}

/** The agent's schedules, the config's included, the next to run first. */
export async function listSchedules(core: Core, caller: Caller): Promise<ScheduleRecord[]> {
  const agentState = await admitted(core, caller);
  const triggers = await findTriggers(core.store.db, { agents: [caller.agent] });
  const disables = await disablesOf(core.store.db);
  return triggers.flatMap((trigger) => recordOf(agentState, trigger, disables.get(trigger.name)) ?? []);
}

/** A run that it has started goes on. */
export async function deleteSchedule(core: Core, caller: Caller, name: string): Promise<ScheduleRecord> {
  const { agent } = caller;
  const load = (tx: AgentTransaction) => loadTrigger(tx, agent, name);
  const { record } = await commit(
    core,
    { agents: [agent], load },
    ({ agentState, now, stored, disabled }) => {
      admit(agentState, caller);
      const trigger = found(stored?.agent === agent ? stored : undefined, 'schedule');
      if (!trigger.requested)
        throw new Problem('forbidden', 'It is in the config, so only a person can remove it.');
      return {
        changes: merge([
          disabled && lift(disabled, SIGNOFF, now),
          { deletedTriggers: [name] },
          noted(trigger, 'deleted', agent, now),
        ]),
        record: recordOf(agentState, { ...trigger, nextRunAt: null }, undefined),
      };
    },
  );
  return found(record, 'schedule');
}

function recordOf(
  { rulebook }: AgentState,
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

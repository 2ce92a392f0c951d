import { entryName, userOf } from '../../config/agent-names.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { EVERY_AGENT, type HoldKey } from '../../rules/holds.ts';
import { mayRestart, mayStop, type Owned, oversees } from '../../rules/rights.ts';
import type { Task } from '../../rules/tasks/task.ts';
import type { Scope } from '../../store/fence.ts';
import { findTask, type TaskFilter } from '../../store/tasks.ts';
import { found, Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { withPersonalAgents } from '../keys/agents.ts';

/** What a control acts on. An environment goes by the ref of a task bound to it, since its name was written. */
export interface Target {
  kind: 'all' | 'agent' | 'task' | 'environment';
  name: string;
}

export const EVERYTHING: Target = { kind: 'all', name: 'all' };

/** A target, looked up. */
export interface Reach {
  target: Target;
  fence: Scope;
  owned: Owned;
  hold: Omit<HoldKey, 'kind'>;
  tasks: TaskFilter;
  task?: Task;
}

export async function reachOf(core: Core, target: Target): Promise<Reach> {
  const { kind, name } = target;
  if (kind === 'all') {
    return {
      target,
      fence: 'all',
      owned: { agents: [] },
      hold: { scope: kind, target: name, agent: EVERY_AGENT },
      tasks: {},
    };
  }
  const task = kind === 'agent' ? undefined : found(await findTask(core.store.db, { ref: name }), 'task');
  const agent = task?.agent ?? name;
  const agents = [agent];
  const reach = {
    target,
    fence: agents,
    owned: { agents, owner: task?.owner },
    hold: { scope: kind, target: name, agent },
    task,
  };
  if (!task && core.rulebook.agent(name)?.users) {
    // Each user's agent has a fence of its own, and another may connect at any moment.
    const tasks = { agents: await withPersonalAgents(core, agents) };
    return { ...reach, fence: 'all', hold: { ...reach.hold, agent: EVERY_AGENT }, tasks };
  }
  if (!task) return { ...reach, tasks: { agents } };
  if (kind === 'task') return { ...reach, tasks: { refs: [name] } };
  const environment = found(task.environment ?? undefined, 'environment');
  return { ...reach, hold: { ...reach.hold, target: environment }, tasks: { agents, environment } };
}

export function refuseUnlessKeeper(
  rulebook: Rulebook,
  person: string,
  { target, owned }: { target?: Target; owned: Owned },
): void {
  if (mayStop(rulebook, person, owned)) return;
  const who =
    target?.kind === 'all'
      ? 'operators and admins can stop everything'
      : 'its owner, its approvers, operators and admins can stop it';
  throw new Problem('forbidden', `Only ${who}. Nothing was changed.`);
}

export function refuseUnlessRestarter(
  rulebook: Rulebook,
  person: string,
  owned: Owned,
  stoppedBy: string,
): void {
  if (mayRestart(rulebook, person, owned, stoppedBy)) return;
  const [personal] = owned.agents.filter(userOf);
  if (personal && oversees(rulebook, stoppedBy, personal))
    throw new Problem(
      'forbidden',
      `Only ${stoppedBy}, who stopped it, the owner of ${entryName(personal)} or an admin can start it again.`,
    );
  throw new Problem('forbidden', 'Only its owner, an admin or the person who stopped it can start it again.');
}

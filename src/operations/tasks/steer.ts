import { lose } from '../../rules/calls/lapse.ts';
import { maySteer } from '../../rules/rights.ts';
import { confirm, makeReady } from '../../rules/tasks/advance.ts';
import { type Revision, rebind, revise } from '../../rules/tasks/intent.ts';
import { eachCall, move, type TaskFacts } from '../../rules/tasks/transition.ts';
import { isWorkersOwn } from '../../rules/tasks/work.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets } from '../secrets.ts';
import { changeTask } from './change.ts';

/** What only a person does to a task. */
async function steer(
  core: Core,
  ref: string,
  person: string,
  who: 'owners' | 'approvers',
  rule: (facts: TaskFacts) => TaskFacts,
): Promise<void> {
  await changeTask(core, { ref }, (facts) => {
    const { rulebook } = facts.agentState;
    const { label } = facts.task;
    if (label.level === 'private' && label.person !== person)
      throw new Problem('not_found', 'There is no such task.');
    if (!maySteer(rulebook, person, facts.task, who))
      throw new Problem(
        'forbidden',
        `Only its ${who === 'owners' ? 'owner' : 'owner, an approver'} or an admin can do that.`,
      );
    return rule(facts);
  });
}

export const confirmTask = (core: Core, ref: string, person: string, done: boolean, evidence: string) =>
  steer(core, ref, person, 'approvers', (facts) => confirm(facts, person, done, evidence));

export const retryTask = (core: Core, ref: string, person: string) =>
  steer(core, ref, person, 'approvers', (facts) => {
    if (facts.task.execution.blocked !== 'attempts')
      throw new Problem('conflict', 'The task is not out of attempts.');
    return makeReady(facts, person);
  });

export function reviseTask(core: Core, ref: string, person: string, revision: Revision): Promise<void> {
  refuseSecrets(core, revision);
  return steer(core, ref, person, 'owners', (facts) => revise(facts, person, revision, facts.task.label));
}

/** The old environment's worker loses the task, at no cost in attempts. */
export function moveTask(core: Core, ref: string, person: string, environment: string): Promise<void> {
  refuseSecrets(core, environment);
  return steer(core, ref, person, 'owners', (facts) => {
    if (facts.task.environment === environment)
      throw new Problem('conflict', 'The task is already bound there.');
    const moved = rebind(facts, person, environment);
    if (moved.task.state !== 'running') return moved;
    const because = 'It moved to another environment';
    const taken = eachCall(moved, (call) => isWorkersOwn(call) && lose(call, moved, because));
    return move(taken, { actor: person, to: 'ready', execution: { lease: undefined, because } });
  });
}

import { randomInt, randomUUID } from 'node:crypto';
import { digestOf } from '../../policy/digest.ts';
import { insidersOf, isAdmin } from '../../rules/rights.ts';
import { admit, type Caller } from '../../rules/standing.ts';
import { create } from '../../rules/tasks/create.ts';
import { findTask } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import type { TaskRequest } from '../../wire/tasks.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets } from '../core/facts.ts';
import { fenced, fencedInLine } from '../core/turn.ts';

/** No letter that reads as a digit on a phone, and no vowel, so that no ref spells a word. */
const REF_LETTERS = '23456789bcdfghjkmnpqrstvwxz';

/** One that is already taken fails its insert, and the turn starts again with another. */
export const newTaskRef = (): string =>
  `t-${Array.from({ length: 7 }, () => REF_LETTERS[randomInt(REF_LETTERS.length)]).join('')}`;

/** False when the same task was already there. */
export function createTask(core: Core, caller: Caller, request: TaskRequest): Promise<boolean> {
  const { agent } = caller;
  refuseSecrets(core, request);
  return fencedInLine(core, agent, async (turn) => {
    turn.quiet();
    const standing = await turn.standing(agent);
    admit(standing, caller);
    const stored = await findTask(turn.tx, { agent, taskId: request.task_id });
    if (stored) {
      if (stored.requestDigest !== digestOf(request))
        throw new Problem('task_id_reused', 'Another task already has this task_id.');
      return false;
    }
    const { changes } = create(standing, turn.now, {
      ref: newTaskRef(),
      request,
      origin: 'agent',
      actor: agent,
    });
    turn.write(changes);
    return true;
  });
}

export interface Assignment {
  agent: string;
  person: string;
  outcome: string;
  /** The agent's channel in which it was asked for. Null makes it private to the person. */
  channel: string | null;
}

/** A person gives an agent a task. Returns its ref. */
export function startTask(core: Core, { agent, person, outcome, channel }: Assignment): Promise<string> {
  refuseSecrets(core, outcome);
  return fenced(core, [agent], async (turn) => {
    turn.quiet();
    const standing = await turn.standing(agent);
    const { rulebook } = standing;
    // Policy may trust work that a person asked for, so not everyone in a channel can ask.
    if (!insidersOf(rulebook, agent).includes(person) && !isAdmin(rulebook, person)) {
      throw new Problem(
        'forbidden',
        `Only the owner and approvers of ${agent}, and admins, can give it a task.`,
      );
    }
    const request = { task_id: `chat-${randomUUID()}`, outcome, owner: person, channel };
    const { task, changes } = create(standing, turn.now, {
      ref: newTaskRef(),
      request,
      origin: 'chat',
      actor: person,
    });
    turn.write(changes);
    return task.ref;
  });
}

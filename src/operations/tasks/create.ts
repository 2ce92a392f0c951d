import { randomInt, randomUUID } from 'node:crypto';
import { entryName, personalAgent, userOf } from '../../config/agent-names.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { shareOf } from '../../config/schema/share.ts';
import { digestOf } from '../../policy/digest.ts';
import type { Ruling } from '../../rules/changes.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import { insidersOf, isAdmin } from '../../rules/rights.ts';
import { pastShare } from '../../rules/shares.ts';
import { create } from '../../rules/tasks/create.ts';
import { findKeys } from '../../store/keys.ts';
import { countOpenTasks, findTask } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import type { TaskRequest } from '../../wire/tasks.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import { factsAbout } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets } from '../secrets.ts';

/** No letter that reads as a digit on a phone, and no vowel, so that no ref spells a word. */
const REF_LETTERS = '23456789bcdfghjkmnpqrstvwxz';

/** One that is already taken fails its insert, and the rule runs again with another. */
export const newTaskRef = (): string =>
  `t-${Array.from({ length: 7 }, () => REF_LETTERS[randomInt(REF_LETTERS.length)]).join('')}`;

/** False when the same task was already there. */
export async function createTask(core: Core, caller: Caller, request: TaskRequest): Promise<boolean> {
  const { agent } = caller;
  refuseSecrets(core, request);
  const load = async (tx: AgentTransaction) => ({
    ...(await tx.facts({ agent })),
    task: await findTask(tx.db, { agent, taskId: request.task_id }),
    openTasks: await countOpenTasks(tx.db, { agents: [agent], origin: 'agent' }),
  });
  const { changes } = await commit(
    core,
    { agents: [agent], load },
    ({ agentState, now, task, openTasks }): Ruling => {
      const share = shareOf(admit(agentState, caller), 'open_tasks');
      if (task?.requestDigest === digestOf(request)) return { changes: {} };
      if (task) throw new Problem('task_id_reused', 'Another task already has this task_id.');
      if (openTasks >= share) throw pastShare(agent, 'open_tasks', share);
      return create(agentState, now, { ref: newTaskRef(), request, origin: 'agent', actor: agent });
    },
  );
  return changes.tasks !== undefined;
}

export interface Assignment {
  agent: string;
  person: string;
  /** A guest among an agent's `users` is none. */
  isMember: boolean;
  outcome: string;
  /** The agent's channel in which it was asked for. Null makes it private to the person. Unset for their own agent. */
  channel: string | null | undefined;
}

/** A user's task goes to their own agent, unless they have not connected one and the shared agent has a key. */
export async function agentForTask(
  { rulebook, store }: Core,
  agent: string,
  person: string,
): Promise<string> {
  const { key } = rulebook.agent(agent) ?? {};
  const own = personalAgent(agent, person);
  if (rulebook.isUser(agent, person))
    return key === undefined || (await findKeys(store.db, { agent: own })).length > 0 ? own : agent;
  if (isForUsersOnly(rulebook, agent))
    throw new Problem('forbidden', `Only the users of ${agent} can give it a task.`);
  return agent;
}

/** Policy may trust work that a person asked for, so not everyone in a channel can ask. */
export function mayStart(rulebook: Rulebook, person: string, agent: string, isMember: boolean): boolean {
  if (isMember && rulebook.isUser(entryName(agent), person)) return true;
  if (isForUsersOnly(rulebook, agent)) return false;
  return insidersOf(rulebook, agent).includes(person) || isAdmin(rulebook, person);
}

/** No key could take anyone else's task. */
function isForUsersOnly(rulebook: Rulebook, agent: string): boolean {
  const { key, users } = rulebook.agent(agent) ?? {};
  return users !== undefined && key === undefined;
}

/** A person gives an agent a task. Returns its ref. */
export async function startTask(
  core: Core,
  { agent, person, isMember, outcome, channel }: Assignment,
): Promise<string> {
  refuseSecrets(core, outcome);
  const { ref } = await commit(core, factsAbout({ agent }), ({ agentState, now }) => {
    const { rulebook } = agentState;
    if (userOf(agent) && !isMember)
      throw new Problem(
        'forbidden',
        'Only a full member of the organisation can have an agent of their own.',
      );
    if (!mayStart(rulebook, person, agent, isMember)) {
      throw new Problem(
        'forbidden',
        `Only the owner${rulebook.agent(agent)?.users ? ', users' : ''} and approvers of ${agent}, and admins, can give it a task.`,
      );
    }
    const request = { task_id: `chat-${randomUUID()}`, outcome, owner: person, channel };
    const { task, changes } = create(agentState, now, {
      ref: newTaskRef(),
      request,
      origin: 'chat',
      actor: person,
    });
    return { changes, ref: task.ref };
  });
  return ref;
}

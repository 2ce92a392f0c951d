import { APPROVERS, type Label, narrowest } from '../audience/label.ts';
import { entryName, userOf } from '../config/agent-names.ts';
import type { Rulebook } from '../config/rulebook.ts';
import type { Agent } from '../config/schema/agents.ts';
import { Problem } from '../wire/problems.ts';
import { type Denial, type Grant, NOTHING_SPENT, type Usage } from './calls/allowances.ts';
import type { Call } from './calls/call.ts';
import type { Twin } from './calls/twins.ts';
import type { Changes } from './changes.ts';
import type { Cutoff } from './cutoffs.ts';
import { type Hold, refuseIfHeld } from './holds.ts';
import type { Task } from './tasks/task.ts';

/** All that bears on one agent's calls. Whatever changes any of it raises the agent's epoch. */
export interface AgentState {
  agent: string;
  epoch: number;
  rulebook: Rulebook;
  namingKey: string;
  holds: Hold[];
  /** Oldest first. */
  cutoffs: Cutoff[];
  /** It has read or stored something private. */
  tainted: boolean;
  /** One of its tasks is being cancelled. */
  cancelling: boolean;
  denials: Denial[];
  /** There are too many denials to read. A rule about a call still gets those that match it. */
  abridged: boolean;
  grants: Grant[];
  /** The digests of the keys of a person's own agent. */
  keys?: string[] | undefined;
}

/** What a rule knows when it decides. */
export interface Facts {
  agentState: AgentState;
  now: number;
  /** The call or task that the rule is about, if it exists, as the agent's cutoffs leave it. */
  call?: Call | undefined;
  task: Task | undefined;
  /** What the cutoffs did to the call, which is committed before the rule's own changes. */
  cutOff?: Changes | undefined;
  /** How many of the agent's calls are pending. */
  pending: number;
  /** About how many of them are open. */
  open: number;
  /** What other calls have spent. */
  usage: Usage;
  /** Of the unclaimed or new call that the rule is about. Cached facts have none, which `Ruling.noTwin` guards. */
  twins: Twin[];
}

/** For a call that is only imagined: nothing is paused, granted, denied or spent. */
export function factsWithoutHistory(rulebook: Rulebook, agent: string, now: number): Facts {
  const history = {
    holds: [],
    cutoffs: [],
    abridged: false,
    tainted: false,
    cancelling: false,
    denials: [],
    grants: [],
  };
  const agentState: AgentState = { agent, rulebook, namingKey: '', epoch: 0, ...history };
  return { agentState, now, task: undefined, pending: 0, open: 0, usage: NOTHING_SPENT, twins: [] };
}

/** An agent, and the digest of the key that it presented. For a personal key, `userOf(agent)` is its person. */
export interface Caller {
  agent: string;
  key: string;
}

/** Checks the caller's key too: refuses one that the config no longer holds, or a personal one that has ended. */
export function settingsOf({ rulebook, keys }: AgentState, caller: Caller): Agent {
  const settings = rulebook.agent(caller.agent);
  const isValid = keys ? keys.includes(caller.key) : rulebook.agentWithKey(caller.key) === caller.agent;
  if (settings && isValid) return settings;
  throw keys ? keyEnded(caller.agent) : new Problem('unauthorized', 'This key is no longer valid.');
}

export const keyEnded = (agent: string): Problem =>
  new Problem('unauthorized', `This key has ended. To connect again, run: signoff login ${entryName(agent)}`);

/** `settingsOf`, but refuses a revoked key too. Only a result is accepted without this. */
export function admit(agentState: AgentState, caller: Caller): Agent {
  const settings = settingsOf(agentState, caller);
  const revocations = agentState.holds.filter(({ kind }) => kind === 'revoke');
  refuseIfHeld(revocations, caller);
  if (agentState.keys && !agentState.rulebook.isUser(entryName(caller.agent), settings.owner))
    throw new Problem(
      'unavailable',
      'Signoff could not confirm that this key’s person is still in their group.',
    );
  return settings;
}

export const labelOfChannel = (channel: string | null | undefined): Label =>
  channel ? { level: 'channel', channel } : APPROVERS;

/** The label of whatever the agent writes now. An agent may carry what it knows from task to task. */
export function writingLabel(
  { rulebook, agent, tainted }: AgentState,
  task: Pick<Task, 'label'> | undefined,
): Label {
  const settings = rulebook.agent(agent);
  const label = task?.label ?? labelOfChannel(settings?.channel);
  const startsAfresh = task !== undefined && settings?.context === 'per_task';
  return tainted && !startsAfresh ? narrowest(label, APPROVERS) : label;
}

/** For an owner that an agent names. A person's own agent can name nobody else. */
export function checkOwner({ agent, rulebook }: AgentState, owner: string): void {
  const user = userOf(agent);
  if (user !== undefined && owner !== user)
    throw new Problem('forbidden', `owner must be ${user}, whose key this is.`);
  if (user === undefined && !rulebook.directory.isNamed(owner))
    throw new Problem('invalid_request', 'owner must be a person in the config.');
}

import { type Label, narrowest } from '../../audience/label.ts';
import { userOf } from '../../config/agent-names.ts';
import { digestOf } from '../../policy/digest.ts';
import { Problem } from '../../wire/problems.ts';
import type { IntentDocument, TaskRequest } from '../../wire/tasks.ts';
import type { Changes } from '../changes.ts';
import { type AgentState, checkOwner, labelOfChannel, writingLabel } from '../facts.ts';
import { draw } from '../jobs.ts';
import { surroundingsOf } from './history.ts';
import type { Session, Task } from './task.ts';
import { hasCard } from './task.ts';

export interface NewTask {
  ref: string;
  request: TaskRequest;
  origin: Task['origin'];
  /** Who asked: the agent, a person, or Signoff for a trigger. */
  actor: string;
  /** The label of what the request says, where the agent did not write it. */
  label?: Label | undefined;
  session?: { place: Session; deadline: number };
  trigger?: {
    name: string;
    slot: string;
    /** It waits for an earlier run to end. */
    queued?: boolean | undefined;
  } & Pick<IntentDocument, 'allowed_tools' | 'input'>;
}

export function create(
  agentState: AgentState,
  now: number,
  details: NewTask,
): { task: Task; changes: Changes } {
  const { agent, rulebook } = agentState;
  const { ref, request, origin, actor, trigger, session } = details;
  const settings = rulebook.agent(agent);
  if (!settings) throw new Problem('not_found', `There is no agent called ${agent}.`);

  const { task_id, owner = settings.owner, channel: wanted, environment, ...terms } = request;
  const channel = wanted === undefined ? (settings.channel ?? null) : wanted;
  if (origin === 'agent') checkOwner(agentState, owner);
  if (channel !== null && channel !== settings.channel && !settings.channels.includes(channel)) {
    throw new Problem('forbidden', `channel must be one of the channels of ${agent}, or null.`);
  }

  const home: Label = wanted === null ? { level: 'private', person: owner } : labelOfChannel(channel);
  const isAgents = origin === 'agent' || origin === 'session';
  const said = details.label ?? (isAgents ? writingLabel(agentState, { label: home }) : home);
  const label = narrowest(home, said);
  const waiting = trigger?.queued ? 'planned' : 'ready';
  const task: Task = {
    ref,
    agent,
    taskId: task_id,
    state: session ? 'running' : waiting,
    version: 1,
    origin,
    requestDigest: digestOf(request),
    owner,
    requester: origin === 'chat' ? actor : (userOf(agent) ?? null),
    channel,
    label: isAgents ? home : label,
    trigger: trigger?.name ?? null,
    slot: trigger?.slot ?? null,
    environment: environment ?? null,
    deadline: session?.deadline ?? null,
    createdEpoch: agentState.epoch,
    createdAt: now,
    changedAt: now,
    intent: { ...terms, version: 1, allowed_tools: trigger?.allowed_tools, input: trigger?.input, label },
    execution: {
      session: session?.place,
      attempt: session ? 1 : 0,
      losses: 0,
      binding: environment ? 1 : undefined,
      blocked: trigger?.queued ? 'queued' : undefined,
      followed: (origin === 'chat' && channel !== null && label.level !== 'private') || undefined,
    },
  };
  const data = {
    origin,
    trigger: trigger?.name,
    intent: digestOf(task.intent),
    ...surroundingsOf(agentState, task),
  };
  return {
    task,
    changes: {
      tasks: [task],
      personalAgents: userOf(agent) ? [agent] : [],
      tainted: label.level === 'private' ? [agent] : [],
      events: [{ at: now, type: `task.${task.state}`, actor, agent, task: ref, data }],
      jobs: hasCard(task) ? [draw('task', ref, task.agent)] : [],
    },
  };
}

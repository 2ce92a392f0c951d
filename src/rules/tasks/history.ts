import type { StoredEvent } from '../audit/seal.ts';
import type { LedgerEvent } from '../changes.ts';
import type { AgentState } from '../facts.ts';
import { covers, environmentDigest, type Hold } from '../holds.ts';
import { ENDED, type Task } from './task.ts';

/** A hold, as far as a task's history knows it. */
export type PastHold = Pick<Hold, 'kind' | 'scope' | 'target' | 'by'>;

/**
 * A hold on an agent, an environment or everything is one event, however many tasks it covers. So a task's
 * first event, and each move, records where the task is and which of those holds it finds there.
 */
export function surroundingsOf(
  { holds, namingKey }: AgentState,
  task: Pick<Task, 'ref' | 'agent' | 'environment'>,
) {
  const found = holds
    .filter((hold) => hold.scope !== 'task' && covers(hold, { agent: task.agent, task }))
    .map(({ kind, scope, by }) => ({ kind, scope, by }));
  return {
    environment:
      task.environment === null ? undefined : environmentDigest(namingKey, task.agent, task.environment),
    holds: found.length > 0 ? found : undefined,
  };
}

export const isHoldEvent = ({ type }: LedgerEvent): boolean => type.startsWith('hold.');

/** The holds that the event places, lifts or finds in force. */
export function holdsIn(event: LedgerEvent): PastHold[] {
  const { data, actor, agent } = event;
  const holds = isHoldEvent(event) ? [{ ...data, by: actor }] : (data?.holds ?? []);
  return (holds as PastHold[]).map(({ kind, scope, by }) => ({ kind, scope, by, target: agent ?? '' }));
}

export const isEnd = ({ type }: LedgerEvent): boolean => ENDED.some((state) => type === `task.${state}`);

/** A task's milestones up to its end, in order, with the events of each wider hold that bore on it. */
export function historyOf(milestones: StoredEvent[], wider: StoredEvent[]): StoredEvent[] {
  const [first] = milestones;
  if (!first) return [];
  const meanwhile = wider.filter(({ seq, agent }) => seq > first.seq && (!agent || agent === first.agent));
  const history: StoredEvent[] = [];
  let environment: unknown;
  for (const event of [...milestones, ...meanwhile].sort((one, other) => one.seq - other.seq)) {
    const { type, data } = event;
    if (event === first || type === 'task.moved') environment = data?.environment;
    if (data?.scope === 'environment' && (!environment || data.environment !== environment)) continue;
    history.push(event);
    if (isEnd(event)) break;
  }
  return history;
}

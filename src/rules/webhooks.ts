import type { Rulebook } from '../config/rulebook.ts';
import { digestOf } from '../policy/digest.ts';
import { isoTime } from '../wire/primitives.ts';
import type { Call } from './calls/call.ts';
import type { LedgerEvent } from './changes.ts';
import type { AgentState } from './facts.ts';
import { holdOn } from './holds.ts';
import type { Job } from './jobs.ts';
import type { Task } from './tasks/task.ts';

const NEWS = new Set([
  ...['allowed', 'denied', 'expired', 'cancelled', 'superseded', 'handed_off'].map(
    (decision) => `call.${decision}`,
  ),
  ...['completed', 'verified', 'failed', 'unknown'].map((outcome) => `call.${outcome}`),
  ...['ready', 'cancel_requested', 'cancelled', 'revised', 'told'].map((change) => `task.${change}`),
  'hold.placed',
  'hold.lifted',
]);

/** A decision, an outcome, a control or a ready task that the agent did not itself bring about. */
export const isNewsToAgent = ({ type, actor, agent }: LedgerEvent): boolean =>
  actor !== agent && NEWS.has(type);

/** A job for each agent with a webhook whom the event concerns. */
export function webhookJobs(rulebook: Rulebook, event: LedgerEvent): Job[] {
  return (event.agent ? [event.agent] : rulebook.agentNames())
    .filter((agent) => rulebook.agent(agent)?.webhook)
    .map((agent) => {
      const payload = { ...event, agent };
      return { kind: 'webhook', subject: digestOf(payload).slice(0, 32), agent, payload };
    });
}

/** An agent whose key is revoked hears of that, and of nothing else. */
export function mayHear({ agent, holds }: AgentState, { type, data }: LedgerEvent): boolean {
  if (holdOn(holds, { agent })?.kind !== 'revoke') return true;
  return type === 'hold.placed' && data?.kind === 'revoke' && data.scope === 'agent';
}

export interface WebhookNotice {
  type: string;
  timestamp: string;
  data: Record<string, unknown>;
}

/** Ids and names only, so it is the same at each attempt. The agent reads the rest with its key. */
export function noticeOf(event: LedgerEvent, call: Call | undefined, task: Task | undefined): WebhookNotice {
  const { type, at, agent, data } = event;
  const isNamed = data?.scope === 'credential' || data?.scope === 'trigger';
  return {
    type,
    timestamp: isoTime(at),
    data: {
      agent,
      call_id: call?.document.call_id,
      superseded_by: type === 'call.superseded' ? call?.progress.supersededBy : undefined,
      task_id: task?.taskId,
      ...(type.startsWith('hold.') && {
        kind: data?.kind,
        scope: data?.scope,
        name: isNamed ? data.target : undefined,
      }),
    },
  };
}

const RETRY_SECONDS = [2, 10, 60, 300, 1_800, 7_200, 18_000, 36_000, 86_400, 86_400];

/** How long to wait after this many earlier failures, give or take a tenth. Undefined after about three days. */
export function webhookRetryMs(failures: number, chance: number): number | undefined {
  const seconds = RETRY_SECONDS[failures];
  return seconds && seconds * (900 + 200 * chance);
}

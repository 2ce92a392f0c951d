import type { Rulebook } from '../config/rulebook.ts';
import { digestOf } from '../policy/digest.ts';
import type { LedgerEvent } from './changes.ts';
import type { Job } from './jobs.ts';

const NEWS = new Set([
  ...['allowed', 'denied', 'expired', 'cancelled', 'superseded'].map((decision) => `call.${decision}`),
  ...['completed', 'verified', 'failed', 'unknown'].map((outcome) => `call.${outcome}`),
  ...['ready', 'cancel_requested', 'revised'].map((change) => `task.${change}`),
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
      return { kind: 'webhook', subject: digestOf(payload).slice(0, 32), payload };
    });
}

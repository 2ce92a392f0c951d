import type { Rulebook } from '../config/rulebook.ts';
import { digestOf } from '../policy/digest.ts';
import type { LedgerEvent } from './changes.ts';
import type { Job } from './jobs.ts';

const TOLD = ['hold.placed', 'hold.lifted', 'task.ready', 'task.cancel_requested', 'task.revised'];
const OUTCOMES = ['call.completed', 'call.verified', 'call.failed', 'call.unknown'];

/** A job for each decision, control and ready task that an agent with a webhook did not itself bring about. */
export function webhookJobs(rulebook: Rulebook, events: LedgerEvent[]): Job[] {
  return events.flatMap((event) => {
    const { type, data, actor } = event;
    const decided =
      type.startsWith('call.') &&
      (data?.was === 'pending' ||
        OUTCOMES.includes(type) ||
        (data?.was === 'allowed' && type !== 'call.running'));
    if (actor === event.agent || !(decided || TOLD.includes(type))) return [];
    return (event.agent ? [event.agent] : rulebook.agentNames())
      .filter((agent) => rulebook.agent(agent)?.webhook)
      .map((agent): Job => {
        const payload = { ...event, agent };
        return { kind: 'webhook', subject: digestOf(payload).slice(0, 32), payload };
      });
  });
}

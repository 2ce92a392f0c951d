import { setTimeout as sleep } from 'node:timers/promises';
import type { Limits } from '../chat/delivery/budget.ts';
import { DeliveryError } from '../chat/platform.ts';

/**
 * Teams takes 60 sends in 30 seconds and 1,800 an hour in a conversation, be they posts, edits or deletions,
 * twice as many roster reads, and 50 requests a second in all. A burst and what follows it add up to each.
 */
export const TEAMS_LIMITS: Limits = (request, conversation) => {
  const [kind, times] = request === 'readers' ? ['roster', 2] : ['send', 1];
  return [
    { name: `${kind} ${conversation}`, burst: 7 * times, perMinute: 100 * times },
    { name: `hourly ${kind} ${conversation}`, burst: 300 * times, perMinute: 25 * times },
    { name: 'tenant', burst: 20, perMinute: 1_800 },
  ];
};

/** Waits out Teams' rate limit, for requests that no job will repeat. Only what was never applied is repeated. */
export async function despiteThrottling<T>(ms: number, request: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + ms;
  for (;;) {
    try {
      return await request();
    } catch (error) {
      const wait =
        error instanceof DeliveryError && error.failure === 'later' ? error.retryAfterMs : undefined;
      if (wait === undefined || performance.now() + wait > deadline) throw error;
      await sleep(Math.max(wait, 100), undefined, { ref: false });
    }
  }
}

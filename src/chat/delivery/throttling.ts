import { setTimeout as sleep } from 'node:timers/promises';
import { DeliveryError } from '../platform.ts';

/** How long a reply to a person waits for a rate limit. */
export const REPLY_PATIENCE_MS = 30_000;

/** The wait that a platform asked for when it turned a request away. */
export const askedWaitMs = (error: unknown): number | undefined =>
  error instanceof DeliveryError && error.failure === 'later' ? error.retryAfterMs : undefined;

/** Waits out a rate limit, for requests that no job will repeat. Only what was never applied is repeated. */
export async function despiteThrottling<T>(ms: number, request: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + ms;
  for (;;) {
    try {
      return await request();
    } catch (error) {
      const wait = askedWaitMs(error);
      if (wait === undefined || performance.now() + wait > deadline) throw error;
      await sleep(Math.max(wait, 100), undefined, { ref: false });
    }
  }
}

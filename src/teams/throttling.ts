import { setTimeout as sleep } from 'node:timers/promises';
import { DeliveryError } from '../chat/platform.ts';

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

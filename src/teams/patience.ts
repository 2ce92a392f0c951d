import { setTimeout as sleep } from 'node:timers/promises';
import { DeliveryError } from '../chat/platform.ts';

/** The result of `work`, or undefined once `ms` have passed. The work goes on either way. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, Math.max(0, ms), undefined);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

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

import { DeliveryError } from '../chat/platform.ts';
import { toDeliveryError } from './errors.ts';

/** The same method, which fails at once and sends nothing for as long as Slack's last `Retry-After` asked. */
export function heedingRetryAfter<Args, Answer>(method: (args: Args) => Promise<Answer>) {
  let closedUntil = 0;
  return async (args: Args): Promise<Answer> => {
    const waitMs = closedUntil - performance.now();
    if (waitMs > 0) throw new DeliveryError('later', 'ratelimited', Math.ceil(waitMs));
    return method(args).catch((error) => {
      const { retryAfterMs = 0 } = toDeliveryError(error);
      closedUntil = Math.max(closedUntil, performance.now() + retryAfterMs);
      throw error;
    });
  };
}

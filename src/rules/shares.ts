import type { Share } from '../config/schema/share.ts';
import { Problem } from '../wire/problems.ts';

const WHAT: Record<keyof Share, string> = {
  requests: 'requests in flight',
  mebibytes: 'MiB of requests and unread answers in flight',
  open_calls: 'calls that are pending, allowed, running or unknown',
  open_tasks: 'tasks that have not ended',
};

/** `sender` is an agent or an event source. */
export const pastShare = (sender: string, name: keyof Share, limit: number): Problem =>
  new Problem(
    'rate_limited',
    `${sender} has used its share of ${limit} ${WHAT[name]} (share.${name} in the config). Nothing was stored. Try again shortly.`,
  );

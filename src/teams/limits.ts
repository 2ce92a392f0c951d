import type { Limits } from '../chat/delivery/budget.ts';

/**
 * Teams takes 60 sends in 30 seconds and 1,800 an hour in a conversation, be they posts, edits or deletions,
 * twice as many roster reads, and 50 requests a second in all. A burst and what follows it add up to each.
 */
export const TEAMS_LIMITS: Limits = (request, conversation) => {
  const [kind, times] = request === 'readers' || request === 'roster' ? ['roster', 2] : ['send', 1];
  return [
    { name: `${kind} ${conversation}`, burst: 7 * times, perMinute: 100 * times },
    { name: `hourly ${kind} ${conversation}`, burst: 300 * times, perMinute: 25 * times },
    { name: 'tenant', burst: 20, perMinute: 1_800 },
  ];
};

/** Teams takes about 100 KB, counted as UTF-16. */
export const isTooLarge = (json: string): boolean => json.length > 50_000;

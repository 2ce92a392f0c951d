import type { FetchFunction } from '@slack/web-api';
import type { Budget, Limits, Request } from '../chat/delivery/budget.ts';
import type { Limit } from '../chat/delivery/token-bucket.ts';

/** Each method has a tier of its own, for the whole workspace. */
const tier = (name: string, perMinute: number): Limit => ({ name, burst: perMinute, perMinute });

export const SLACK_LIMITS: Limits = (request, conversation) =>
  request === 'post'
    ? [
        { name: `post ${conversation}`, burst: 3, perMinute: 60 },
        { name: 'post', burst: 300, perMinute: 300 },
      ]
    : [tier(request, request === 'roster' ? 100 : 50)];

/** Every judgement of a conversation's readers starts with `info`, and nothing else that it needs is as scarce. */
const LOOKUPS: Record<string, Request> = {
  'conversations.info': 'readers',
  'conversations.members': 'roster',
  'conversations.history': 'find',
};

/** Counts the scarce lookups, and makes none while Slack has asked any replica to wait. */
export const withinBudget =
  (budget: Budget, send: FetchFunction): FetchFunction =>
  async (url, init) => {
    const request = LOOKUPS[String(url).split('/').at(-1) ?? ''];
    if (!request) return send(url, init);
    const closedMs = budget.closedMs(request, '');
    if (closedMs > 0)
      return new Response('', { status: 429, headers: { 'retry-after': `${Math.ceil(closedMs / 1_000)}` } });
    const lookup = { request, conversation: '' };
    budget.use({ ...lookup, party: '', count: 1 });
    const response = await send(url, init);
    if (response.status === 429)
      budget.use({ ...lookup, retryAfterMs: 1_000 * (Number(response.headers.get('retry-after')) || 1) });
    return response;
  };

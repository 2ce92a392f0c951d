import type { FetchFunction } from '@slack/web-api';
import type { Limit } from '../chat/delivery/allowance.ts';
import type { Budget, Limits } from '../chat/delivery/budget.ts';

/** Slack's Tier 3. Each method has its own, for the whole workspace. */
const tier3 = (name: string): Limit => ({ name, burst: 50, perMinute: 50 });

export const SLACK_LIMITS: Limits = (request, conversation) =>
  request === 'post'
    ? [
        { name: `post ${conversation}`, burst: 3, perMinute: 60 },
        { name: 'post', burst: 300, perMinute: 300 },
      ]
    : [tier3(request)];

/** Every judgement of a conversation's readers starts with this, and no other that it needs is as scarce. */
const READERS_METHOD = '/conversations.info';

/** Counts the lookups of readers, and makes none while Slack has asked any replica to wait. */
export const withinBudget =
  (budget: Budget, send: FetchFunction): FetchFunction =>
  async (url, init) => {
    if (!String(url).endsWith(READERS_METHOD)) return send(url, init);
    const closedMs = budget.closedMs('readers', '');
    if (closedMs > 0)
      return new Response('', { status: 429, headers: { 'retry-after': `${Math.ceil(closedMs / 1_000)}` } });
    const lookup = { request: 'readers', conversation: '' } as const;
    budget.use({ ...lookup, party: '', count: 1 });
    const response = await send(url, init);
    if (response.status === 429)
      budget.use({ ...lookup, retryAfterMs: 1_000 * (Number(response.headers.get('retry-after')) || 1) });
    return response;
  };

const CHANNEL_BURST = 3;

/** Slack's published rates as token buckets: a minute's calls may come at once, a channel's posts may not. */
export class RateLimits {
  private readonly buckets = new Map<string, { tokens: number; at: number }>();

  constructor(private readonly now: () => number) {}

  /** Counts a call and returns 0, or returns the seconds to wait. */
  take(method: string, perMinute: number, channel: unknown): number {
    const buckets = [this.refilled(method, perMinute / 60, perMinute)];
    if (method === 'chat.postMessage') buckets.push(this.refilled(`${method} ${channel}`, 1, CHANNEL_BURST));
    const wait = Math.max(...buckets.map(({ tokens, perSecond }) => Math.ceil((1 - tokens) / perSecond)));
    if (wait > 0) return wait;
    for (const bucket of buckets) bucket.tokens--;
    return 0;
  }

  private refilled(key: string, perSecond: number, capacity: number) {
    const at = this.now();
    const before = this.buckets.get(key) ?? { tokens: capacity, at };
    const tokens = Math.min(capacity, before.tokens + ((at - before.at) / 1000) * perSecond);
    const bucket = { tokens, at, perSecond };
    this.buckets.set(key, bucket);
    return bucket;
  }
}

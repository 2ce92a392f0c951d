const CHANNEL_BURST = 3;

/** Slack's published rates as token buckets: a minute's calls may come at once, a channel's posts may not. */
export class RateLimits {
  private readonly buckets = new Map<string, { tokens: number; at: number }>();

  constructor(private readonly now: () => number) {}

  /** Counts a call and returns 0, or returns the seconds to wait. */
  take(method: string, perMinute: number, channel: unknown): number {
    const inChannel = method === 'chat.postMessage' ? this.draw(`${method} ${channel}`, 1, CHANNEL_BURST) : 0;
    return inChannel || this.draw(method, perMinute / 60, perMinute);
  }

  private draw(key: string, perSecond: number, capacity: number): number {
    const at = this.now();
    const before = this.buckets.get(key) ?? { tokens: capacity, at };
    const tokens = Math.min(capacity, before.tokens + ((at - before.at) / 1000) * perSecond);
    if (tokens < 1) return Math.ceil((1 - tokens) / perSecond);
    this.buckets.set(key, { tokens: tokens - 1, at });
    return 0;
  }
}

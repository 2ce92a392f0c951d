import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import { askedWaitMs } from './throttling.ts';
import { type Limit, type Ticket, TokenBucket } from './token-bucket.ts';

/** `roster` lists a conversation's members, and `readers` is the scarcest lookup that judging who reads it needs. */
export type Request = 'post' | 'update' | 'delete' | 'find' | 'roster' | 'readers';

/** The published limits that a request counts against. A refusal is put down to the first. */
export type Limits = (request: Request, conversation: string) => Limit[];

/** Requests that were made, or the wait that the platform asked for when it refused one. */
export type Usage = { request: Request; conversation: string } & (
  | { party: string; count: number }
  | { retryAfterMs: number }
);

/** How long the published limits are kept to after a refusal. */
const PACED_MS = 300_000;
/** For each step of priority, when the wait that the platform asked for ends. */
const GIVE_WAY_MS = 150;

/** The send must wait its turn under a rate limit. That is no failure. */
export class Throttled extends Error {
  constructor(readonly retryInMs: number) {
    super('Throttled');
  }
}

interface Account {
  bucket: TokenBucket;
  closedUntil: number;
  pacedUntil: number;
}

/**
 * A platform's rate limits, and who gets what is left of them. It always counts, but holds nothing back until
 * the platform has refused a request, since platforms often allow more than they publish.
 */
export class Budget extends EventEmitter<{ used: [Usage] }> {
  readonly #accounts = new LRUCache<string, Account>({ max: 10_000 });

  constructor(private readonly limits: Limits) {
    super();
  }

  /** Sends now, or throws `Throttled` with the time of the ticket's turn. */
  async spend<T>(request: Request, conversation: string, ticket: Ticket, send: () => Promise<T>): Promise<T> {
    const accounts = this.#accountsOf(request, conversation);
    const waitMs = waitFor(accounts, ticket);
    if (waitMs > 0) throw new Throttled(waitMs);
    for (const { bucket } of accounts) bucket.leave(ticket);
    try {
      return await this.counted(request, conversation, send, ticket.party);
    } catch (error) {
      throw askedWaitMs(error) === undefined ? error : new Throttled(waitFor(accounts, ticket));
    }
  }

  /** Sends now, for a request that no job would repeat. Those that can wait then leave room for it. */
  async counted<T>(request: Request, conversation: string, send: () => Promise<T>, party = ''): Promise<T> {
    this.use({ request, conversation, party, count: 1 });
    try {
      return await send();
    } catch (error) {
      const retryAfterMs = askedWaitMs(error);
      if (retryAfterMs !== undefined) this.use({ request, conversation, retryAfterMs });
      throw error;
    }
  }

  /** Gives up the place of a ticket that was throttled and will not come back. */
  withdraw(request: Request, conversation: string, ticket: Ticket): void {
    for (const { bucket } of this.#accountsOf(request, conversation)) bucket.leave(ticket);
  }

  /** Counts what this process did, and tells the listeners. */
  use(usage: Usage): void {
    this.count(usage);
    this.emit('used', usage);
  }

  /** Counts what any process did. */
  count(usage: Usage): void {
    const now = performance.now();
    for (const [place, account] of this.#accountsOf(usage.request, usage.conversation).entries()) {
      if ('count' in usage) account.bucket.spend(usage.party, usage.count);
      else {
        account.pacedUntil = now + usage.retryAfterMs + PACED_MS;
        if (place === 0) account.closedUntil = Math.max(account.closedUntil, now + usage.retryAfterMs);
      }
    }
  }

  /** What remains of a wait that the platform asked for. */
  closedMs(request: Request, conversation: string): number {
    const untils = this.#accountsOf(request, conversation).map(({ closedUntil }) => closedUntil);
    return Math.max(0, Math.max(...untils) - performance.now());
  }

  /** Whether the platform has refused such a request lately. */
  isPaced(request: Request, conversation: string): boolean {
    return this.#accountsOf(request, conversation).some(({ pacedUntil }) => pacedUntil > performance.now());
  }

  /** Whether work that can wait may make such a request, and still leave half a burst. */
  hasSpare(request: Request, conversation: string): boolean {
    return this.#accountsOf(request, conversation).every(
      ({ bucket, closedUntil }) => closedUntil <= performance.now() && bucket.left > bucket.limit.burst / 2,
    );
  }

  /** Whether such requests are being refused, and work that can wait should leave what there is. */
  isScarce(request: Request, conversation: string): boolean {
    return this.isPaced(request, conversation) && !this.hasSpare(request, conversation);
  }

  shareALimit(one: Request, other: Request, conversation: string): boolean {
    const accounts = this.#accountsOf(one, conversation);
    return this.#accountsOf(other, conversation).some((account) => accounts.includes(account));
  }

  #accountsOf(request: Request, conversation: string): Account[] {
    return this.limits(request, conversation).map((limit) => {
      const known = this.#accounts.get(limit.name);
      if (known) return known;
      const account = { bucket: new TokenBucket(limit), closedUntil: 0, pacedUntil: 0 };
      this.#accounts.set(limit.name, account);
      return account;
    });
  }
}

function waitFor(accounts: Account[], ticket: Ticket): number {
  const now = performance.now();
  const waits = accounts.map(({ bucket, closedUntil, pacedUntil }) => {
    if (closedUntil > now) return bucket.wait(ticket, closedUntil - now + ticket.priority * GIVE_WAY_MS);
    return pacedUntil > now && bucket.shortfall(ticket) > 0 ? bucket.wait(ticket, 1) : 0;
  });
  return Math.max(...waits);
}

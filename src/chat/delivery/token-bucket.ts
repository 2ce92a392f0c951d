import type { Priority } from '../../rules/jobs.ts';

/** One of a platform's published limits: so many requests at once, and then so many a minute. */
export interface Limit {
  /** Requests that count against the same limit have the same name. */
  name: string;
  burst: number;
  perMinute: number;
}

/** A request's place in the competition for a limit. */
export interface Ticket {
  /** It keeps this subject's place in line from one try to the next. */
  subject: string;
  /** Whom the request counts against. Parties of one priority get equal shares. */
  party: string;
  priority: Priority;
}

/** How many of the latest requests a party's share is judged by. */
const REMEMBERED = 50;
/** Of a burst, or of this many if the burst is larger, the parts that a request must leave for others. */
const MOST_DIVIDED = 50;
const LEFT_PER_PRIORITY = 0.02;
const LEFT_BY_SOLE_USER = 0.1;
/** One that has not come back this long after its time went to another replica, or is no longer needed. */
const LATE_MS = 3_000;
const LONGEST_WAIT_MS = 300_000;

/**
 * What is left of one limit, as a token bucket. The less urgent a request is, and the more its party has had
 * lately, the more it must leave in the bucket. So a busy party runs at the limit's full rate, and a press or
 * a quiet party still finds room at once.
 */
export class TokenBucket {
  #tokens: number;
  #at = performance.now();
  readonly #latest: string[] = [];
  /** For each party, its subjects in the order in which they began to wait, and when each is to come back. */
  readonly #lines = new Map<string, Map<string, number>>();

  constructor(readonly limit: Limit) {
    this.#tokens = limit.burst;
  }

  get left(): number {
    const now = performance.now();
    const { burst, perMinute } = this.limit;
    this.#tokens = Math.min(burst, this.#tokens + ((now - this.#at) * perMinute) / 60_000);
    this.#at = now;
    return this.#tokens;
  }

  spend(party: string, count: number): void {
    this.#tokens = Math.max(0, this.left - count);
    for (let more = Math.min(count, REMEMBERED); more > 0; more--)
      if (this.#latest.push(party) > REMEMBERED) this.#latest.shift();
  }

  /** How many tokens this ticket is short of. It may go if that is not above 0. */
  shortfall({ party, priority }: Ticket): number {
    const share = this.#latest.filter((one) => one === party).length / REMEMBERED;
    const part = priority * LEFT_PER_PRIORITY + share * LEFT_BY_SOLE_USER;
    return 1 + part * Math.min(this.limit.burst, MOST_DIVIDED) - this.left;
  }

  /** Puts the ticket in its party's line, and says when to come back. So a long line does not all come at once. */
  wait(ticket: Ticket, leastMs: number): number {
    const now = performance.now();
    const line = this.#lines.get(ticket.party) ?? new Map<string, number>();
    this.#lines.set(ticket.party, line);
    let ahead = 0;
    for (const [subject, due] of line) {
      if (subject === ticket.subject) break;
      if (due + LATE_MS < now) line.delete(subject);
      else ahead++;
    }
    const turnMs = ((this.shortfall(ticket) + ahead) * 60_000) / this.limit.perMinute;
    const ms = Math.max(leastMs, Math.min(turnMs, LONGEST_WAIT_MS));
    line.set(ticket.subject, now + ms);
    return ms;
  }

  leave({ party, subject }: Ticket): void {
    const line = this.#lines.get(party);
    if (line?.delete(subject) && line.size === 0) this.#lines.delete(party);
  }
}

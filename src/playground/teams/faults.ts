export type Operation =
  'login' | 'keys' | 'post' | 'update' | 'delete' | 'createConversation' | 'roster' | 'member';

export interface Fault {
  /** Every operation, unless some are named. */
  on?: Operation | Operation[];
  /** Only requests about the conversation with this id. */
  conversation?: string;
  /** How many requests it hits. Default 1; `Infinity` lasts until it is lifted. */
  times?: number;
  /** Holds the request this long. With no `status` or `drop`, the request then succeeds. */
  stallMs?: number;
  status?: number;
  /** Teams' word for the failure, such as `BotDisabledByAdmin`. */
  code?: string;
  retryAfterSeconds?: number;
  /** Cuts the connection with no answer. */
  drop?: boolean;
  /** Accepts the request with 202 and an empty body. */
  noId?: boolean;
  /** Lets the request take effect first, so that only its answer is late, wrong or lost. */
  applied?: boolean;
}

export class Faults {
  readonly #remaining = new Map<Fault, number>();

  /** Returns a function that lifts the fault. */
  add(fault: Fault): () => void {
    const own = { ...fault };
    this.#remaining.set(own, fault.times ?? 1);
    return () => void this.#remaining.delete(own);
  }

  /** Answers everything with 503 until the returned function is called. */
  outage(): () => void {
    return this.add({ status: 503, times: Number.POSITIVE_INFINITY });
  }

  clear(): void {
    this.#remaining.clear();
  }

  take(operation: Operation, conversation?: string): Fault | undefined {
    for (const [fault, remaining] of this.#remaining) {
      if (fault.on && ![fault.on].flat().includes(operation)) continue;
      if (fault.conversation && fault.conversation !== conversation) continue;
      if (remaining > 1) this.#remaining.set(fault, remaining - 1);
      else this.#remaining.delete(fault);
      return fault;
    }
    return undefined;
  }
}

export type Fault = {
  /** A Web API method, or `response_url`. Any, if left out. */
  method?: string;
  conversation?: string;
  /** How many requests it hits. One, if left out; `Infinity` lasts until it is lifted. */
  times?: number;
} & (
  | { kind: 'http'; status?: number; applied?: boolean }
  | { kind: 'rate_limit'; seconds?: number }
  | { kind: 'error'; error: string }
  /** The request is applied and answered after `ms`, or once the fault is lifted. */
  | { kind: 'stall'; ms?: number }
  | { kind: 'drop'; applied?: boolean }
);

interface Planted {
  fault: Fault;
  left: number;
  lifted: Promise<void>;
}

export class Faults {
  private readonly planted = new Set<Planted>();

  /** Returns the function that lifts it. */
  plant(fault: Fault): () => void {
    let release: () => void;
    const lifted = new Promise<void>((resolve) => {
      release = resolve;
    });
    const entry = { fault, left: fault.times ?? 1, lifted };
    this.planted.add(entry);
    return () => {
      this.planted.delete(entry);
      release();
    };
  }

  take(method: string, conversation: string | undefined): Planted | undefined {
    for (const entry of this.planted) {
      const { fault } = entry;
      if ((fault.method ?? method) !== method || (fault.conversation ?? conversation) !== conversation)
        continue;
      if (--entry.left <= 0) this.planted.delete(entry);
      return entry;
    }
    return undefined;
  }
}

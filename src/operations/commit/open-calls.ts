import { type CallHead, isOpen } from '../../rules/calls/call.ts';

const COUNT_LASTS_MS = 1_000;
/** Below this part of its share, an agent's calls cost no counting. */
const RECOUNTED_FROM = 0.1;

/** How many calls each agent has open: as last counted, kept up with what this process has done since. */
export class OpenCalls {
  readonly #agents = new Map<string, { stored: number; underWay: number; countedAt: number }>();

  estimate(agent: string): number {
    const known = this.#agents.get(agent);
    return known ? known.stored + known.underWay : 0;
  }

  /** Other replicas open and close calls too. */
  needsRecount(agent: string, share: number, now: number): boolean {
    const known = this.#agents.get(agent);
    return !known || (known.stored >= RECOUNTED_FROM * share && now - known.countedAt > COUNT_LASTS_MS);
  }

  counted(agent: string, stored: number, now: number): void {
    this.#agents.set(agent, { stored, underWay: this.#agents.get(agent)?.underWay ?? 0, countedAt: now });
  }

  countUnderWay(call: CallHead, by: 1 | -1): void {
    const known = this.#agents.get(call.agent);
    if (known && call.version === 1 && isOpen(call)) known.underWay += by;
  }

  written(call: CallHead): void {
    const known = this.#agents.get(call.agent);
    if (known) known.stored = Math.max(0, known.stored + Number(isOpen(call)) - Number(call.version > 1));
  }
}

import { entryName } from '../config/agent-names.ts';
import { JOB_LIMITS, type JobQueue, type Portion } from '../rules/jobs.ts';

const poolOf = ({ kind, priority }: JobQueue): string => `${kind}/${priority}`;
const nameOf = (queue: JobQueue): string => `${poolOf(queue)}/${queue.agent}`;
const entryOf = (queue: JobQueue): string => `${entryName(queue.agent)} in ${poolOf(queue)}`;

/** Counts what this process runs from each queue, and shares out the room that `JOB_LIMITS` leaves. */
export class Slots {
  /** By queue, by its agent's entry in the config, and by the pool of all agents' queues of one kind and priority. */
  readonly #used = new Map<string, number>();
  /** The queues in which a job is due and found no room. */
  readonly #backedUp = new Map<string, JobQueue>();

  /** For a job that was committed a moment ago. It overtakes none that waits in its queue. */
  admit(queue: JobQueue): boolean {
    if (!this.#backedUp.has(nameOf(queue)) && this.#take(queue)) return true;
    this.#backedUp.set(nameOf(queue), queue);
    return false;
  }

  /** Takes slots for as much as fits of all that is due. Each goes to the agent that then has the fewest. */
  allot(due: Portion[]): Portion[] {
    const claims = due.map((queue) => ({ queue, given: 0 }));
    for (let level = 0, open = claims; open.length > 0; level++) {
      open = open.filter((claim) => {
        if (this.#usedBy(nameOf(claim.queue)) > level) return true;
        return this.#take(claim.queue) && ++claim.given < claim.queue.count;
      });
    }
    this.#backedUp.clear();
    for (const { queue, given } of claims) if (given < queue.count) this.#backedUp.set(nameOf(queue), queue);
    return claims.flatMap(({ queue, given }) => (given > 0 ? { ...queue, count: given } : []));
  }

  /** Counts slots as taken, or with a negative number as given back. */
  count(queue: JobQueue, more: number): void {
    for (const name of [nameOf(queue), entryOf(queue), poolOf(queue)])
      this.#used.set(name, this.#usedBy(name) + more);
  }

  /** Whether a job that found no room would find some now. */
  get canCatchUp(): boolean {
    for (const queue of this.#backedUp.values()) if (this.#hasRoom(queue)) return true;
    return false;
  }

  #take(queue: JobQueue): boolean {
    const hasRoom = this.#hasRoom(queue);
    if (hasRoom) this.count(queue, 1);
    return hasRoom;
  }

  /**
   * However many agents have filled the pool, another still gets one slot. So does each user of an agent, until
   * together they have twice the pool, since thousands at once would swamp the database.
   */
  #hasRoom(queue: JobQueue): boolean {
    const { perAgent, inAll } = JOB_LIMITS[queue.kind];
    const own = this.#usedBy(nameOf(queue));
    if (own === 0) return this.#usedBy(entryOf(queue)) < 2 * inAll;
    return own < perAgent && this.#usedBy(poolOf(queue)) < inAll;
  }

  #usedBy(name: string): number {
    return this.#used.get(name) ?? 0;
  }
}

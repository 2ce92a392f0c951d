import { setTimeout as after } from 'node:timers/promises';
import { dropReplica, dropSilentReplicas, listReplicas, noteReplica } from '../../store/replicas.ts';
import type { Core } from '../core/core.ts';

/** A replica that has written nothing for this long is taken for dead. */
export const SILENT_MS = 5_000;
const LOOK_AGAIN_MS = 100;

/** Lets the other replicas know that this one serves, from the end of its start until it begins to drain. */
export class Presence {
  #serving = false;
  #written: Promise<unknown> = Promise.resolve();

  constructor(private readonly core: Core) {}

  /** The embedded database has one process, and nobody to tell. */
  async join(): Promise<void> {
    this.#serving = this.core.store.database.kind === 'postgres';
    // The next second makes up for a failure.
    await this.show().catch(() => {});
  }

  async show(): Promise<void> {
    if (!this.#serving) return;
    const { db, processId } = this.core.store;
    this.#written = noteReplica(db, processId);
    await this.#written;
  }

  async forgetTheDead(): Promise<void> {
    if (this.#serving) await dropSilentReplicas(this.core.store.db, 2 * SILENT_MS);
  }

  /** A row that stays costs the next start a few seconds at most, so an outage does not hold this up. */
  async leave(): Promise<void> {
    if (!this.#serving) return;
    this.#serving = false;
    const { db, processId } = this.core.store;
    await this.#written.then(() => dropReplica(db, processId)).catch(() => {});
  }
}

/** Waits for a sign of life, since the row of a process that was killed a moment ago looks like any other. */
export async function isAnyReplicaServing({ store }: Core): Promise<boolean> {
  const before = new Map((await listReplicas(store.db)).map(({ id, seenAt }) => [id, seenAt]));
  for (const endsAt = performance.now() + SILENT_MS; performance.now() < endsAt; await after(LOOK_AGAIN_MS)) {
    const now = await listReplicas(store.db);
    if (now.length === 0) return false;
    if (now.some(({ id, seenAt }) => before.get(id) !== seenAt)) return true;
  }
  return false;
}

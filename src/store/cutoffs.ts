import { and, asc, eq, or, type SQL, sql } from 'drizzle-orm';
import type { Cutoff } from '../rules/cutoffs.ts';
import type { Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { agents, cutoffs } from './tables/setup.ts';

/** Oldest first. */
export const cutoffsOf = (db: Db, names: readonly string[]): Promise<Cutoff[]> =>
  db.select().from(cutoffs).where(isAmong(cutoffs.agent, names)).orderBy(asc(cutoffs.epoch));

export async function deleteCutoffs(tx: Db, finished: Cutoff[]): Promise<void> {
  const is = ({ agent, epoch, kind, task }: Cutoff) =>
    and(
      eq(cutoffs.agent, agent),
      eq(cutoffs.epoch, epoch),
      eq(cutoffs.kind, kind),
      sql`${cutoffs.task} is not distinct from ${task}`,
    );
  await tx.delete(cutoffs).where(or(...finished.map(is)));
}

/** These agents' epochs, or every agent's. */
export const epochsOf = (db: Db, names?: readonly string[]): Promise<Pick<Cutoff, 'agent' | 'epoch'>[]> =>
  db
    .select({ agent: agents.name, epoch: agents.epoch })
    .from(agents)
    .where(names && isAmong(agents.name, names));

/**
 * These only keep lists and counts true until the job has been. What is permitted is for `rules/cutoffs.ts`.
 * With `before`, later cutoffs do not count.
 */
export const callIsNotCutOff = (before = Number.MAX_SAFE_INTEGER): SQL => sql`not exists (
  select from cutoffs where cutoffs.agent = calls.agent and cutoffs.epoch >= calls.created_epoch and cutoffs.at < ${before}
    and calls.state in ('pending', 'allowed') and (cutoffs.task is null or cutoffs.task = calls.task)
    and (cutoffs.credential is null or cutoffs.credential = calls.credential))`;

/** A task with a write in flight or in doubt outlasts its cancel. */
export const taskIsNotCutOff = (before = Number.MAX_SAFE_INTEGER): SQL => sql`not exists (
  select from cutoffs where cutoffs.agent = tasks.agent and cutoffs.epoch >= tasks.created_epoch and cutoffs.at < ${before}
    and cutoffs.kind = 'cancel' and cutoffs.task is null
    and tasks.state not in ('cancel_requested', 'reconciliation_required'))`;

import { and, count, eq, lte, sql } from 'drizzle-orm';
import type { Hold } from '../rules/holds.ts';
import { ACTIVE } from '../rules/tasks/task.ts';
import type { Sighting } from '../rules/triggers/event.ts';
import type { Trigger } from '../rules/triggers/trigger.ts';
import { taskIsNotCutOff } from './cutoffs.ts';
import type { Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { holds } from './tables/setup.ts';
import { tasks } from './tables/tasks.ts';
import { sightings, triggers } from './tables/triggers.ts';

export interface TriggerFilter {
  names?: readonly string[] | undefined;
  agents?: readonly string[] | undefined;
  dueBy?: number;
}

/** The next to run comes first. */
export const findTriggers = (db: Db, { names, agents, dueBy }: TriggerFilter) =>
  db
    .select()
    .from(triggers)
    .where(
      and(
        names && isAmong(triggers.name, names),
        agents && isAmong(triggers.agent, agents),
        dueBy === undefined ? undefined : lte(triggers.nextRunAt, dueBy),
      ),
    )
    .orderBy(triggers.nextRunAt, triggers.name);

const changing = {
  agent: sql`excluded.agent`,
  basis: sql`excluded.basis`,
  nextRunAt: sql`excluded.next_run_at`,
  lastRun: sql`excluded.last_run`,
  lastSkip: sql`excluded.last_skip`,
};

export async function writeTriggers(tx: Db, rows: Trigger[]): Promise<void> {
  await tx.insert(triggers).values(rows).onConflictDoUpdate({ target: triggers.name, set: changing });
}

export async function deleteTriggers(tx: Db, names: readonly string[]): Promise<void> {
  await tx.delete(triggers).where(isAmong(triggers.name, names));
}

/** By name alone, so that a trigger stays disabled when the config gives it to another agent. */
export async function disablesOf(db: Db, names?: readonly string[]): Promise<Map<string, Hold>> {
  const rows = await db
    .select()
    .from(holds)
    .where(and(eq(holds.scope, 'trigger'), names && isAmong(holds.target, names)));
  return new Map(rows.map((hold) => [hold.target, hold]));
}

/** How many tasks of each trigger are under way or queued. */
export async function countActiveRuns(db: Db, names: readonly string[]): Promise<Map<string | null, number>> {
  const rows = await db
    .select({ name: tasks.trigger, runs: count() })
    .from(tasks)
    .where(and(isAmong(tasks.trigger, names), isAmong(tasks.state, ACTIVE), taskIsNotCutOff()))
    .groupBy(tasks.trigger);
  return new Map(rows.map(({ name, runs }) => [name, runs]));
}

export const sightingsOf = (db: Db, event: string): Promise<Sighting[]> =>
  db.select().from(sightings).where(eq(sightings.event, event));

export async function writeSightings(tx: Db, rows: Sighting[]): Promise<void> {
  const set = { version: sql`excluded.version`, task: sql`excluded.task` };
  await tx
    .insert(sightings)
    .values(rows)
    .onConflictDoUpdate({ target: [sightings.event, sightings.trigger], set });
}

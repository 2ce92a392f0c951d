import { and, eq, sql } from 'drizzle-orm';
import type { Changes } from '../rules/changes.ts';
import type { Db } from './database/index.ts';
import { inChunks, inRounds, isAmong } from './sql.ts';
import { commitSteps, type Step } from './steps.ts';
import { denials, spendings } from './tables/calls.ts';
import { agents, holds } from './tables/setup.ts';
import { intents } from './tables/tasks.ts';
import { writeTasks } from './tasks.ts';

/** A row was not at the version that a rule saw. The transaction must start again. */
export class StaleWrite extends Error {}

/** Writes changes inside a transaction that holds the fence of every agent that they touch. */
export async function applyChanges(tx: Db, changes: Changes, processId: string): Promise<void> {
  const { calls = [], tasks = [], lifted = [], tainted = [], events, jobs } = changes;
  if (tainted.length > 0) await tx.update(agents).set({ tainted: true }).where(isAmong(agents.name, tainted));
  if (!(await writeTasks(tx, tasks))) throw new StaleWrite();
  for (const rows of inChunks(changes.intents)) {
    await tx.insert(intents).values(rows.map((row) => ({ ...row, version: row.intent.version })));
  }
  for (const { agent, kind, scope, target } of lifted) {
    await tx
      .delete(holds)
      .where(
        and(eq(holds.agent, agent), eq(holds.kind, kind), eq(holds.scope, scope), eq(holds.target, target)),
      );
  }
  for (const rows of inChunks(changes.placed)) await tx.insert(holds).values(rows).onConflictDoNothing();
  for (const rows of inChunks(changes.spent)) await tx.insert(spendings).values(rows);
  for (const rows of inChunks(changes.denials)) await tx.insert(denials).values(rows);

  const statement = async (...parameters: string[]) => {
    const values = sql.join(
      [...parameters, processId].map((value) => sql`${value}`),
      sql`, `,
    );
    const [row] = await tx
      .select({ missed: sql<string | null>`write_steps` })
      .from(sql`write_steps(${values})`);
    return row?.missed ?? null;
  };
  const rounds: Step[][] = inRounds(calls).map((round) => round.map((call) => ({ call })));
  // Last, since jobs come after calls in the lock order.
  if (events?.length || jobs?.length) rounds.push([...(rounds.pop() ?? []), { events, jobs }]);
  for (const steps of rounds)
    if ((await commitSteps(steps, statement)).includes(false)) throw new StaleWrite();
}

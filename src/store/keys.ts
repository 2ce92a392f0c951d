import { and, asc, eq, lte, type SQL, sql } from 'drizzle-orm';
import type { KeyHolder, PersonalKey } from '../rules/keys/key.ts';
import type { Login } from '../rules/keys/login.ts';
import type { Db } from './database/index.ts';
import { isAmong, NOW } from './sql.ts';
import { logins, personalKeys } from './tables/keys.ts';
import { agents } from './tables/setup.ts';
import { TASK_IS_OPEN } from './tables/tasks.ts';

/** In a transaction, `lock` makes whoever else wants this login wait. */
export async function findLogin(
  db: Db,
  by: { ref: string } | { code: string },
  lock = false,
): Promise<Login | undefined> {
  const found = db
    .select()
    .from(logins)
    .where('ref' in by ? eq(logins.ref, by.ref) : eq(logins.code, by.code));
  return (await (lock ? found.for('update') : found))[0];
}

export const writeLogins = (tx: Db, rows: Login[]) =>
  tx
    .insert(logins)
    .values(rows)
    .onConflictDoUpdate({
      target: logins.ref,
      set: {
        agent: sql`excluded.agent`,
        state: sql`excluded.state`,
        account: sql`excluded.account`,
        expiresAt: sql`excluded.expires_at`,
      },
    });

export async function dropExpiredLogins(db: Db): Promise<void> {
  await db.delete(logins).where(lte(logins.expiresAt, NOW));
}

/** By agent, and then oldest first. */
export const findKeys = (
  db: Db,
  { ref, agent }: Partial<Pick<PersonalKey, 'ref' | 'agent'>> = {},
): Promise<PersonalKey[]> =>
  db
    .select()
    .from(personalKeys)
    .where(
      and(
        ref === undefined ? undefined : eq(personalKeys.ref, ref),
        agent === undefined ? undefined : eq(personalKeys.agent, agent),
      ),
    )
    .orderBy(asc(personalKeys.agent), asc(personalKeys.createdAt));

/** Who holds any key. It is read every few seconds, and one value costs far less than thousands of rows. */
export async function keyHolders(db: Db): Promise<KeyHolder[]> {
  const [row] = await db
    .select({ holders: sql<string | null>`json_agg(holder)::text` })
    .from(sql`(select distinct agent, account from ${personalKeys}) as holder`);
  return JSON.parse(row?.holders ?? '[]');
}

/** The agents that people have ever had of their own under these entries. */
export async function personalAgentsOf(db: Db, entries: readonly string[], where?: SQL): Promise<string[]> {
  const isPersonal = sql`${agents.name} like '%@%'`;
  const rows = await db
    .select({ name: agents.name })
    .from(agents)
    .where(and(isPersonal, isAmong(sql`split_part(${agents.name}, '@', 1)`, entries), where))
    .orderBy(asc(agents.name));
  return rows.map(({ name }) => name);
}

const HAS_OPEN_WORK = sql`(agents.name in (select agent from tasks where ${TASK_IS_OPEN})
  or (select true from calls where open and agent = agents.name order by state limit 1))`;

export const agentsWithOpenWork = (db: Db, entries: readonly string[]): Promise<string[]> =>
  personalAgentsOf(db, entries, HAS_OPEN_WORK);

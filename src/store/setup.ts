import { randomBytes } from 'node:crypto';
import { eq, lte, sql } from 'drizzle-orm';
import { type Learned, NOTHING_LEARNED, type Rulebook } from '../config/rulebook.ts';
import type { Config } from '../config/schema/index.ts';
import type { Db } from './database/index.ts';
import { NEWEST_MIGRATION } from './database/migrate.ts';
import { inChunks, NOW } from './sql.ts';
import { agents, configs, schemas, setup } from './tables/setup.ts';

export interface SetupRow {
  revision: number;
  version: number;
  config: Config;
  learned: Learned;
  namingKey: string;
  signingKey: string;
  groupsConfirmedAt: number;
  /** A newer release has migrated the database. */
  outdated: boolean;
}

/** Undefined until a config has been activated. */
export async function readSetup(db: Db): Promise<SetupRow | undefined> {
  const { revision, learned, namingKey, signingKey, groupsConfirmedAt } = setup;
  const outdated = sql<boolean>`exists (select from signoff_migrations where written_at > ${NEWEST_MIGRATION})`;
  const [row] = await db
    .select({
      outdated,
      revision,
      learned,
      namingKey,
      signingKey,
      groupsConfirmedAt,
      version: configs.version,
      config: configs.config,
    })
    .from(setup)
    .innerJoin(configs, eq(configs.version, setup.configVersion));
  return row && { ...row, learned: { ...NOTHING_LEARNED, ...row.learned } };
}

export type Pulse = Pick<typeof setup.$inferSelect, 'revision' | 'groupsAskedAt' | 'groupsConfirmedAt'> & {
  now: number;
};

export async function readPulse(db: Db): Promise<Pulse | undefined> {
  const { revision, groupsAskedAt, groupsConfirmedAt } = setup;
  const [row] = await db.select({ revision, groupsAskedAt, groupsConfirmedAt, now: NOW }).from(setup);
  return row;
}

/** False if they were asked for after `since`. */
export async function markGroupsAsked(db: Db, at: number, since: number): Promise<boolean> {
  const marked = db.update(setup).set({ groupsAskedAt: at }).where(lte(setup.groupsAskedAt, since));
  return (await marked.returning({ id: setup.id })).length > 0;
}

/** False if the setup is no longer at this `revision`. */
export async function confirmGroupsAt(db: Db, at: number, revision?: number): Promise<boolean> {
  const confirmed = db
    .update(setup)
    .set({ groupsConfirmedAt: sql`greatest(${setup.groupsConfirmedAt}, ${at})` })
    .where(revision === undefined ? undefined : eq(setup.revision, revision));
  return (await confirmed.returning({ id: setup.id })).length > 0;
}

export async function writeSetups(tx: Db, rulebooks: Rulebook[]): Promise<void> {
  for (const rulebook of rulebooks) await writeSetup(tx, rulebook);
}

/** Makes this rulebook the active one. */
async function writeSetup(tx: Db, rulebook: Rulebook): Promise<void> {
  const { version, config, learned } = rulebook;
  await tx.insert(configs).values({ version, config, activatedAt: NOW }).onConflictDoNothing();
  for (const names of inChunks(rulebook.agentNames())) {
    await tx
      .insert(agents)
      .values(names.map((name) => ({ name })))
      .onConflictDoNothing();
  }
  for (const tools of inChunks(rulebook.tools.all())) {
    await tx
      .insert(schemas)
      .values(tools.map(({ schemaDigest, schema }) => ({ digest: schemaDigest, schema })))
      .onConflictDoNothing();
  }
  await tx
    .insert(setup)
    .values({ revision: 1, configVersion: version, learned, namingKey: newKey(), signingKey: newKey() })
    .onConflictDoUpdate({
      target: setup.id,
      set: { revision: sql`${setup.revision} + 1`, configVersion: version, learned },
    });
}

export const erasedThrough = async (db: Db): Promise<number | undefined> =>
  (await db.select({ seq: setup.erasedThrough }).from(setup))[0]?.seq ?? undefined;

export async function setErasedThrough(db: Db, seq: number): Promise<void> {
  await db.update(setup).set({ erasedThrough: seq });
}

export async function readSchema(db: Db, digest: string): Promise<Record<string, unknown> | undefined> {
  const [row] = await db.select().from(schemas).where(eq(schemas.digest, digest));
  return row?.schema;
}

const newKey = () => randomBytes(32).toString('base64url');

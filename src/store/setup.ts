import { randomBytes } from 'node:crypto';
import { eq, sql } from 'drizzle-orm';
import type { Learned, Rulebook } from '../config/rulebook.ts';
import type { Config } from '../config/schema/index.ts';
import type { PlatformName } from '../config/schema/people.ts';
import type { Db } from './database/index.ts';
import { inChunks, NOW } from './sql.ts';
import { agents, configs, schemas, setup } from './tables/setup.ts';

export interface SetupRow {
  revision: number;
  version: number;
  config: Config;
  learned: Learned;
  namingKey: string;
  signingKey: string;
}

/** Undefined until a config has been activated. */
export async function readSetup(db: Db): Promise<SetupRow | undefined> {
  const { revision, learned, namingKey, signingKey } = setup;
  const [row] = await db
    .select({ revision, learned, namingKey, signingKey, version: configs.version, config: configs.config })
    .from(setup)
    .innerJoin(configs, eq(configs.version, setup.configVersion));
  return row;
}

export async function readPulse(db: Db): Promise<{ revision: number; now: number } | undefined> {
  const [row] = await db.select({ revision: setup.revision, now: NOW }).from(setup);
  return row;
}

/** Makes this rulebook the active one. The caller holds every agent's fence. */
export async function writeSetup(tx: Db, rulebook: Rulebook, now: number): Promise<void> {
  const { version, config, learned } = rulebook;
  await tx.insert(configs).values({ version, config, activatedAt: now }).onConflictDoNothing();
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

/** Every name that a stored config has given this conversation. */
export async function namesEverGiven(
  db: Db,
  platform: PlatformName,
  conversation: string,
): Promise<string[]> {
  const rows = await db
    .selectDistinct({ name: sql<string>`channel.key` })
    .from(sql`${configs}, json_each(${configs.config}->'channels') as channel`)
    .where(sql`channel.value->>${platform}::text = ${conversation}`);
  return rows.map(({ name }) => name);
}

export async function readSchema(db: Db, digest: string): Promise<Record<string, unknown> | undefined> {
  const [row] = await db.select().from(schemas).where(eq(schemas.digest, digest));
  return row?.schema;
}

const newKey = () => randomBytes(32).toString('base64url');

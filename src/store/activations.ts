import { desc, eq, max, sql } from 'drizzle-orm';
import type { Config } from '../config/schema/index.ts';
import type { Activation } from '../rules/activation.ts';
import type { Db } from './database/index.ts';
import { activations } from './tables/activations.ts';
import { configs } from './tables/setup.ts';

/** The newest version that had this config or, failing that, this file with other values for its variables. */
export async function versionLike(db: Db, config: Config, file: string): Promise<number | undefined> {
  const [same] = await db
    .select({ version: max(configs.version) })
    .from(configs)
    .where(sql`${configs.config}::text = ${JSON.stringify(config)}`);
  const [alike] = await db
    .select({ version: max(activations.version) })
    .from(activations)
    .where(eq(activations.file, file));
  return same?.version ?? alike?.version ?? undefined;
}

/** The activation that began the admins' latest message. */
export async function latestOpener(db: Db): Promise<Activation | undefined> {
  const { notice, version } = activations;
  return (await db.select().from(activations).where(eq(notice, version)).orderBy(desc(version)).limit(1))[0];
}

/** Newest first. */
export const activationsIn = (db: Db, notice: number): Promise<Activation[]> =>
  db.select().from(activations).where(eq(activations.notice, notice)).orderBy(desc(activations.version));

import { and, eq, lt, ne, sql } from 'drizzle-orm';
import type { Db } from './database/index.ts';
import { NOW } from './sql.ts';
import { replicas } from './tables/lineage.ts';

const SERVER_START = sql`server_start()`;

export async function noteReplica(db: Db, id: string): Promise<void> {
  const seen = { seenAt: NOW, serverStart: SERVER_START };
  await db
    .insert(replicas)
    .values({ id, ...seen })
    .onConflictDoUpdate({ target: replicas.id, set: seen });
}

export async function dropReplica(db: Db, id: string): Promise<void> {
  await db.delete(replicas).where(eq(replicas.id, id));
}

export async function dropSilentReplicas(db: Db, silentMs: number): Promise<void> {
  await db.delete(replicas).where(lt(replicas.seenAt, sql`${NOW} - ${silentMs}`));
}

/** Some may have been killed: only a row that changes shows that its process runs. */
export const listReplicas = (db: Db) =>
  db.select({ id: replicas.id, seenAt: replicas.seenAt }).from(replicas);

/** How many other replicas have not been heard from since PostgreSQL started. */
export const countUnheard = (db: Db, id: string): Promise<number> =>
  db.$count(replicas, and(ne(replicas.id, id), ne(replicas.serverStart, SERVER_START)));

import { asc, eq, gt, lte } from 'drizzle-orm';
import type { Grant } from '../rules/calls/allowances.ts';
import type { Db } from './database/index.ts';
import { NOW } from './sql.ts';
import { grants } from './tables/calls.ts';

export async function findGrant(db: Db, ref: string): Promise<Grant | undefined> {
  const [grant] = await db.select().from(grants).where(eq(grants.ref, ref));
  return grant;
}

/** Oldest first. */
export const unexpiredGrants = (db: Db): Promise<Grant[]> =>
  db.select().from(grants).where(gt(grants.expiresAt, NOW)).orderBy(asc(grants.createdAt), asc(grants.ref));

export async function dropExpiredGrants(db: Db): Promise<void> {
  await db.delete(grants).where(lte(grants.expiresAt, NOW));
}

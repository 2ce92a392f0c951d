import { sql } from 'drizzle-orm';
import type { Twin } from '../rules/calls/twins.ts';
import type { Db } from './database/index.ts';
import { isAmong } from './sql.ts';
import { calls } from './tables/calls.ts';

/** The unsettled writes with these fingerprints: one for each state that any is in. */
export const readTwins = (db: Db, fingerprints: string[]): Promise<Twin[]> =>
  db
    .selectDistinct({ fingerprint: sql<string>`${calls.unsettled}`, state: calls.state })
    .from(calls)
    .where(isAmong(calls.unsettled, fingerprints));

export const waitingTwins = (db: Db, fingerprint: string): Promise<{ ref: string }[]> =>
  db
    .select({ ref: calls.ref })
    .from(calls)
    .where(sql`${calls.state} = 'pending' and ${calls.terms}->>'fingerprint' = ${fingerprint}`);

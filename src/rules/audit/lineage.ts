/** What a database shows of its past. A crash, a restart and a `VACUUM FULL` change none of it. */
export interface Lineage {
  /** No server has started on it yet, or none since `signoff restore`. */
  unused: boolean;
  /** The cluster, the database and its tables are those that were last served from, and no row was loaded anew. */
  sameTables: boolean;
  sameTimeline: boolean;
  /** The ledger goes as far as this process has seen it go. */
  hasRemembered: boolean;
}

/** How it is known that the database has gone back in time, or may have. */
export const RESTORES = {
  backup: 'A backup was loaded with signoff restore',
  copy: 'The database is a copy, such as a restored dump',
  timeline: 'The database was recovered to a point in time, or a standby took over',
  behind: 'The database lacks events that it had confirmed',
};

export type Restore = keyof typeof RESTORES;

/** Nothing shows that a copy or a standby has all that the original had, so each is taken to lack something. */
export function restoreShownBy({
  unused,
  sameTables,
  sameTimeline,
  hasRemembered,
}: Lineage): Restore | undefined {
  if (!unused && !sameTables) return 'copy';
  if (!unused && !sameTimeline) return 'timeline';
  return hasRemembered ? undefined : 'behind';
}

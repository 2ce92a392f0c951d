import type { PgDatabase, PgQueryResultHKT } from 'drizzle-orm/pg-core';

/** Drizzle on either driver. A transaction is one too. */
export type Db = PgDatabase<PgQueryResultHKT>;

export interface Connections {
  readonly db: Db;
  /** `work` must use `tx` alone and wait for nothing else: an idle transaction is rolled back. */
  transaction<T>(work: (tx: Db) => Promise<T>): Promise<T>;
}

export interface Database extends Connections {
  readonly kind: 'postgres' | 'embedded';
  /** Never behind the other connections' queries, however many of those wait. */
  readonly reserved: Connections;
  /**
   * A hot statement, prepared once. Parameters are in PostgreSQL's text form, whatever their type.
   * Resolves to the first column of the first row, as text.
   */
  prepare(statement: string): (...parameters: string[]) => Promise<string | null>;
  /** Hints pass through a table, so they can end up in a dump. */
  readonly storesHints: boolean;
  /** A short hint to other processes, outside any commit. It may be lost, and never throws. */
  notify(payload: string): void;
  /** `onConnect` runs at each (re)connection, because hints sent in between are lost. */
  listen(onHint: (payload: string) => void, onConnect: () => void): Promise<void>;
  close(): Promise<void>;
}

/** The longest that a transaction may hold its locks without sending a statement. */
export const IDLE_TRANSACTION_MS = 5000;

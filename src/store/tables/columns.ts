import { bigint } from 'drizzle-orm/pg-core';

/** Milliseconds since 1970, by the database's clock. */
export const instant = () => bigint({ mode: 'number' });

import { json, pgTable, text } from 'drizzle-orm/pg-core';
import type { LoginExpiry, ProviderRevocation } from '../../rules/credentials.ts';
import { instant } from './columns.ts';

/** What all replicas know of a credential, besides its holds. */
export const credentials = pgTable('credentials', {
  name: text().primaryKey(),
  expiry: json().$type<LoginExpiry>(),
  revocation: json().$type<ProviderRevocation>(),
  /** Its OAuth tokens, sealed with a secret that the database does not hold. */
  tokens: text(),
  /** Until when one replica has the sole right to exchange them. */
  exchangeUntil: instant(),
});

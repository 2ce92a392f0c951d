import { pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from './columns.ts';

/** The Slack Home tabs that may be open. Slack says when one is opened, and never when it is closed. */
export const homeTabs = pgTable('home_tabs', {
  user: text().primaryKey(),
  membership: text().$type<'member' | 'guest' | 'foreigner'>().notNull(),
  openedAt: instant().notNull(),
  /** When it was last found true, or 0 if it has been opened since. */
  checkedAt: instant().notNull(),
  /** Of the view that it shows. Empty when that is not known. */
  digest: text().notNull(),
  /** Until then this tab is left alone, and so is every other that was not just opened. */
  restUntil: instant().notNull(),
});

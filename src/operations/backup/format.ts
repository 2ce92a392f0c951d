import { z } from 'zod';

/** A backup is JSON Lines: this header, then each table's rows in the header's order. */
export const header = z.object({
  signoff_backup: z.literal(1),
  release: z.string(),
  made_at: z.string(),
  /** Which schema the rows have. */
  migrations: z.array(z.int()).min(1),
  tables: z.array(z.object({ name: z.string(), columns: z.array(z.string()), rows: z.int() })),
  sequences: z.array(z.object({ name: z.string(), value: z.int() })),
});
export type Header = z.infer<typeof header>;

export type Progress = (rowsDone: number, rowsInAll: number) => void;

export const rowsIn = ({ tables }: Pick<Header, 'tables'>): number =>
  tables.reduce((sum, { rows }) => sum + rows, 0);

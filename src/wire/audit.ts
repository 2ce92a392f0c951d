import { z } from 'zod';
import { id, time } from './primitives.ts';

export const exportQuery = z.strictObject({
  format: z.enum(['jsonl', 'csv']).optional().describe('Defaults to jsonl'),
  from: time.optional().describe('Events at or after this time'),
  until: time.optional().describe('Events before this time'),
  agent: id.optional(),
  task: id.optional().describe('A task’s ref'),
});
export type ExportQuery = z.infer<typeof exportQuery>;

export const historyQuery = z.strictObject({
  from: time.optional().describe('Calls made at or after this time'),
  until: time.optional().describe('Calls made before this time'),
  agent: id.optional(),
  only: z.literal('refused').optional().describe('Only the calls that were denied or superseded'),
});
export type HistoryQuery = z.infer<typeof historyQuery>;

export const showQuery = z.strictObject({
  agent: id.optional().describe('Whose call_id it is, where several agents have used it'),
});

/** JSON on one line for any reader: some also end a line at U+2028 and U+2029. */
export const asLine = (json: string): string =>
  `${json.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;

export const jsonLines = (values: unknown[]): string =>
  values.map((value) => asLine(JSON.stringify(value))).join('');

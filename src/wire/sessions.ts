import { z } from 'zod';
import { id } from './primitives.ts';

const LONGEST_PATH = 4_096;

/** The coding session that a call belongs to. The first call's account of it stands, and later ones only name it. */
export const sessionDocument = z.strictObject({
  id: id.describe('The coding agent’s own id for the session'),
  host: id.describe('The coding agent, such as Claude Code'),
  folder: z
    .string()
    .max(LONGEST_PATH)
    .regex(/^(\/|[A-Za-z]:[\\/]|\\\\)/, 'must be an absolute path')
    .describe('Where the session began, with links followed'),
  computer: id.optional().describe('The name of the computer that it runs on'),
});
export type SessionDocument = z.infer<typeof sessionDocument>;

import { z } from 'zod';

/** Applied when a share is read, so that a stored config from before a limit existed has it too. */
const DEFAULT_SHARE = { requests: 2_000, mebibytes: 64, open_calls: 10_000, open_tasks: 10_000 };

export type Share = typeof DEFAULT_SHARE;

const limit = (name: keyof Share, description: string, least = 1) =>
  z.int().min(least).optional().meta({ description, default: DEFAULT_SHARE[name] });

export const sourceShare = z.strictObject({
  requests: limit('requests', 'Requests in flight on each server. A held long poll counts as a tenth.'),
  // A call of the largest size has an answer that is a little larger.
  mebibytes: limit('mebibytes', 'Request bodies and unread answers in flight on each server.', 2),
  open_tasks: limit('open_tasks', 'Tasks that it started and that have not ended.'),
});

export const agentShare = sourceShare.extend({
  open_calls: limit('open_calls', 'Calls that are pending, allowed, running or unknown.'),
});

/** The limit of an agent or an event source. */
export const shareOf = (
  settings: { share?: z.output<typeof agentShare> | undefined } | undefined,
  name: keyof Share,
): number => settings?.share?.[name] ?? DEFAULT_SHARE[name];

import { enqueue, subjectsExposedIn } from '../../operations/outbox.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import type { Copy } from '../../rules/copy.ts';
import { type Job, PRIORITY } from '../../rules/jobs.ts';
import type { Chat } from '../feature.ts';
import type { Platform } from '../platform.ts';

/** These jobs wait behind no agent's. */
export const TAKEDOWN = { agent: SIGNOFF, priority: PRIORITY.takedown };

/** The newest fall due at once, and the rest in order. The budget sets their real pace. */
const AT_ONCE = 30;
const SPACING_MS = 20;
/** Without it, a busy process would start older ones together with the newest, and they would take the first edits. */
const HEAD_START_MS = 2_000;
/** Ten minutes of Slack's edits. */
const ALWAYS_EDITED = 500;

const conversationOf = ({ platform, conversation }: Pick<Copy, 'platform' | 'conversation'>) =>
  `${platform}/${conversation}`;

/**
 * Redraws each message that shows anything in a conversation, unless it already waits for that. Where deletions
 * have a limit of their own, the oldest of very many may be deleted, so that both limits are used.
 */
export async function redrawExposed(
  { core }: Chat,
  { name: platform, budget }: Platform,
  conversation: string,
  afterMs = 0,
): Promise<void> {
  const subjects = await subjectsExposedIn(core, platform, conversation);
  const edited = budget.shareALimit('update', 'delete', conversation)
    ? subjects.length
    : Math.max(ALWAYS_EDITED, subjects.length / 2);
  const jobs = subjects.map(
    (subject, index): Job => ({
      ...TAKEDOWN,
      kind: 'draw',
      subject,
      delayMs: afterMs + (index < AT_ONCE ? 0 : HEAD_START_MS + (index - AT_ONCE) * SPACING_MS),
      payload: index < edited ? undefined : conversationOf({ platform, conversation }),
    }),
  );
  await enqueue(core, jobs);
}

/** Whether this job may delete the copy in place of editing it. */
export const isSurplus = ({ payload }: Job, copy: Copy): boolean => payload === conversationOf(copy);

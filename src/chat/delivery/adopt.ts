import { copiesOf, enqueue, keepCopy } from '../../operations/outbox.ts';
import { draw } from '../../rules/jobs.ts';
import type { Chat } from '../feature.ts';
import type { Press } from '../platform.ts';

/**
 * Where a platform keeps no history, a post whose answer was lost is made again, and the first is left
 * behind. A press on that one gives its id away, and from then on it is kept true like the other.
 */
export async function adoptCard(
  { core, platforms }: Chat,
  ref: string,
  { sender, place, message }: Press,
): Promise<void> {
  if (platforms[sender.platform]?.find || place.kind === 'dialog' || message === undefined) return;
  const job = draw('call', ref);
  const known = await Promise.all(
    [job, draw('escalation', ref)].map(({ subject }) => copiesOf(core, subject)),
  );
  if (known.flat().some((copy) => copy.message === message)) return;

  const { conversation } = place;
  const shared = place.kind === 'shared';
  const address = `${shared ? conversation : `@${sender.user}`}#${message}`;
  const copy = {
    subject: job.subject,
    platform: sender.platform,
    address,
    conversation,
    message,
    digest: '',
    bare: false,
  };
  await keepCopy(core, { ...copy, exposed: shared, postedAt: core.store.now() });
  await enqueue(core, [job]);
}

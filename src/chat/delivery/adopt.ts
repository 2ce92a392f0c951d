import { type Copy, copiesOf, keepAndRedraw } from '../../operations/outbox.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { subjectFor } from '../../rules/jobs.ts';
import type { Chat } from '../feature.ts';
import type { Press } from '../platform.ts';
import { isDirect } from './plan.ts';

export type Whereabouts = Pick<Copy, 'subject' | 'platform' | 'address' | 'conversation' | 'bare'>;

/** Keeps a second message true, beside the one that holds the address. */
export async function adopt(
  { core }: Chat,
  where: Whereabouts,
  message: string,
  agent: string,
): Promise<void> {
  const address = `${where.address}#${message}`;
  const postedAt = core.store.now();
  await keepAndRedraw(
    core,
    { ...where, address, message, digest: '', exposed: !isDirect(where), postedAt },
    agent,
  );
}

/**
 * Where a platform keeps no history, a post whose answer was lost is made again, and the first is left
 * behind. A press on that one gives its id away, and from then on it is kept true like the other.
 */
export async function adoptCard(chat: Chat, ref: string, { sender, place, message }: Press): Promise<void> {
  const { core, platforms } = chat;
  if (platforms[sender.platform]?.find || place.kind === 'dialog' || message === undefined) return;
  const subject = subjectFor('call', ref);
  const known = await Promise.all([subject, subjectFor('escalation', ref)].map((one) => copiesOf(core, one)));
  if (known.flat().some((copy) => copy.message === message)) return;

  const { conversation } = place;
  const address = place.kind === 'shared' ? conversation : `@${sender.user}`;
  await adopt(
    chat,
    { subject, platform: sender.platform, address, conversation, bare: false },
    message,
    SIGNOFF,
  );
}

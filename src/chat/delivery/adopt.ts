import { createHmac, timingSafeEqual } from 'node:crypto';
import { type Copy, copiesOf, enqueue, type JobHandler, keepAndRedraw } from '../../operations/outbox.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import type { Chat } from '../feature.ts';
import type { Sighting } from '../platform.ts';
import { isDirect } from './plan.ts';

/** People see a card before the answer to its post is stored. Adopting it as well would double its edits. */
const STORED_WITHIN_MS = 2_000;
const TAG = /^(\d+):([01]):(.+):\w+$/;

export type Whereabouts = Pick<Copy, 'subject' | 'platform' | 'address' | 'conversation' | 'bare'>;

type Post = Whereabouts & Pick<Copy, 'postedAt'>;

interface SeenPost {
  where: Post;
  message: string;
}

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

/** Says which post a message is. It is signed, and holds only at the address that the post went to. */
export function tagOf({ core }: Chat, { subject, address, bare, postedAt }: Post): string {
  const body = `${postedAt}:${Number(bare)}:${subject}`;
  const signature = createHmac('sha256', core.setup.signingKey).update(`tag\0${address}\0\0${body}`);
  return `${body}:${signature.digest('hex').slice(0, 32)}`;
}

/**
 * Where a platform keeps no history, Signoff may never learn a post's id. A client that shows the message
 * gives the id away, and from then on the message is kept true like any other.
 */
export async function adoptIfOrphan(chat: Chat, sighting: Sighting): Promise<void> {
  const { platform, conversation, directWith, message, tag } = sighting;
  const [, postedAt, bare, subject = ''] = TAG.exec(tag) ?? [];
  const address = directWith ? `@${directWith}` : conversation;
  const where = { subject, platform, address, conversation, bare: bare === '1', postedAt: Number(postedAt) };
  const [given, expected] = [Buffer.from(tag), Buffer.from(tagOf(chat, where))];
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return;
  const payload = { where, message };
  if (await isKnown(chat, payload)) return;
  await enqueue(chat.core, [
    { kind: 'adopt', subject: `${subject}#${message}`, agent: SIGNOFF, payload, delayMs: STORED_WITHIN_MS },
  ]);
}

/** The handler of `adopt` jobs. */
export const adoptOrphans =
  (chat: Chat): JobHandler =>
  async ({ agent, payload }) => {
    const seen = payload as SeenPost;
    if (!(await isKnown(chat, seen))) await adopt(chat, seen.where, seen.message, agent);
    return undefined;
  };

/** A client can send a tag with any message's id, so the tag of a post whose id is stored adopts nothing. */
async function isKnown({ core }: Chat, { where, message }: SeenPost): Promise<boolean> {
  return (await copiesOf(core, where.subject)).some(
    (copy) =>
      copy.conversation === where.conversation &&
      (copy.message === message || (Boolean(copy.message) && copy.postedAt === where.postedAt)),
  );
}

import { LRUCache } from 'lru-cache';
import { type Copy, copiesOf, keepCopy } from '../../operations/outbox.ts';
import { firstPostOpensThread } from '../../operations/sheets/reply.ts';
import { subjectFor } from '../../rules/jobs.ts';
import type { Chat } from '../feature.ts';
import type { Thread } from '../platform.ts';
import { type Destination, isDirect, type MessagePlan, placeOf } from './plan.ts';

/** Where one post about a task belongs in one channel. */
export interface Placing {
  /** Asked at the moment of posting, since the post ahead in the queue may have opened the thread. */
  thread(): Thread | undefined;
  /** Told of a post that stands in the channel itself, which may be the top of the thread from now on. */
  postedAtTop(copy: Copy): Promise<void>;
}

const NOWHERE: Placing = { thread: () => undefined, postedAtTop: async () => {} };

/**
 * A task's thread is under its card, if it has one from the start. Otherwise it is under the first thing that the
 * task posts in a channel, so a thread costs no message.
 */
export class Threads {
  /** Those just posted. A task's next post may come before their ids are stored. */
  readonly #tops = new LRUCache<string, string>({ max: 10_000, ttl: 60_000 });

  constructor(private readonly chat: Chat) {}

  async placing(subject: string, wanted: MessagePlan['thread'], to: Destination): Promise<Placing> {
    if (!wanted || isDirect(to)) return NOWHERE;
    const { core } = this.chat;
    const { task, broadcast } = wanted;
    const key = `${task} ${placeOf(to)}`;
    const opens = await firstPostOpensThread(core, task);
    const top = subjectFor(opens ? 'thread' : 'task', task);
    if (subject === top)
      return {
        ...NOWHERE,
        postedAtTop: async ({ message }) => void this.#tops.set(key, message || undefined),
      };

    const stored = (await copiesOf(core, top)).find((copy) => placeOf(copy) === placeOf(to))?.message;
    return {
      thread: () => {
        const root = this.#tops.get(key) || stored;
        return root ? { root, broadcast } : undefined;
      },
      postedAtTop: async (copy) => {
        if (!opens || !copy.message) return;
        this.#tops.set(key, copy.message);
        // A throw would lose the record of the post itself. Without this one, a later post opens another thread.
        await keepCopy(core, { ...copy, subject: top, digest: '', exposed: false }).catch((error) =>
          core.log.warn({ err: error, task }, 'The top of a task’s thread was not stored'),
        );
      },
    };
  }
}

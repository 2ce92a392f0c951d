import { hash, randomUUID } from 'node:crypto';
import { copiesOf, enqueue, type JobHandler, type LeasedJob } from '../../operations/outbox.ts';
import { backoffMs } from '../../rules/jobs.ts';
import type { Chat } from '../feature.ts';
import { DeliveryError, type Leisure, type Thread } from '../platform.ts';
import { adopt, type Whereabouts } from './adopt.ts';
import { Throttled } from './budget.ts';
import { placeOf } from './plan.ts';

/** Allows for the platform's clock being behind the database's. */
const CLOCK_SLACK_MS = 60_000;
/** A post that Signoff has stopped waiting for may still land, so there is one more look this much later. */
const LOOK_AGAIN_MS = 30_000;

interface Search {
  where: Whereabouts;
  since: number;
  thread?: Thread | undefined;
}

/** The tag on a subject's posts. */
export const keyOf = (subject: string): string => hash('sha256', subject).slice(0, 32);

/**
 * The message that a run which ended in doubt may have posted. Unless a post depends on the answer, a rate
 * limit leaves it to the later look.
 */
export async function findLost(
  chat: Chat,
  where: Whereabouts,
  { agent, waitingSince }: LeasedJob,
  wanted: boolean,
  thread?: Thread,
): Promise<string | undefined> {
  const platform = chat.platforms[where.platform];
  if (!platform?.find) return undefined;
  const search: Search = { where, since: waitingSince, thread };
  const mayLook = wanted || !platform.budget.isScarce('find', where.conversation);
  const found = !mayLook
    ? undefined
    : await look(chat, search, []).catch((error) => {
        if (!(error instanceof DeliveryError) || error.retryAfterMs === undefined) throw error;
        if (wanted) throw new Throttled(error.retryAfterMs);
        return undefined;
      });
  // What was found may be an earlier message of the subject's, so every doubt gets its later look.
  // It is one job, however many runs a rate limit turns away.
  await lookLater(chat, `${where.subject} ${placeOf(where)} ${waitingSince}`, agent, search);
  return found;
}

const lookLater = ({ core }: Chat, subject: string, agent: string, payload: Search) =>
  enqueue(core, [{ kind: 'search', subject, agent, payload, delayMs: LOOK_AGAIN_MS }]);

/** The handler of `search` jobs. */
export const adoptLatePosts =
  (chat: Chat): JobHandler =>
  async ({ agent, payload, version, failures, waitingSince }) => {
    const search = payload as Search;
    const { where } = search;
    const copies = await copiesOf(chat.core, where.subject);
    const known = copies.flatMap(({ address, message }) => (address === where.address && message) || []);
    const next = () => look(chat, search, known, { due: waitingSince, now: chat.core.store.now() });
    try {
      for (let late = await next(); late; late = await next()) {
        await adopt(chat, where, late, agent);
        known.push(late);
      }
      // It was asked for again while it waited, so this look may be too early for the latest post in doubt.
      if (version > 1) await lookLater(chat, randomUUID(), agent, search);
      return undefined;
    } catch (error) {
      if (!(error instanceof DeliveryError)) throw error;
      const { retryAfterMs, code } = error;
      return {
        retryInMs: retryAfterMs ?? backoffMs(failures),
        error: code,
        deferred: retryAfterMs !== undefined,
      };
    }
  };

async function look(
  { core, platforms }: Chat,
  { where, since, thread }: Search,
  known: string[],
  leisure?: Leisure,
): Promise<string | undefined> {
  // For a while after a clock is set back, Signoff's time is ahead of everyone else's.
  const ahead = Math.max(0, core.store.now() - Date.now());
  try {
    return await platforms[where.platform]?.find?.(
      where.conversation,
      keyOf(where.subject),
      since - ahead - CLOCK_SLACK_MS,
      known,
      leisure,
      thread,
    );
  } catch (error) {
    // Without the right to read history, a second card is better than none.
    if (error instanceof DeliveryError && error.failure === 'refused') return undefined;
    throw error;
  }
}

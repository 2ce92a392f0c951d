import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { ChatHandlers, Notebook, Place, Sender } from '../chat/platform.ts';
import { type Activity, conversationOf, isPersonal, typedText } from './activity.ts';
import type { Answer } from './adapter.ts';
import type { Directory } from './directory.ts';
import { within } from './patience.ts';
import { ACTION_KEY, dialogAnswer, noticeAnswer, textMessage } from './render.ts';
import type { Replies } from './replies.ts';
import type { Roster } from './roster.ts';

/** Teams waits five seconds for an answer, the way there and back included. */
const ANSWER_WITHIN_MS = 4_000;

const STILL_WORKING = 'This is taking a while. Signoff is still working on it.';
const ALREADY_TAKEN = 'Signoff already had this press. If nothing changes, press again.';
const UNAVAILABLE = 'Signoff could not take this press, and did nothing. Try again in a moment.';

const fields = z.record(z.string(), z.unknown());
const execute = z.object({ action: z.object({ data: fields }) }).transform(({ action }) => action.data);
const task = z.object({ data: fields }).transform(({ data }) => data);
const PRESSES = new Map<unknown, z.ZodType<Record<string, unknown>>>([
  ['adaptiveCard/action', execute],
  ['task/fetch', task],
  ['task/submit', task],
]);

interface Parts {
  handlers: ChatHandlers;
  notebook: Notebook;
  directory: Directory;
  roster: Roster;
  replies: Replies;
  log: Logger;
}

const placeOf = (activity: Activity): Place => ({
  kind: isPersonal(activity) ? 'direct' : 'shared',
  conversation: conversationOf(activity),
});

const fingerprint = ({ type, id, conversation, from, text, value }: Activity) =>
  `teams:activity:${createHash('sha256')
    .update(JSON.stringify([type, id, conversation.id, from.id, text, value]))
    .digest('base64url')}`;

const usesDialog = ({ name }: Activity) => name !== 'adaptiveCard/action';
const notice = (activity: Activity, text: string): Answer => ({
  status: 200,
  body: noticeAnswer(text, usesDialog(activity)),
});

/** What Signoff does with each verified activity. */
export class Turns {
  readonly #underWay = new Set<Promise<unknown>>();
  /** A press that Teams delivers again gets the answer that it missed. */
  readonly #answers = new LRUCache<string, Promise<Answer>>({ max: 500, ttl: 60_000 });

  constructor(private readonly parts: Parts) {}

  async take(activity: Activity, arrived: number): Promise<Answer> {
    const deadline = arrived + ANSWER_WITHIN_MS;
    const inTime = (work: Promise<Answer>) => within(deadline - performance.now(), this.#track(work));
    if (activity.type !== 'invoke') return (await inTime(this.#hear(activity))) ?? { status: 200 };
    if (!PRESSES.has(activity.name)) return { status: 501 };
    const key = fingerprint(activity);
    const answer = (activity.id && this.#answers.get(key)) || this.#press(activity, key, deadline);
    this.#answers.set(key, answer);
    return (await inTime(answer)) ?? notice(activity, STILL_WORKING);
  }

  async settle(): Promise<void> {
    await within(ANSWER_WITHIN_MS, Promise.allSettled(this.#underWay));
  }

  async #hear(activity: Activity): Promise<Answer> {
    const { type, action, membersRemoved, recipient } = activity;
    const { directory, roster, handlers } = this.parts;
    const removed = action === 'remove' || membersRemoved?.some(({ id }) => id === recipient?.id);
    await (removed ? directory.unlearn(activity) : directory.learn(activity));
    if (type === 'message') await this.#command(activity, typedText(activity));
    if (type !== 'installationUpdate' && type !== 'conversationUpdate') return { status: 200 };

    // A change to a team reaches all of its standard channels, and the event names none of them.
    const { team, channel } = activity.channelData ?? {};
    const subject = channel?.id ?? conversationOf(activity);
    const changed =
      team && (subject === team.id || !/^channel/.test(activity.channelData?.eventType ?? ''))
        ? undefined
        : subject;
    roster.forget(changed);
    await handlers.readersChanged('teams', changed);
    if (action === 'add' && isPersonal(activity)) await this.#command(activity, 'help');
    return { status: 200 };
  }

  async #command(activity: Activity, text: string): Promise<void> {
    const { handlers, replies } = this.parts;
    const sender = await this.#admit(activity, fingerprint(activity));
    if (!sender) return;
    const reply = await handlers.command({ sender, place: placeOf(activity), text });
    const sentence = await replies.deliver(activity, sender, reply);
    if (sentence) await replies.say(activity, sentence);
  }

  async #press(activity: Activity, key: string, deadline: number): Promise<Answer> {
    const { handlers, directory, replies, log } = this.parts;
    let sender: Sender | undefined;
    try {
      await directory.learn(activity);
      sender = await this.#admit(activity, key);
    } catch (error) {
      log.error({ err: error }, 'Could not take a press from Teams');
      this.#answers.delete(key);
      return notice(activity, UNAVAILABLE);
    }
    if (!sender) return notice(activity, ALREADY_TAKEN);

    const { [ACTION_KEY]: action, ...rest } =
      PRESSES.get(activity.name)?.safeParse(activity.value).data ?? {};
    const typed = Object.entries(activity.name === 'task/fetch' ? {} : rest);
    const inDialog = activity.name === 'task/submit';
    const reply = await handlers.press({
      sender,
      action: typeof action === 'string' ? action : '',
      inputs: Object.fromEntries(
        typed.filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
      ),
      ...(inDialog
        ? { place: { kind: 'dialog' } }
        : { place: placeOf(activity), message: activity.replyToId ?? undefined }),
    });
    if (reply.kind === 'notice') {
      if (performance.now() > deadline && !reply.quiet)
        await replies.whisper(sender, textMessage(reply.text));
      return notice(activity, reply.text);
    }
    // What was drawn for a dialog stays in it, whatever kind of reply it came in.
    if (inDialog || (reply.kind === 'dialog' && usesDialog(activity)))
      return { status: 200, body: dialogAnswer(reply.view) };
    return notice(
      activity,
      (await replies.deliver(activity, sender, reply)) ?? 'Signoff has answered in this conversation.',
    );
  }

  /** The sender, unless some replica has had this activity before. */
  async #admit(activity: Activity, key: string): Promise<Sender | undefined> {
    const sender = await this.parts.roster.senderOf(activity);
    return !activity.id || (await this.parts.notebook.first(key)) ? sender : undefined;
  }

  #track<T>(work: Promise<T>): Promise<T> {
    const done = () => this.#underWay.delete(work);
    this.#underWay.add(work);
    work.then(done, done);
    return work;
  }
}

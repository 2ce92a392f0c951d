import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { ChatHandlers, Reply, Sender, TeamsStore } from '../chat/platform.ts';
import { within } from '../operations/within.ts';
import {
  type Activity,
  channelOf,
  isFromPhone,
  isPersonal,
  isTeamWide,
  placeOf,
  threadRootOf,
  typedText,
} from './activity.ts';
import type { Answer } from './adapter.ts';
import type { Directory } from './directory.ts';
import { isPress, isRefresh, pressOf, sightingOf, usesDialog } from './press.ts';
import { dialogAnswer, noticeAnswer, textMessage } from './render.ts';
import type { Replies } from './replies.ts';
import type { Roster } from './roster.ts';

/** Teams waits five seconds for an answer, the way there and back included. */
const ANSWER_WITHIN_MS = 4_000;

const STILL_WORKING = 'This is taking a while. Signoff is still working on it.';
const ALREADY_TAKEN = 'Signoff already had this press. If nothing changes, press again.';
const KEPT_TRUE = 'Signoff keeps this card up to date.';
const UNAVAILABLE = 'Signoff could not take this press, and did nothing. Try again in a moment.';

interface Parts {
  handlers: ChatHandlers;
  store: TeamsStore;
  directory: Directory;
  roster: Roster;
  replies: Replies;
  log: Logger;
}

const fingerprint = ({ type, id, conversation, from, text, value }: Activity) =>
  `teams:activity:${createHash('sha256')
    .update(JSON.stringify([type, id, conversation.id, from.id, text, value]))
    .digest('base64url')}`;

const notice = (activity: Activity, text: string): Answer => ({
  status: 200,
  body: noticeAnswer(text, usesDialog(activity)),
});

/** What Signoff does with each verified activity. */
export class Activities {
  readonly #underWay = new Set<Promise<unknown>>();
  /** A press that Teams delivers again gets the answer that it missed. */
  readonly #answers = new LRUCache<string, Promise<Answer>>({ max: 500, ttl: 60_000 });

  constructor(private readonly parts: Parts) {}

  async take(activity: Activity, arrived: number): Promise<Answer> {
    const deadline = arrived + ANSWER_WITHIN_MS;
    const inTime = (work: Promise<Answer>) => within(deadline - performance.now(), this.#track(work));
    if (activity.type !== 'invoke') return (await inTime(this.#hear(activity))) ?? { status: 200 };
    if (!isPress(activity)) return { status: 501 };
    const noted = this.#track(this.#noteSeen(activity));
    // Teams takes a card or a sentence. A card would stand in for the message, and could miss its next edit.
    if (isRefresh(activity))
      return within(deadline - performance.now(), noted).then(() => notice(activity, KEPT_TRUE));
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
    const removed = action === 'remove' || membersRemoved?.some(({ id }) => id === recipient?.id);
    await (removed ? this.parts.directory.unlearn(activity) : this.#learn(activity));
    if (type === 'installationUpdate' || type === 'conversationUpdate') {
      await this.#readersChanged(isTeamWide(activity) ? undefined : channelOf(activity));
    }
    if (isPress(activity)) await Promise.all([this.#noteSeen(activity), this.#submit(activity)]);
    else if (type === 'message') await this.#command(activity, typedText(activity));
    else if (action === 'add' && isPersonal(activity)) await this.#command(activity, 'help');
    return { status: 200 };
  }

  /** Whoever it is, since an outsider's look is the one that most needs a card to be redrawn. */
  async #noteSeen(activity: Activity): Promise<void> {
    const sighting = sightingOf(activity);
    if (sighting) await this.parts.handlers.messageSeen(sighting);
  }

  async #learn(activity: Activity): Promise<void> {
    const { directory } = this.parts;
    await directory.learn(activity);
    if (await directory.learnSharing(activity)) await this.#readersChanged(channelOf(activity));
  }

  #readersChanged(conversation?: string): Promise<void> {
    this.parts.roster.forget(conversation);
    return this.parts.handlers.readersChanged('teams', conversation);
  }

  async #command(activity: Activity, text: string): Promise<void> {
    const { handlers, replies, directory } = this.parts;
    const mentioned = await directory.mentionedIn(activity);
    const sender = await this.#admit(activity, fingerprint(activity));
    if (!sender) return;
    const command = { sender, place: placeOf(activity), text, mentioned, thread: threadRootOf(activity) };
    const reply = await this.#withNames(await handlers.command(command));
    if (reply.kind === 'notice' && reply.quiet) return;
    const sentence = await replies.deliver(activity, sender, reply);
    if (sentence) await replies.say(activity, sender, sentence, reply.kind === 'notice' && reply.discreet);
  }

  async #withNames(reply: Reply): Promise<Reply> {
    return reply.kind === 'notice'
      ? reply
      : { ...reply, view: await this.parts.directory.withNames(reply.view) };
  }

  /** A press that came as a message, whose answer cannot carry a notice. */
  async #submit(activity: Activity): Promise<void> {
    const { handlers, replies } = this.parts;
    const sender = await this.#admit(activity, fingerprint(activity));
    if (!sender) return;
    const reply = await this.#withNames(await handlers.press(pressOf(activity, sender)));
    if (reply.kind === 'notice' && reply.quiet) return;
    const sentence = await replies.deliver(activity, sender, reply);
    if (sentence) await replies.sayPrivately(activity, sender, sentence);
  }

  async #press(activity: Activity, key: string, deadline: number): Promise<Answer> {
    const { handlers, replies, log } = this.parts;
    let sender: Sender | undefined;
    try {
      await this.#learn(activity);
      sender = await this.#admit(activity, key);
    } catch (error) {
      log.error({ err: error }, 'Could not take a press from Teams');
      this.#answers.delete(key);
      return notice(activity, UNAVAILABLE);
    }
    if (!sender) return notice(activity, ALREADY_TAKEN);

    const press = pressOf(activity, sender);
    const reply = await this.#withNames(await handlers.press(press));
    if (reply.kind === 'notice') {
      if (performance.now() > deadline && !reply.quiet)
        await replies.whisper(sender, textMessage(reply.text));
      return notice(activity, reply.text);
    }
    // What was drawn for a dialog stays in it, whatever kind of reply it came in.
    if (press.place.kind === 'dialog' || (reply.kind === 'dialog' && press.canOpenDialog))
      return { status: 200, body: dialogAnswer(reply.view, isFromPhone(activity)) };
    return notice(
      activity,
      (await replies.deliver(activity, sender, reply)) ?? 'Signoff has answered in this conversation.',
    );
  }

  /** The sender, unless some replica has had this activity before. */
  async #admit(activity: Activity, key: string): Promise<Sender | undefined> {
    const sender = await this.parts.roster.senderOf(activity);
    return !activity.id || (await this.parts.store.first(key)) ? sender : undefined;
  }

  #track<T>(work: Promise<T>): Promise<T> {
    const done = () => this.#underWay.delete(work);
    this.#underWay.add(work);
    work.then(done, done);
    return work;
  }
}

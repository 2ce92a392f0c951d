import { hash } from 'node:crypto';
import type { LRUCache } from 'lru-cache';
import { ANYONE, type Audience } from '../../audience/audience.ts';
import type { Copy, LeasedJob } from '../../operations/outbox.ts';
import { PRIORITY } from '../../rules/jobs.ts';
import { personAudience, sharedAudience } from '../audiences.ts';
import type { Chat } from '../feature.ts';
import { DeliveryError, type Platform, type Thread } from '../platform.ts';
import type { View } from '../view.ts';
import { ViewContext } from '../view-context.ts';
import { tagOf } from './adopt.ts';
import { Throttled } from './budget.ts';
import type { Lanes } from './lanes.ts';
import { type Destination, isDirect, type MessagePlan, placeOf, userOf } from './plan.ts';
import type { Pressed, Presses } from './presses.ts';
import { findLost, keyOf } from './search.ts';
import { isSurplus, redrawExposed } from './takedown.ts';
import type { Threads } from './threads.ts';
import type { Ticket } from './token-bucket.ts';

/** With this many posts already turned away in a conversation, a card joins the summary instead. */
const LONGEST_BACKLOG = 2;
/** A job that falls due within this long of a person's answer is taken to show that answer. */
const ANSWER_COMMITS_MS = 500;

/** What all of a process's sends share. */
export interface SendState {
  lanes: Lanes;
  presses: Presses;
  /** The conversations in which a send has lately found outsiders. */
  widened: LRUCache<string, true>;
  threads: Threads;
}

/** Posts and edits the copies of one subject, and checks who reads the conversation at each send. */
export class MessageSender {
  /** A lookup failed, so a copy shows less than it might. */
  readersUnknown = false;
  /** The places where no earlier post is in doubt any more. */
  readonly searched = new Set<string>();
  private readonly showingText = new Set<string>();

  constructor(
    private readonly chat: Chat,
    private readonly shared: SendState,
    private readonly job: LeasedJob,
    private readonly plan: MessagePlan,
  ) {}

  /** The new copy, or undefined if none is wanted and none was made before. */
  async create(platform: Platform, destination: Destination, wanted: boolean): Promise<Copy | undefined> {
    const { job, plan } = this;
    const { address, bare = false } = destination;
    if (!wanted && !(job.dirty && platform.find)) return undefined;
    const conversation = isDirect(destination)
      ? await platform.directConversation(userOf(destination))
      : address;
    const where = { subject: job.subject, platform: platform.name, address, conversation, bare };
    const blank = { postedAt: this.chat.core.store.now(), digest: '', exposed: false, ...where };

    const placing = await this.shared.threads.placing(job.subject, plan.thread, destination);
    // Once a run, because what a search found may turn out to be deleted, and would be found again.
    const isInDoubt = job.dirty && !this.searched.has(placeOf(destination));
    const lost = isInDoubt && (await findLost(this.chat, where, job, wanted, placing.thread()));
    this.searched.add(placeOf(destination));
    if (lost) return { ...blank, message: lost, exposed: !isDirect(destination) };
    if (!wanted) return undefined;
    if (plan.fold?.when === 'now') return { ...blank, message: null };

    const lane = this.shared.lanes.of(platform.name, conversation, 'post');
    const ticket = this.ticketIn(conversation);
    return lane.enqueue(async () => {
      lane.backlog.delete(job.subject);
      const post = (view: View, thread?: Thread) =>
        lane.send(() =>
          platform.budget.spend('post', conversation, ticket, () =>
            platform.post(conversation, view, keyOf(job.subject), tagOf(this.chat, blank), thread),
          ),
        );
      let thread = placing.thread();
      try {
        const copy = await this.send(platform, blank, (view) =>
          post(view, thread).catch((error) => {
            const failure = error instanceof DeliveryError && error.failure;
            if (!thread || (failure !== 'refused' && failure !== 'gone')) throw error;
            // Someone may have deleted the top of the thread, or locked it.
            thread = undefined;
            return post(view);
          }),
        );
        if (!thread) await placing.postedAtTop(copy);
        return copy;
      } catch (error) {
        if (!(error instanceof Throttled) || plan.fold?.when !== 'posts back up') throw error;
        if (lane.backlog.size >= LONGEST_BACKLOG) {
          platform.budget.withdraw('post', conversation, ticket);
          return { ...blank, message: null };
        }
        lane.backlog.add(job.subject);
        throw error;
      }
    });
  }

  /** Throws `gone` if the message is no longer there, or had to be deleted. */
  async refresh(platform: Platform, copy: Copy): Promise<Copy> {
    const { message } = copy;
    // A message with no id cannot be edited. Whoever looks at it has it adopted under another address.
    if (!message) return { ...copy, exposed: false };
    return this.send(platform, copy, async (view, { digest, exposed }) => {
      if (digest !== copy.digest)
        await this.edit(platform, { ...copy, message }, view, copy.exposed && !exposed);
      return message;
    });
  }

  /** Whether the copy shows any `Written` text. */
  showedText(copy: Copy): boolean {
    return copy.exposed || this.showingText.has(placeOf(copy));
  }

  private async edit(
    platform: Platform,
    copy: Copy & { message: string },
    view: View,
    hides: boolean,
  ): Promise<void> {
    const { job, plan } = this;
    const { conversation, message } = copy;
    const pressed = this.shared.presses.of(copy, message);
    if (pressed && (await editThroughPress(platform, pressed, view))) return;

    const awaited = pressed?.unanswered || (plan.answeredAt ?? 0) > job.waitingSince - ANSWER_COMMITS_MS;
    const ticket = this.ticketIn(conversation, awaited);
    const send = (request: 'update' | 'delete', work: () => Promise<void>) =>
      this.shared.lanes
        .of(platform.name, conversation, 'edit')
        .send(() => platform.budget.spend(request, conversation, ticket, work));
    const remove = async () => {
      await send('delete', () => platform.delete(conversation, message));
      throw new DeliveryError('gone', 'deleted');
    };

    // A lookup that failed is no reason to delete anything.
    const mayGo = hides && isSurplus(job, copy) && (plan.finished ?? !plan.wanted) && !this.readersUnknown;
    if (mayGo && platform.budget.isPaced('update', conversation)) return remove();
    try {
      await send('update', () => platform.update(conversation, message, view));
      if (pressed) pressed.unanswered = false;
    } catch (error) {
      if (error instanceof DeliveryError && error.failure === 'uneditable' && !this.readersUnknown)
        return remove();
      throw error;
    }
  }

  /** What a person waits for is as urgent as a takedown. Takedowns are no agent's, so conversations share them. */
  private ticketIn(conversation: string, awaited = false): Ticket {
    const { subject, agent, priority: own } = this.job;
    const priority = awaited ? PRIORITY.takedown : own;
    const party = `${priority} ${!awaited && own === PRIORITY.takedown ? conversation : agent}`;
    // Short, because it is sent to the other replicas.
    return { subject, priority, party: hash('sha1', party, 'base64').slice(0, 8) };
  }

  private async send(
    platform: Platform,
    copy: Omit<Copy, 'message'>,
    deliver: (view: View, drawn: Pick<Copy, 'digest' | 'exposed'>) => Promise<string>,
  ): Promise<Copy> {
    const drawFor = async (audience: Audience) => {
      const context = new ViewContext(this.chat.core, audience);
      const view = this.plan.view(context, copy);
      const digest = hash('sha1', JSON.stringify(view), 'base64');
      if (context.showedText) this.showingText.add(placeOf(copy));
      const exposed = context.needsWatching;
      const message = await deliver(view, { digest, exposed });
      return Object.assign({}, copy, { message, digest, exposed });
    };
    try {
      return await drawFor(await this.audienceOf(platform, copy));
    } catch (error) {
      // What anyone may see is always small, and still leads to the whole through Review.
      if (error instanceof DeliveryError && error.failure === 'too_large') return drawFor(ANYONE);
      throw error;
    }
  }

  private async audienceOf(platform: Platform, copy: Omit<Copy, 'message'>): Promise<Audience> {
    const { rulebook } = this.chat.core;
    if (isDirect(copy)) return personAudience(rulebook.directory.personAt(platform.name, userOf(copy)));
    const readers = copy.bare ? 'unknown' : await platform.readers(copy.conversation);
    if (readers === 'unknown' && !copy.bare) this.readersUnknown = true;
    const audience = sharedAudience(rulebook, platform.name, copy.conversation, readers);
    if (readers !== 'unknown' && audience.kind === 'shared' && audience.readers === 'outsiders')
      await this.hideEarlier(platform, copy.conversation);
    return audience;
  }

  /** Outsiders read here, so older cards are redrawn now: the event of their joining may have been lost. */
  private async hideEarlier(platform: Platform, conversation: string): Promise<void> {
    const { widened } = this.shared;
    if (this.job.priority === PRIORITY.takedown || widened.has(conversation)) return;
    widened.set(conversation, true);
    await redrawExposed(this.chat, platform, conversation);
  }
}

/** Edits through the press's response URL. False if it has none left to use, or the edit is refused. */
async function editThroughPress(platform: Platform, pressed: Pressed, view: View): Promise<boolean> {
  if (!pressed.responseUrl || !platform.updatePressed || pressed.editsLeft-- <= 0) return false;
  try {
    await platform.updatePressed(pressed.responseUrl, view);
    pressed.unanswered = false;
    return true;
  } catch (error) {
    pressed.responseUrl = undefined;
    // The job must learn that this edit may have landed, even if the other way is closed for now.
    if (error instanceof DeliveryError && error.failure !== 'uncertain') return false;
    throw error;
  }
}

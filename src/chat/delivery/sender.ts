import { hash } from 'node:crypto';
import { ANYONE, type Audience } from '../../audience/audience.ts';
import type { Copy, LeasedJob } from '../../operations/outbox.ts';
import { personAudience, sharedAudience } from '../audiences.ts';
import type { Chat } from '../feature.ts';
import { DeliveryError, type Platform } from '../platform.ts';
import type { View } from '../view.ts';
import { ViewContext } from '../view-context.ts';
import { tagOf } from './adopt.ts';
import { type Lanes, Throttled } from './lanes.ts';
import { type Destination, isDirect, type MessagePlan, userOf } from './plan.ts';
import { findLost, keyOf } from './search.ts';

/** With this many posts already turned away in a conversation, a card joins the summary instead. */
const LONGEST_BACKLOG = 2;

/** Makes the copies of one subject true, judging the audience at each send. */
export class MessageSender {
  /** A lookup failed, so a copy shows less than it might. */
  guessed = false;

  constructor(
    private readonly chat: Chat,
    private readonly lanes: Lanes,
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
    const blank = { ...where, postedAt: this.chat.core.store.now(), digest: '', exposed: false };

    const lost = job.dirty && (await findLost(this.chat, where, job));
    if (lost) return { ...blank, message: lost, exposed: !isDirect(destination) };
    if (!wanted) return undefined;
    if (plan.fold?.when === 'now') return { ...blank, message: null };

    const lane = this.lanes.of(platform.name, conversation, 'post');
    return lane.enqueue(async () => {
      lane.backlog.delete(job.subject);
      try {
        return await this.send(platform, blank, (view) =>
          lane.send(() => platform.post(conversation, view, keyOf(job.subject), tagOf(this.chat, blank))),
        );
      } catch (error) {
        if (!(error instanceof Throttled) || plan.fold?.when !== 'posts back up') throw error;
        if (lane.backlog.size >= LONGEST_BACKLOG) return { ...blank, message: null };
        lane.backlog.add(job.subject);
        throw error;
      }
    });
  }

  async refresh(platform: Platform, copy: Copy): Promise<Copy> {
    const { conversation, message } = copy;
    // A message with no id cannot be edited. Whoever looks at it has it adopted under another address.
    if (!message) return { ...copy, exposed: false };
    const lane = this.lanes.of(platform.name, conversation, 'edit');
    return this.send(platform, copy, async (view, digest) => {
      if (digest !== copy.digest) await lane.send(() => platform.update(conversation, message, view));
      return message;
    });
  }

  private async send(
    platform: Platform,
    copy: Omit<Copy, 'message'>,
    deliver: (view: View, digest: string) => Promise<string>,
  ): Promise<Copy> {
    const drawFor = async (audience: Audience) => {
      const context = new ViewContext(this.chat.core, audience);
      const view = this.plan.view(context, copy);
      const digest = hash('sha1', JSON.stringify(view), 'base64');
      return {
        ...copy,
        message: await deliver(view, digest),
        digest,
        exposed: context.exposed && audience.kind === 'shared',
      };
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
    if (readers === 'unknown' && !copy.bare) this.guessed = true;
    return sharedAudience(rulebook, platform.name, copy.conversation, readers);
  }
}

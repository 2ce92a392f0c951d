import { setTimeout as delay } from 'node:timers/promises';
import type { RespondArguments, RespondFn, ViewResponseAction } from '@slack/bolt';
import { despiteThrottling, REPLY_PATIENCE_MS } from '../chat/delivery/throttling.ts';
import type { Reply } from '../chat/platform.ts';
import type { View } from '../chat/view.ts';
import { within } from '../operations/within.ts';
import type { Client } from './client.ts';
import { rethrow, toDeliveryError } from './errors.ts';
import { noticeView, renderMessage, renderModal } from './render.ts';

/** Slack allows three seconds for an ack and for a trigger, the network's time included. */
const ACK_BY_MS = 2_000;
const PLACEHOLDER_BY_MS = 1_000;
/** Slack does not confirm an ack, and an update that overtook one would be overwritten by it. */
const ACK_SETTLES_MS = 300;

const WORKING = noticeView('One moment…');
const NOT_OPENED = 'Slack did not open the dialog. Please try again.';

/** A modal's `callback_id` says where it was opened, so that the Home tab behind it is kept true. */
export type Opener = 'conversation' | 'home';

interface Interaction<Body = never> {
  /** The handler at work. Whatever it changes is stored by the time that this resolves. */
  work: Promise<Reply>;
  ack(body?: Body): Promise<void>;
}

const viewOf = (reply: Reply): View => (reply.kind === 'notice' ? noticeView(reply.text) : reply.view);
const isQuiet = (reply: Reply) => reply.kind === 'notice' && reply.quiet;

/** Left unsaid, `replace_original` lets the answer to a click overwrite the card for everyone. */
const ephemeral = (view: View, replace = false) => ({
  ...renderMessage(view),
  response_type: 'ephemeral' as const,
  replace_original: replace,
});

/** Acks each interaction in time and takes its reply to the sender, and to nobody else. */
export class Replies {
  /** For each modal, the view that is on its way there. */
  private readonly latest = new Map<string, Reply>();

  constructor(private readonly client: Pick<Client, 'web' | 'withFallback'>) {}

  async toCommand(
    { work, ack }: Interaction<RespondArguments>,
    { trigger, respond }: { trigger: string; respond: RespondFn },
  ): Promise<void> {
    const early = await within(ACK_BY_MS, work);
    if (early && early.kind !== 'dialog') return ack(isQuiet(early) ? undefined : ephemeral(viewOf(early)));
    await ack();
    await this.inConversation(await work, trigger, respond, false);
  }

  async toPressOnMessage(
    interaction: Interaction,
    press: { trigger: string; respond: RespondFn; opensDialog: boolean; onEphemeral: boolean },
  ): Promise<void> {
    const { trigger, respond, opensDialog, onEphemeral } = press;
    const reply = await this.unlessPlaceholder(interaction, opensDialog && trigger, 'conversation');
    if (reply) await this.inConversation(reply, trigger, respond, onEphemeral);
  }

  async toPressOnHome(interaction: Interaction, trigger: string): Promise<void> {
    // Home has nowhere else to show a reply, so any slow press needs the placeholder.
    const reply = await this.unlessPlaceholder(interaction, trigger, 'home');
    if (reply && !isQuiet(reply)) await this.open(trigger, viewOf(reply), 'home');
  }

  async toPressInModal({ work, ack }: Interaction, modal: string, opener: Opener): Promise<void> {
    await within(ACK_BY_MS, work).then(() => ack());
    await this.update(modal, await work, opener);
  }

  async toSubmit(
    { work, ack }: Interaction<ViewResponseAction>,
    modal: string,
    opener: Opener,
  ): Promise<void> {
    const early = await within(ACK_BY_MS, work);
    await ack({ response_action: 'update', view: renderModal(early ? viewOf(early) : WORKING, opener) });
    if (!early) await this.update(modal, await delay(ACK_SETTLES_MS, work), opener);
  }

  /** Acks a press and returns its reply, unless that was so slow that it went into a placeholder modal. */
  private async unlessPlaceholder({ work, ack }: Interaction, trigger: string | false, opener: Opener) {
    const acked = within(ACK_BY_MS, work).then(() => ack());
    const placeholder = async () => {
      if (!trigger || (await within(PLACEHOLDER_BY_MS, work))) return undefined;
      return this.open(trigger, WORKING, opener).catch(() => undefined);
    };
    const [modal, reply] = await Promise.all([placeholder(), work, acked]);
    if (!modal) return reply;
    await this.update(modal, reply, opener);
    return undefined;
  }

  private async inConversation(reply: Reply, trigger: string, respond: RespondFn, mayReplace: boolean) {
    if (isQuiet(reply)) return;
    if (reply.kind !== 'dialog') {
      const replace = mayReplace && reply.kind === 'message' && reply.replace;
      await this.client.withFallback(ephemeral(viewOf(reply), replace), respond);
      return;
    }
    try {
      await this.open(trigger, reply.view, 'conversation');
    } catch (error) {
      await this.client.withFallback(ephemeral(reply.opener ?? noticeView(NOT_OPENED)), respond);
      throw toDeliveryError(error);
    }
  }

  private async open(trigger_id: string, view: View, opener: Opener): Promise<string | undefined> {
    const { web, withFallback } = this.client;
    const opened = await withFallback(renderModal(view, opener), (form) =>
      web.views.open({ trigger_id, view: form }),
    );
    return opened.view?.id;
  }

  /** Until this lands, the modal shows a state that has passed. So it waits out a rate limit, unless overtaken. */
  private async update(view_id: string, reply: Reply, opener: Opener): Promise<void> {
    const { web, withFallback } = this.client;
    const isLatest = () => this.latest.get(view_id) === reply;
    this.latest.set(view_id, reply);
    try {
      await despiteThrottling(REPLY_PATIENCE_MS, async () => {
        if (!isLatest()) return;
        const modal = renderModal(viewOf(reply), opener);
        await withFallback(modal, (view) => web.views.update({ view_id, view })).catch(rethrow);
      });
    } finally {
      if (isLatest()) this.latest.delete(view_id);
    }
  }
}

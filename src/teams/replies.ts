import type { Logger } from 'pino';
import type { Budget } from '../chat/delivery/budget.ts';
import { despiteThrottling, REPLY_PATIENCE_MS } from '../chat/delivery/throttling.ts';
import { type ChatHandlers, DeliveryError, type Reply, type Sender } from '../chat/platform.ts';
import type { View } from '../chat/view.ts';
import { type Activity, conversationOf, isPersonal, withoutThread } from './activity.ts';
import type { Address, Connector } from './connector.ts';
import type { Directory } from './directory.ts';
import { codeOf } from './failures.ts';
import { isPress, isTargeted } from './press.ts';
import { cardMessage, textMessage } from './render.ts';
import { TARGETED_KEY } from './render-buttons.ts';

const SENT_TO_CHAT = 'The answer is in your personal chat with Signoff.';
const NO_CHAT =
  'That answer is private, and Signoff cannot write to you. Add the app for yourself and ask there.';
const NOT_SHOWN = 'Signoff took your request, but Teams would not show the answer.';

const failed = (error: unknown, failure: DeliveryError['failure']) =>
  error instanceof DeliveryError && error.failure === failure;

/** Turns a handler's reply into messages. Nothing here throws: by now the handler has acted. */
export class Replies {
  constructor(
    private readonly connector: Connector,
    private readonly directory: Directory,
    private readonly budget: Budget,
    private readonly handlers: ChatHandlers,
    private readonly log: Logger,
  ) {}

  /** Sends the views in a reply, and returns the sentence that is left to tell the sender, if any. */
  async deliver(activity: Activity, sender: Sender, reply: Reply): Promise<string | undefined> {
    try {
      if (reply.kind === 'notice') return reply.text;
      if (isTargeted(activity)) return await this.#deliverTargeted(activity, sender, reply);
      if (reply.kind === 'dialog')
        return await this.#withoutDialog(activity, sender, reply.view, reply.opener);
      const message =
        (reply.replace && (await this.#replace(activity, threadOf(activity), cardMessage(reply.view)))) ||
        (await this.#post(activity, reply.view));
      if (message && !isPersonal(activity) && !reply.forAnyone)
        await this.handlers.replyPosted('teams', conversationOf(activity), message);
      return undefined;
    } catch (error) {
      this.#report(error);
      return NOT_SHOWN;
    }
  }

  /** Answers a command as openly as it was typed. A `discreet` answer goes to the personal chat, if there is one. */
  async say(activity: Activity, sender: Sender, text: string, discreet = false): Promise<void> {
    if (isTargeted(activity)) return this.sayPrivately(activity, sender, text);
    const whispered = discreet && !isPersonal(activity) && (await this.whisper(sender, textMessage(text)));
    const message = textMessage(whispered ? SENT_TO_CHAT : text);
    await this.#send(threadOf(activity), message).catch((error) => this.#report(error));
  }

  async sayPrivately(activity: Activity, sender: Sender, text: string): Promise<void> {
    if (isTargeted(activity) && (await this.#target(activity, textMessage(text)))) return;
    if (text !== SENT_TO_CHAT) await this.whisper(sender, textMessage(text));
  }

  /** True if the message reached the sender's personal chat. */
  async whisper(sender: Sender, message: object): Promise<boolean> {
    if (sender.membership === 'foreigner') return false;
    try {
      await this.#send(await this.directory.addressOf(await this.directory.chatWith(sender.user)), message);
      return true;
    } catch (error) {
      this.#report(error);
      return false;
    }
  }

  /**
   * For the sender alone, or in their personal chat, and never for the conversation. A targeted message may be
   * retained with the conversation, so it holds only what its readers may see.
   */
  async #deliverTargeted(activity: Activity, sender: Sender, reply: Exclude<Reply, { kind: 'notice' }>) {
    const view = reply.kind === 'dialog' ? reply.opener : reply.view;
    if (view) {
      const message = cardMessage(view, { [TARGETED_KEY]: 'yes' });
      if (await this.#target(activity, message, reply.kind === 'message' && reply.replace)) return undefined;
    }
    return (await this.whisper(sender, cardMessage(view ?? reply.view))) ? SENT_TO_CHAT : NO_CHAT;
  }

  /** True if Teams took the targeted message. */
  async #target(activity: Activity, message: object, replace = false): Promise<boolean> {
    const address = targetOf(activity);
    try {
      if (!(replace && (await this.#replace(activity, address, message)))) await this.#send(address, message);
      return true;
    } catch (error) {
      this.#report(error);
      return false;
    }
  }

  /** Only a button made for it can open a dialog, and a private view goes to no shared conversation. */
  async #withoutDialog(
    activity: Activity,
    sender: Sender,
    view: View,
    opener?: View,
  ): Promise<string | undefined> {
    if (!isPersonal(activity)) {
      if (!opener) return (await this.whisper(sender, cardMessage(view))) ? SENT_TO_CHAT : NO_CHAT;
      await this.#post(activity, opener);
    } else if (opener && view.blocks.some(({ type }) => type === 'input')) {
      await this.#post(activity, opener);
    } else {
      await this.#post(activity, view).catch((error) => {
        if (!opener || !failed(error, 'too_large')) throw error;
        return this.#post(activity, opener);
      });
    }
    return undefined;
  }

  async #replace(activity: Activity, address: Address, message: object): Promise<string | undefined> {
    const { replyToId } = activity;
    if (!isPress(activity) || !replyToId) return undefined;
    try {
      await this.#patiently('update', address, () => this.connector.update(address, replyToId, message));
      return replyToId;
    } catch (error) {
      if (failed(error, 'gone')) return undefined;
      throw error;
    }
  }

  #post(activity: Activity, view: View): Promise<string> {
    return this.#send(threadOf(activity), cardMessage(view));
  }

  #send(address: Address, message: object): Promise<string> {
    return this.#patiently('post', address, () => this.connector.post(address, message));
  }

  #patiently<T>(request: 'post' | 'update', { conversation }: Address, send: () => Promise<T>): Promise<T> {
    return despiteThrottling(REPLY_PATIENCE_MS, () =>
      this.budget.counted(request, withoutThread(conversation), send),
    );
  }

  #report(error: unknown): void {
    this.log.warn({ code: codeOf(error) }, 'Could not send a reply in Teams');
  }
}

const threadOf = ({ serviceUrl, conversation }: Activity): Address => ({
  serviceUrl,
  conversation: conversation.id,
});

/** A targeted message at the top of a channel starts no thread, so its answer goes to the top as well. */
function targetOf(activity: Activity): Address {
  const { serviceUrl, conversation, from } = activity;
  const own = isPress(activity) ? activity.replyToId : activity.id;
  const isAtTop = conversation.id.endsWith(`;messageid=${own}`);
  return { serviceUrl, conversation: isAtTop ? conversationOf(activity) : conversation.id, onlyFor: from.id };
}

import { randomUUID } from 'node:crypto';
import { readAnswer } from './answers.ts';
import { type Action, type Card, MOST_REFRESHED } from './card-schema.ts';
import { actionsOf, inputsOf, type Reading, readCard, topActionsOf } from './reading.ts';
import type { Activity, ActivitySender, Delivery, SendOptions } from './sender.ts';
import { type Account, type Conversation, Message, opaqueId, type PersonKind, type World } from './world.ts';

export interface PersonOptions {
  kind?: PersonKind;
  owner?: boolean;
  /** Their client has the faults that are reported of phones: no `Action.Execute`, and no `ActionSet` in a dialog. */
  phone?: boolean;
  /** The Entra object id. Default: a random one. */
  id?: string;
  /** Whether the app is already in their personal scope. Default: true for members and guests. */
  installed?: boolean;
}

export interface Dialog {
  card: Card;
  seen: Reading;
  /** The message whose button opened it. */
  origin: Message;
}

export interface Outcome extends Delivery {
  /** What the bot posted in the conversation while this person waited for its answer. */
  replies: Message[];
  /** A short text for this person alone: a toast, or all that a dialog has to say. */
  notice?: string;
  dialog?: Dialog;
  /** Set when Teams would show its own error: no answer in five seconds, or an invalid one. */
  error?: string;
  /** Delivers the very same activity again. */
  redeliver(options?: SendOptions): Promise<Outcome>;
}

export interface PressOptions extends SendOptions {
  /** By the input's id or label. The rest keep their initial values. */
  inputs?: Record<string, string>;
  /** Which button, counting from 0, where several have the label. */
  nth?: number;
}

type Invoke = 'adaptiveCard/action' | 'task/fetch' | 'task/submit';

const OTHER_TENANT = '00000000-0000-4000-8000-0000000000ff';

const escapeHtml = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function filledIn(card: Card, action: Action, given: Record<string, string> = {}): Record<string, string> {
  const inputs = inputsOf(card, action);
  const values = new Map(inputs.map(({ id, value }) => [id, value]));
  for (const [key, value] of Object.entries(given)) {
    const input = inputs.find(({ id, label }) => id === key || label === key);
    if (!input) throw new Error(`There is no input "${key}"`);
    if (value && input.choices && !input.choices.includes(value))
      throw new Error(`"${key}" has no choice "${value}"`);
    values.set(input.id, value);
  }
  // Teams leaves out the inputs that are empty.
  return Object.fromEntries([...values].filter(([, value]) => value));
}

/** Someone at a Teams client. */
export class Person implements Account {
  readonly id: string;
  readonly teamsId = `29:${opaqueId()}`;
  readonly kind: PersonKind;
  readonly owner: boolean;
  readonly tenantId: string;
  readonly chat: Conversation;
  readonly #phone: boolean;
  readonly #world: World;
  readonly #sender: ActivitySender;

  constructor(
    world: World,
    sender: ActivitySender,
    readonly name: string,
    { kind = 'member', id = randomUUID(), installed, owner = false, phone = false }: PersonOptions,
  ) {
    const local = kind === 'member' || kind === 'guest';
    this.#world = world;
    this.#sender = sender;
    this.id = id;
    this.kind = kind;
    this.owner = owner;
    this.#phone = phone;
    this.tenantId = local ? world.identity.tenantId : OTHER_TENANT;
    this.chat = world.add({
      id: `a:${opaqueId()}`,
      name,
      kind: 'personal',
      membership: { members: new Set([this]), app: (installed ?? local) ? 'installed' : 'absent' },
    });
    world.accounts.set(id, this).set(this.teamsId, this);
  }

  /** Types to the bot: after a mention, except in the personal chat. */
  say(
    conversation: Conversation,
    words: string,
    options: SendOptions & { thread?: Message } = {},
  ): Promise<Outcome> {
    this.#mustBeIn(conversation);
    const { bot } = this.#world;
    const tag = `<at>${bot.name}</at>`;
    const mentions = conversation.kind !== 'personal';
    const thread = options.thread?.thread ?? options.thread?.id;
    const typed = { text: mentions ? `@${bot.name} ${words}` : words, textFormat: 'plain' };
    const { id } = this.#world.post(conversation, this, typed, thread);
    const { text, entities } = this.#withMentions(conversation, words);
    const activity = {
      ...this.#sender.activity('message', this, conversation, thread ?? id),
      id,
      textFormat: 'plain',
      text: mentions ? `${tag}\u00a0${text}\n` : text,
      attachments: [{ contentType: 'text/html', content: `<p>${escapeHtml(typed.text)}</p>` }],
      entities: [
        ...(mentions ? [{ type: 'mention', text: tag, mentioned: bot }] : []),
        ...entities,
        this.#clientInfo,
      ],
    };
    return this.#deliver(activity, conversation, options);
  }

  /** Picks a command from the `/` menu, which leaves out the slash. Only the bot and this person see it. */
  slash(
    conversation: Conversation,
    words: string,
    options: SendOptions & { thread?: Message } = {},
  ): Promise<Outcome> {
    this.#mustBeIn(conversation);
    if (conversation.kind === 'personal' || !this.#world.hasSlashCommands)
      throw new Error(`Signoff has no slash commands in ${conversation.name}`);
    const thread = options.thread?.thread ?? options.thread?.id;
    const { id } = this.#world.post(
      conversation,
      this,
      { text: `/${words}`, textFormat: 'plain' },
      thread,
      this,
    );
    const { text, entities } = this.#withMentions(conversation, words);
    const activity = {
      ...this.#sender.activity('message', this, conversation, thread ?? id),
      id,
      recipient: { ...this.#world.bot, isTargeted: true },
      text,
      entities: [...entities, this.#clientInfo],
    };
    return this.#deliver(activity, conversation, options);
  }

  /** `@name` mentions someone, except in the personal chat. Each word of a name gets a tag, and no Entra id. */
  #withMentions(conversation: Conversation, words: string) {
    const entities: object[] = [];
    let text = escapeHtml(words);
    const people = conversation.kind === 'personal' ? [] : [...new Set(this.#world.accounts.values())];
    for (const { name, teamsId } of people.sort((one, other) => other.name.length - one.name.length)) {
      const typed = new RegExp(`(?<!\\w)@${escapeHtml(name).replace(/[^\w ]/g, '\\$&')}(?!\\w)`, 'g');
      text = text.replace(typed, () => {
        const own = name.split(' ').map((word) => ({
          type: 'mention',
          text: `<at>${escapeHtml(word)}</at>`,
          mentioned: { id: teamsId, name: word },
        }));
        entities.push(...own);
        return own.map((entity) => entity.text).join('&nbsp;');
      });
    }
    return { text, entities };
  }

  /** Presses the button with this label, on a message or in a dialog. */
  press(target: Message | Dialog, label: string, options: PressOptions = {}): Promise<Outcome> {
    const inDialog = !(target instanceof Message);
    const card = inDialog ? target.card : target.content.card;
    const working = inDialog && this.#phone ? topActionsOf : actionsOf;
    const action = card && working(card).filter(({ title }) => title === label)[options.nth ?? 0];
    if (!card || !action || action.type === 'Action.OpenUrl') {
      throw new Error(`There is no button "${label}" on:\n${target.seen.text}`);
    }
    const { msteams, ...own } = action.data ?? {};
    const data = {
      ...own,
      ...(action.associatedInputs !== 'none' && filledIn(card, action, options.inputs)),
    };
    if (inDialog) {
      if (action.type !== 'Action.Submit') throw new Error('Only Action.Submit works in a dialog');
      return this.invoke(target.origin, 'task/submit', data, options);
    }
    if (action.type === 'Action.Execute' && this.#phone) {
      if (!action.fallback) throw new Error('An Action.Execute with no fallback does nothing on a phone');
      return this.#submit(target, action.fallback.data, options);
    }
    if (action.type === 'Action.Execute') return this.invoke(target, 'adaptiveCard/action', data, options);
    if ((msteams as { type?: string } | undefined)?.type !== 'task/fetch') {
      throw new Error('An Action.Submit on a message must open a dialog');
    }
    return this.invoke(target, 'task/fetch', { ...data, type: 'task/fetch' }, options);
  }

  /** Has a message come into view. Undefined if their client then asks the bot nothing. */
  async look(message: Message, options: SendOptions = {}): Promise<Outcome | undefined> {
    const { action, userIds } = message.content.card?.refresh ?? {};
    const isSmall = message.conversation.membership.members.size <= MOST_REFRESHED;
    if (!action || !(userIds?.includes(this.teamsId) ?? isSmall)) return undefined;
    const override = { value: { action, trigger: 'automatic' } };
    return this.invoke(message, 'adaptiveCard/action', action.data, { override, ...options });
  }

  /** Sends any data as if a button on `message` held it, as a tampered client could. */
  invoke(message: Message, name: Invoke, data: unknown, options: SendOptions = {}): Promise<Outcome> {
    const { conversation, id, thread } = message;
    this.#mustBeIn(conversation);
    const value =
      name === 'adaptiveCard/action'
        ? { action: { type: 'Action.Execute', data }, trigger: 'manual' }
        : { data, context: { theme: 'default' } };
    const base = this.#sender.activity('invoke', this, conversation, thread ?? id);
    return this.#deliver(
      { ...base, name, value, replyToId: id, entities: [this.#clientInfo] },
      conversation,
      options,
      message,
    );
  }

  /** The whole conversation as plain text; nothing, for someone who is not in it. */
  sees(conversation: Conversation): string {
    if (!conversation.membership.members.has(this)) return '';
    return conversation.messages
      .filter((message) => message.isShownTo(this))
      .map(({ seen }) => seen.text)
      .join('\n\n');
  }

  get #clientInfo() {
    return { type: 'clientInfo', platform: this.#phone ? 'iOS' : 'Web' };
  }

  /** A plain Action.Submit is a message with no text, whose answer shows nothing. */
  #submit({ conversation, id, thread }: Message, value: unknown, options: SendOptions): Promise<Outcome> {
    const base = this.#sender.activity('message', this, conversation, thread ?? id);
    return this.#deliver({ ...base, value, replyToId: id }, conversation, options);
  }

  #mustBeIn({ membership, name }: Conversation): void {
    if (!membership.members.has(this)) throw new Error(`${this.name} is not in ${name}`);
  }

  async #deliver(
    activity: Activity,
    conversation: Conversation,
    options: SendOptions,
    origin?: Message,
  ): Promise<Outcome> {
    const before = conversation.messages.length;
    const delivery = await this.#sender.send(activity, options);
    const { card, ...shown } = origin ? readAnswer(delivery) : { card: undefined };
    const isDialog = activity.name !== 'adaptiveCard/action';
    return {
      ...delivery,
      ...shown,
      ...(card && origin && isDialog && { dialog: { card, seen: readCard(card), origin } }),
      replies: conversation.messages
        .slice(before)
        .filter((message) => message.from === 'bot' && message.isShownTo(this)),
      redeliver: (again) => this.#deliver(activity, conversation, { ...options, ...again }, origin),
    };
  }
}

import { randomUUID } from 'node:crypto';
import type { Card } from './card-schema.ts';
import { type Reading, readCard, readText } from './reading.ts';

/** A `foreigner` belongs to another tenant; an `anonymous` meeting attendee belongs to none. */
export type PersonKind = 'member' | 'guest' | 'foreigner' | 'anonymous';

export interface Account {
  name: string;
  kind: PersonKind;
  /** They own the teams that they are in, which a roster may give as their role. */
  owner: boolean;
  /** The Entra object id, which goes in `signoff.yaml`. */
  id: string;
  /** The `29:` id that Teams gives this person for this bot. */
  teamsId: string;
  tenantId: string;
  /** The personal chat with the bot. */
  chat: Conversation;
}

type ConversationKind = 'personal' | 'groupChat' | 'standard' | 'private' | 'shared';

/** The standard channels of a team share one of these; every other conversation has its own. */
export interface Membership {
  members: Set<Account>;
  app: 'installed' | 'absent' | 'removed';
}

export interface Conversation {
  id: string;
  name: string;
  kind: ConversationKind;
  /** For a channel, the id of its team, which is also the id of the team's General channel. */
  teamId?: string;
  membership: Membership;
  /** Leaves other tenants' people out of the roster, as the connector may for a shared channel. */
  partialRoster?: boolean;
  /** Oldest first. */
  messages: Message[];
}

export interface Content {
  text?: string;
  textFormat?: string;
  summary?: string;
  card?: Card;
}

export class Message {
  edits = 0;

  constructor(
    readonly id: string,
    readonly conversation: Conversation,
    readonly from: Account | 'bot',
    public content: Content,
    /** The id of the first message of the thread that this one answers. */
    readonly thread?: string,
    /** The one person who sees a targeted message. */
    readonly onlyFor?: Account,
  ) {}

  isShownTo(account: Account): boolean {
    return !this.onlyFor || this.onlyFor === account;
  }

  /** What a reader sees, and what in it would fire. */
  get seen(): Reading {
    const { card, text = '', textFormat } = this.content;
    return card ? readCard(card) : readText(text, textFormat);
  }
}

export type Change =
  | { type: 'posted' | 'updated' | 'deleted'; conversation: Conversation; message: Message }
  | { type: 'membership'; conversation: Conversation };

export interface Identity {
  appId: string;
  appPassword: string;
  tenantId: string;
}

/** As much of an app's manifest as changes what Teams does. */
export interface Manifest {
  bots: { supportsTargetedMessages?: boolean }[];
  webApplicationInfo?: { id: string };
  authorization?: { permissions: { resourceSpecific: { name: string }[] } };
}

/** Everything that exists in the simulated tenant. */
export class World {
  /** By Entra object id and by `29:` id. */
  readonly accounts = new Map<string, Account>();
  readonly conversations = new Map<string, Conversation>();
  readonly listeners = new Set<(change: Change) => void>();
  readonly #messages = new Map<string, Message>();
  #lastId = Date.now();

  /** With no manifest, the app may do everything. */
  constructor(
    readonly identity: Identity,
    private readonly manifest?: Manifest,
  ) {}

  get hasSlashCommands(): boolean {
    return !this.manifest || this.manifest.bots.some((bot) => bot.supportsTargetedMessages);
  }

  /** Whether the bot is told who joins and leaves a private or shared channel. */
  get hearsOfChannelMembers(): boolean {
    if (!this.manifest) return true;
    const { webApplicationInfo, authorization } = this.manifest;
    const granted =
      webApplicationInfo?.id === this.identity.appId && authorization?.permissions.resourceSpecific;
    return (granted || []).some(({ name }) => name === 'ChannelMember.Read.Group');
  }

  get bot() {
    return { id: `28:${this.identity.appId}`, name: 'Signoff' };
  }

  nextId(): string {
    return String(++this.#lastId);
  }

  add(conversation: Omit<Conversation, 'messages'>): Conversation {
    const added = { ...conversation, messages: [] };
    this.conversations.set(added.id, added);
    return added;
  }

  post(
    conversation: Conversation,
    from: Account | 'bot',
    content: Content,
    thread?: string,
    onlyFor?: Account,
  ): Message {
    const message = new Message(this.nextId(), conversation, from, content, thread, onlyFor);
    conversation.messages.push(message);
    this.#messages.set(message.id, message);
    this.announce({ type: 'posted', conversation, message });
    return message;
  }

  find(conversation: Conversation, id: string): Message | undefined {
    const message = this.#messages.get(id);
    return message?.conversation === conversation ? message : undefined;
  }

  edit(message: Message, content: Content): void {
    message.content = content;
    message.edits++;
    this.announce({ type: 'updated', conversation: message.conversation, message });
  }

  remove(message: Message): void {
    const { conversation } = message;
    if (!this.#messages.delete(message.id)) return;
    conversation.messages.splice(conversation.messages.indexOf(message), 1);
    this.announce({ type: 'deleted', conversation, message });
  }

  announce(change: Change): void {
    for (const listener of this.listeners) listener(change);
  }
}

export const opaqueId = () => randomUUID().replaceAll('-', '');

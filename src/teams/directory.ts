import { LRUCache } from 'lru-cache';
import { DeliveryError, type Mentioned, type TeamsStore } from '../chat/platform.ts';
import type { Mention, Span, View } from '../chat/view.ts';
import { excerpt } from '../chat/view-context.ts';
import {
  type Activity,
  channelOf,
  conversationOf,
  isPersonal,
  othersMentioned,
  tenantsOf,
} from './activity.ts';
import type { Cloud } from './cloud.ts';
import type { Address, Connector } from './connector.ts';
import { codeOf, NOT_INSTALLED } from './failures.ts';

const MOST_TEAMS = 50;
const LONGEST_NAME = 60;

const KEYS = {
  latestServiceUrl: 'teams:service-url',
  teams: 'teams:installed-teams',
  serviceUrl: (conversation: string) => `teams:service-url:${conversation}`,
  shared: (channel: string) => `teams:shared:${channel}`,
  name: (user: string) => `teams:name:${user}`,
  user: (teamsId: string) => `teams:user:${teamsId}`,
  chat: (user: string) => `teams:chat:${user}`,
};

/** Where the app is installed and how to get there, as authenticated activities have told any replica. */
export class Directory {
  /** An empty string stands for no entry. */
  readonly #recent = new LRUCache<string, string>({ max: 20_000, ttl: 30_000 });

  constructor(
    private readonly cloud: Cloud,
    private readonly store: TeamsStore,
    private readonly connector: Connector,
  ) {}

  async learn(activity: Activity): Promise<void> {
    const { serviceUrl, channelData, from } = activity;
    const conversation = conversationOf(activity);
    await this.#write(KEYS.latestServiceUrl, serviceUrl);
    await this.#write(KEYS.serviceUrl(conversation), serviceUrl);
    if (isPersonal(activity) && from.aadObjectId)
      await this.#write(KEYS.chat(from.aadObjectId), conversation);
    if (activity.type === 'message' && from.aadObjectId && from.name)
      await this.#write(KEYS.name(from.aadObjectId), excerpt(from.name, LONGEST_NAME));
    if (activity.type === 'message' && from.aadObjectId)
      await this.#write(KEYS.user(from.id), from.aadObjectId);
    const team = channelData?.team?.id;
    if (!team) return;
    const teams = new Set(await this.#teams()).add(team);
    await this.#write(KEYS.teams, [...teams].slice(-MOST_TEAMS).join(' '));
  }

  /** True if this activity is the first to show that its channel is a shared one. */
  async learnSharing(activity: Activity): Promise<boolean> {
    const { channel, eventType } = activity.channelData ?? {};
    const key = KEYS.shared(channelOf(activity));
    const isShared =
      eventType === 'channelShared' ||
      [channel?.type, channel?.membershipType].some((type) => type?.toLowerCase() === 'shared') ||
      tenantsOf(activity).some((tenant) => tenant !== this.cloud.tenantId);
    if (!isShared || (await this.#read(key))) return false;
    await this.#write(key, 'yes');
    return true;
  }

  async unlearn(activity: Activity): Promise<void> {
    const conversation = conversationOf(activity);
    const user = activity.from.aadObjectId;
    await this.#erase(KEYS.serviceUrl(conversation));
    if (isPersonal(activity) && user) await this.#erase(KEYS.chat(user));
    await this.#write(KEYS.teams, (await this.#teams()).filter((team) => team !== conversation).join(' '));
  }

  /** An install event names a team and not its channels, so most channels take the tenant's address. */
  async addressOf(conversation: string): Promise<Address> {
    const own = await this.#read(KEYS.serviceUrl(conversation));
    return { conversation, serviceUrl: this.cloud.trusts(own) ? own : await this.#tenantServiceUrl() };
  }

  /** Never from memory, since another replica may just have been told. */
  async isShared(channel: string): Promise<boolean> {
    return Boolean(await this.store.read(KEYS.shared(channel)));
  }

  /** Teams shows a mention by the name that it is given. Someone whom the config does not name gets theirs in Teams. */
  async withNames(view: View): Promise<View> {
    const isUnnamed = (span: Span): span is { mention: Mention } =>
      typeof span !== 'string' &&
      'mention' in span &&
      span.mention.name === `teams:${span.mention.user?.teams}`;
    if (!view.blocks.some((block) => block.type === 'text' && block.line.some(isUnnamed))) return view;
    const named = async (span: Span): Promise<Span> => {
      if (!isUnnamed(span)) return span;
      const name = await this.#read(KEYS.name(span.mention.user?.teams ?? ''));
      return { mention: { ...span.mention, name: name || span.mention.name } };
    };
    const blocks = view.blocks.map(async (block) =>
      block.type === 'text' ? { ...block, line: await Promise.all(block.line.map(named)) } : block,
    );
    return { ...view, blocks: await Promise.all(blocks) };
  }

  /** A mention need not carry an Entra id. That of anyone who has written to the bot, as to log in, is known. */
  mentionedIn(activity: Activity): Promise<Mentioned[]> {
    return Promise.all(
      othersMentioned(activity).map(async ({ id, words, user }) => ({
        words,
        user: user ?? (await this.store.read(KEYS.user(id))),
      })),
    );
  }

  async chatWith(user: string): Promise<string> {
    const known = await this.#read(KEYS.chat(user));
    if (known) return known;
    const chat = await this.openChat(user);
    await this.#write(KEYS.chat(user), chat);
    return chat;
  }

  /** By Entra id this needs a personal install. By the id on a team's roster, the team's install will do. */
  async openChat(user: string): Promise<string> {
    const serviceUrl = await this.#tenantServiceUrl();
    try {
      return await this.connector.openChat(serviceUrl, user);
    } catch (error) {
      const teamsId = codeOf(error) === NOT_INSTALLED && (await this.#findInTeams(user));
      if (!teamsId) throw error;
      return this.connector.openChat(serviceUrl, teamsId);
    }
  }

  async #findInTeams(user: string): Promise<string | undefined> {
    for (const team of await this.#teams()) {
      const member = await this.connector.member(await this.addressOf(team), user).catch((error) => {
        if (!(error instanceof DeliveryError && error.failure === 'refused')) throw error;
      });
      if (member?.tenantId === this.cloud.tenantId) return member.id;
    }
    return undefined;
  }

  async #teams(): Promise<string[]> {
    return (await this.#read(KEYS.teams)).split(' ').filter(Boolean);
  }

  async #tenantServiceUrl(): Promise<string> {
    const latest = await this.#read(KEYS.latestServiceUrl);
    return this.cloud.trusts(latest) ? latest : this.cloud.globalServiceUrl;
  }

  async #read(key: string): Promise<string> {
    const recent = this.#recent.get(key);
    if (recent !== undefined) return recent;
    const value = (await this.store.read(key)) ?? '';
    this.#recent.set(key, value);
    return value;
  }

  async #write(key: string, value: string): Promise<void> {
    if (this.#recent.get(key) === value) return;
    await this.store.write(key, value);
    this.#recent.set(key, value);
  }

  async #erase(key: string): Promise<void> {
    await this.store.erase(key);
    this.#recent.delete(key);
  }
}

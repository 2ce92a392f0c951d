import type { ConversationsInfoResponse, ConversationsMembersResponse, WebClient } from '@slack/web-api';
import type { Logger } from 'pino';
import { Lookups } from '../chat/lookups.ts';
import { DeliveryError, type Place, type Readers } from '../chat/platform.ts';
import { rethrow, toDeliveryError } from './errors.ts';
import type { People } from './people.ts';

/** Events drop these at once. The times bound how long a lost event can go unnoticed. */
const INFO_MS = 5_000;
/** Slack allows 50 `conversations.info` a minute, and a refused one would hold a card's arguments back. */
const INFO_SPACING_MS = 1_500;
const LONGEST_INFO_MS = 60_000;
const ROSTER_MS = 60_000;
const DIRECT_MS = 24 * 60 * 60_000;

type Info = NonNullable<ConversationsInfoResponse['channel']> & { user?: string };

interface Roster {
  members: Set<string>;
  /** Slack's `num_members` just before the roster was read. */
  count: number | undefined;
  readers?: Promise<Readers>;
}

const reachesOutside = (info: Info) =>
  info.is_ext_shared ||
  info.is_pending_ext_shared ||
  info.pending_shared?.length ||
  (info.is_shared && !info.is_org_shared);

/** Who reads a conversation. */
export class Conversations {
  private readonly infos: Lookups<Info> = new Lookups(
    () => Math.max(INFO_MS, Math.min(this.infos.keysInUse() * INFO_SPACING_MS, LONGEST_INFO_MS)),
    async (channel): Promise<Info> => {
      const response = await this.web.conversations.info({ channel, include_num_members: true });
      return response.channel ?? {};
    },
  );
  private readonly rosters = new Lookups(ROSTER_MS, async (channel): Promise<Roster> => {
    const count = (await this.infos.get(channel)).num_members;
    const members = new Set<string>();
    for await (const page of this.web.paginate('conversations.members', { channel, limit: 1000 })) {
      for (const member of (page as ConversationsMembersResponse).members ?? []) members.add(member);
    }
    return { members, count };
  });
  /** The person in one of the bot's own direct conversations, which never changes. */
  private readonly partners = new Lookups(DIRECT_MS, async (channel) => {
    try {
      const info = await this.infos.get(channel);
      return info.is_im ? info.user : undefined;
    } catch (error) {
      if (toDeliveryError(error).code === 'channel_not_found') return undefined;
      throw error;
    }
  });
  private readonly directs = new Lookups(DIRECT_MS, async (user) => {
    const { channel } = await this.web.conversations.open({ users: user });
    if (!channel?.id) throw new DeliveryError('later', 'unreadable_response');
    this.partners.set(channel.id, user);
    return channel.id;
  });

  constructor(
    private readonly web: WebClient,
    private readonly people: People,
    private readonly log: Logger,
  ) {}

  async readers(conversation: string): Promise<Readers> {
    try {
      const partner = await this.partner(conversation);
      if (partner) return await this.people.widest([partner]);
      if (reachesOutside(await this.infos.get(conversation))) return 'foreigners';
      return await this.judge(await this.roster(conversation));
    } catch (error) {
      const { code } = toDeliveryError(error);
      this.log.warn({ platform: 'slack', conversation, code }, 'Could not tell who reads a conversation');
      return 'unknown';
    }
  }

  async isMember(conversation: string, user: string): Promise<boolean> {
    try {
      const partner = await this.partner(conversation);
      return partner ? partner === user : (await this.roster(conversation)).members.has(user);
    } catch {
      return false;
    }
  }

  async place(conversation: string, user: string): Promise<Place> {
    const partner = await this.partner(conversation).catch(() => undefined);
    return { kind: partner === user ? 'direct' : 'shared', conversation };
  }

  async direct(user: string): Promise<string> {
    const membership = await this.people.membership(user).catch(rethrow);
    if (membership === 'foreigner') throw new DeliveryError('refused', 'user_of_another_organisation');
    return this.directs.get(user).catch(rethrow);
  }

  forget(conversation?: string): void {
    this.infos.forget(conversation);
    this.rosters.forget(conversation);
    if (conversation === undefined) this.people.forget();
  }

  /** The id's first letter only spares a lookup. Slack's answer alone makes a conversation direct. */
  private async partner(conversation: string): Promise<string | undefined> {
    return conversation.startsWith('D') ? this.partners.get(conversation) : undefined;
  }

  private async roster(conversation: string): Promise<Roster> {
    const { num_members } = await this.infos.get(conversation);
    const known = await this.rosters.get(conversation);
    if (known.count === num_members) return known;
    if (this.rosters.peek(conversation) === known) this.rosters.forget(conversation);
    return this.rosters.get(conversation);
  }

  private judge(roster: Roster): Promise<Readers> {
    roster.readers ??= this.people
      .identity()
      .then(({ user_id }) => this.people.widest([...roster.members].filter((member) => member !== user_id)))
      .catch((error) => {
        roster.readers = undefined;
        throw error;
      });
    return roster.readers;
  }
}

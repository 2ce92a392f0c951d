import type { ConversationsInfoResponse, WebClient } from '@slack/web-api';
import type { Logger } from 'pino';
import type { Budget } from '../chat/delivery/budget.ts';
import { Lookups } from '../chat/lookups.ts';
import { DeliveryError, type Place, type Readers } from '../chat/platform.ts';
import { within } from '../operations/within.ts';
import type { ChannelIds } from './channel-ids.ts';
import { rethrow, toDeliveryError } from './errors.ts';
import type { Organisation } from './organisation.ts';
import type { People } from './people.ts';
import { heedingRetryAfter } from './retry-after.ts';

/** Events drop these at once. The times bound how long a lost event can go unnoticed. */
const INFO_MS = 5_000;
/** Slack allows 50 `conversations.info` a minute, and a refused one would hold a card's arguments back. */
const INFO_SPACING_MS = 1_500;
const LONGEST_INFO_MS = 60_000;
/** For an answer that came when the replicas had few lookups left. The roster still shows who joins meanwhile. */
const SCARCE_INFO_MS = 300_000;
const ROSTER_MS = 60_000;
const DIRECT_MS = 24 * 60 * 60_000;
/** A command waits this long to learn whether it was typed in the bot's own direct conversation. */
const PLACE_PATIENCE_MS = 1_000;
const MOST_JUDGEMENTS = 5;
/** Judging this many at once leaves over half a minute's `conversations.info` for new cards. */
const FEW_CHANNELS = 20;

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
    () =>
      this.budget.hasSpare('readers', '')
        ? Math.max(INFO_MS, Math.min(this.infos.keysInUse() * INFO_SPACING_MS, LONGEST_INFO_MS))
        : SCARCE_INFO_MS,
    async (channel): Promise<Info> => {
      const response = await this.web.conversations.info({ channel, include_num_members: true });
      return response.channel ?? {};
    },
  );
  private readonly rosters = new Lookups(ROSTER_MS, async (channel): Promise<Roster> => {
    const count = (await this.infos.get(channel)).num_members;
    return { members: await this.readMembers(channel), count };
  });
  private readonly open = heedingRetryAfter((users: string) => this.web.conversations.open({ users }));
  /** The judgements under way. */
  private readonly judging = new Set<{ channel: string; overtaken: boolean }>();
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
    const { channel } = await this.open(user);
    if (!channel?.id) throw new DeliveryError('later', 'unreadable_response');
    this.partners.set(channel.id, user);
    return channel.id;
  });

  constructor(
    private readonly web: WebClient,
    private readonly organisation: Organisation,
    private readonly people: People,
    private readonly ids: ChannelIds,
    private readonly budget: Budget,
    private readonly log: Logger,
  ) {}

  async readers(conversation: string): Promise<Readers> {
    try {
      // A judgement that a change has overtaken may not show it, so it is thrown away.
      for (let tries = 0; tries < MOST_JUDGEMENTS; tries++) {
        const judgement = { channel: await this.ids.current(conversation), overtaken: false };
        this.judging.add(judgement);
        const readers = await this.readersOf(judgement.channel).finally(() => this.judging.delete(judgement));
        if (!judgement.overtaken) return readers;
      }
      throw new DeliveryError('later', 'members_keep_changing');
    } catch (error) {
      return this.unknown(conversation, error);
    }
  }

  async listedReaders(conversation: string): Promise<Readers> {
    try {
      return await this.judge({ members: await this.readMembers(conversation), count: undefined });
    } catch (error) {
      return this.unknown(conversation, error);
    }
  }

  /** The first few of this person's channels that the bot can see. A guest has no more than a few. */
  async channelsOf(user: string): Promise<string[]> {
    const types = 'public_channel,private_channel';
    const pages = await Promise.all(
      (await this.organisation.workspaces()).map((team_id) =>
        this.web.users.conversations({ user, team_id, types, exclude_archived: true, limit: 200 }),
      ),
    );
    return pages
      .flatMap(({ channels = [] }) => channels.flatMap(({ id }) => id ?? []))
      .slice(0, FEW_CHANNELS);
  }

  async isMember(conversation: string, user: string): Promise<boolean> {
    try {
      const partner = await this.partner(conversation);
      return partner ? partner === user : (await this.membersOf(conversation)).has(user);
    } catch {
      return false;
    }
  }

  async absentFrom(conversation: string, users: string[]): Promise<string[]> {
    const members = await this.membersOf(conversation).catch(() => undefined);
    return users.filter((user) => members && !members.has(user));
  }

  async describe(conversation: string): Promise<Info> {
    return this.infos.get(await this.ids.current(conversation));
  }

  /** Asks Slack, whatever is cached. */
  async readMembers(conversation: string): Promise<Set<string>> {
    const channel = await this.ids.current(conversation);
    const members = new Set<string>();
    let cursor: string | undefined;
    do {
      const page = await this.web.conversations.members({ channel, cursor, limit: 1000 });
      for (const member of page.members ?? []) members.add(member);
      cursor = page.response_metadata?.next_cursor || undefined;
    } while (cursor);
    return members;
  }

  async place(conversation: string, user: string): Promise<Place> {
    const lookup = this.partner(conversation);
    const partner = lookup && (await within(PLACE_PATIENCE_MS, lookup).catch(() => undefined));
    if (partner === user) return { kind: 'direct', conversation };
    return {
      kind: 'shared',
      conversation: await this.ids.asConfigured(conversation).catch(() => conversation),
    };
  }

  async direct(user: string): Promise<string> {
    const membership = await this.people.membership(user).catch(rethrow);
    if (membership === 'foreigner') throw new DeliveryError('refused', 'user_of_another_organisation');
    return this.directs.get(user).catch(rethrow);
  }

  forget(conversation?: string): void {
    const channel = this.ids.forget(conversation);
    this.infos.forget(channel);
    this.rosters.forget(channel);
    if (channel === undefined) this.people.forget();
    for (const judgement of this.judging)
      judgement.overtaken ||= (channel ?? judgement.channel) === judgement.channel;
  }

  private unknown(conversation: string, error: unknown): Readers {
    const { code } = toDeliveryError(error);
    this.log.warn({ platform: 'slack', conversation, code }, 'Could not tell who reads a conversation');
    return 'unknown';
  }

  private async readersOf(channel: string): Promise<Readers> {
    const partner = await this.partner(channel);
    if (partner) return this.people.widest([partner]);
    if (reachesOutside(await this.infos.get(channel))) return 'foreigners';
    return this.judge(await this.roster(channel));
  }

  private async membersOf(conversation: string): Promise<Set<string>> {
    return (await this.roster(await this.ids.current(conversation))).members;
  }

  /** The id's first letter only spares a lookup. Slack's answer alone makes a conversation direct. */
  private partner(conversation: string): Promise<string | undefined> | undefined {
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
    roster.readers ??= this.organisation
      .identity()
      .then(({ user_id }) => this.people.widest([...roster.members].filter((member) => member !== user_id)))
      .catch((error) => {
        roster.readers = undefined;
        throw error;
      });
    return roster.readers;
  }
}

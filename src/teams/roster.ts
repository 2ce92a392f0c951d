import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Budget } from '../chat/delivery/budget.ts';
import { despiteThrottling } from '../chat/delivery/throttling.ts';
import { Lookups } from '../chat/lookups.ts';
import { DeliveryError, type Readers, type Sender } from '../chat/platform.ts';
import { within } from '../operations/within.ts';
import { type Activity, conversationOf, tenantsOf } from './activity.ts';
import type { Address, Connector, Member } from './connector.ts';
import type { Directory } from './directory.ts';
import { codeOf } from './failures.ts';

/** Teams allows a conversation one roster read a second, taken over an hour. This uses half of that. */
const FRESH_MS_PER_READ = 2_000;
const MEMBERSHIP_FRESH_MS = 60_000;
const MEMBERSHIP_WAIT_MS = 1_500;
const THROTTLED_WAIT_MS = 2_000;
const MOST_PAGES = 100;
/** Teams refreshes a card for everyone in a conversation of this many, and otherwise for this many who are named. */
const MOST_REFRESHERS = 60;

const WIDEST_FIRST = ['foreigners', 'unproven', 'guests', 'members'] as const;
const STANDING = { members: 'member', guests: 'guest', unproven: 'guest', foreigners: 'foreigner' } as const;

interface Listing {
  readers: Readers;
  reads: number;
  /** Each person's Teams id, by their Entra id. */
  ids: Map<string, string>;
}

/** What has been asked about single members of one conversation. */
interface Members {
  byUser: Lookups<Member>;
  bySender: Lookups<Member, Address>;
}

/** Who is in a conversation, and on what footing. Whatever the roster does not prove is taken for the worse. */
export class Roster {
  readonly #readers = new Lookups<Listing>(
    ({ reads }) => reads * FRESH_MS_PER_READ,
    (conversation) =>
      this.#readAll(conversation).catch((error) => {
        this.log.warn({ conversation, code: codeOf(error) }, 'Could not read a Teams roster');
        return { readers: 'unknown', reads: 0.5, ids: new Map() };
      }),
  );
  readonly #members = new LRUCache<string, Members>({
    max: 10_000,
    memoMethod: (conversation) => ({
      byUser: new Lookups(FRESH_MS_PER_READ, async (user) =>
        this.#readOne(await this.directory.addressOf(conversation), user),
      ),
      bySender: new Lookups(MEMBERSHIP_FRESH_MS, (id, address) => this.#readOne(address, id)),
    }),
    dispose({ byUser, bySender }) {
      byUser.forget();
      bySender.forget();
    },
  });

  constructor(
    private readonly tenantId: string,
    private readonly connector: Connector,
    private readonly directory: Directory,
    private readonly budget: Budget,
    private readonly log: Logger,
  ) {}

  async readers(conversation: string): Promise<Readers> {
    return (await this.#readers.get(conversation)).readers;
  }

  /** Whom a card must name to be refreshed, `first` and then anyone. It goes by the roster that was just read. */
  refreshers(conversation: string, first: string[]): string[] | undefined {
    const ids = this.#readers.peek(conversation)?.ids;
    if (!ids || ids.size <= MOST_REFRESHERS) return undefined;
    const named = new Set([...first.flatMap((user) => ids.get(user) ?? []), ...ids.values()]);
    return [...named].slice(0, MOST_REFRESHERS);
  }

  isMember(conversation: string, user: string): Promise<boolean> {
    return this.#members
      .memo(conversation)
      .byUser.get(user)
      .then(Boolean, () => false);
  }

  /** The Entra ids of a team's members, without its guests. It throws unless it has read them all. */
  async fullMembers(team: string): Promise<string[]> {
    const address = await this.directory.addressOf(team);
    const users: string[] = [];
    let next: string | null | undefined;
    for (let reads = 0; reads < MOST_PAGES; reads++) {
      const page = await despiteThrottling(THROTTLED_WAIT_MS, () => this.connector.rosterPage(address, next));
      for (const member of page.members.filter((one) => this.#classify(one) === 'members'))
        users.push(...[member.aadObjectId ?? member.objectId ?? []].flat());
      next = page.continuationToken;
      if (!next) return users;
    }
    throw new DeliveryError('later', 'roster_too_long');
  }

  async senderOf(activity: Activity): Promise<Sender> {
    const { id, aadObjectId } = activity.from;
    const isLocal = aadObjectId && tenantsOf(activity).every((tenant) => tenant === this.tenantId);
    const membership = isLocal ? await this.#membershipOf(activity) : 'foreigner';
    return { platform: 'teams', user: aadObjectId || id, membership };
  }

  forget(conversation?: string): void {
    this.#readers.forget(conversation);
    if (conversation === undefined) this.#members.clear();
    else this.#members.delete(conversation);
  }

  async #membershipOf(activity: Activity): Promise<Sender['membership']> {
    const { serviceUrl, from } = activity;
    const conversation = conversationOf(activity);
    const { bySender } = this.#members.memo(conversation);
    const lookup = bySender.get(from.id, { serviceUrl, conversation }).catch(() => undefined);
    const member = await within(MEMBERSHIP_WAIT_MS, lookup);
    if (member) return STANDING[this.#classify(member)];
    // The people that a shared channel's roster leaves out are those of other organisations.
    return (await this.directory.isShared(conversation)) ? 'foreigner' : 'guest';
  }

  #readOne(address: Address, user: string): Promise<Member> {
    return this.budget.counted('roster', address.conversation, () => this.connector.member(address, user));
  }

  async #readAll(conversation: string): Promise<Listing> {
    const address = await this.directory.addressOf(conversation);
    const found = new Set<Readers>();
    const ids = new Map<string, string>();
    let reads = 0;
    let next: string | null | undefined;
    do {
      const page = await despiteThrottling(THROTTLED_WAIT_MS, () =>
        this.budget.counted('roster', conversation, () => this.connector.rosterPage(address, next)),
      );
      for (const member of page.members.filter(({ id }) => !id.startsWith('28:'))) {
        found.add(this.#classify(member));
        ids.set(member.aadObjectId ?? member.objectId ?? member.id, member.id);
      }
      next = page.continuationToken;
    } while (++reads < MOST_PAGES && next && !found.has('foreigners'));
    // Microsoft does not promise that a shared channel's roster is whole.
    if (next || (await this.directory.isShared(conversation))) found.add('unproven');
    return { readers: WIDEST_FIRST.find((readers) => found.has(readers)) ?? 'unknown', reads, ids };
  }

  #classify({ tenantId, userRole, userPrincipalName }: Member): keyof typeof STANDING {
    if (userRole === 'anonymous' || (tenantId && tenantId !== this.tenantId)) return 'foreigners';
    if (!tenantId) return 'unproven';
    if (userRole === 'guest' || userPrincipalName?.includes('#ext#')) return 'guests';
    return userRole === 'user' || userRole === 'owner' ? 'members' : 'unproven';
  }
}

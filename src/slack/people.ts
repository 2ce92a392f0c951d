import type { WebClient } from '@slack/web-api';
import { Lookups } from '../chat/lookups.ts';
import { isStopCommand } from '../chat/parse.ts';
import { DeliveryError, type Sender } from '../chat/platform.ts';
import { within } from '../operations/within.ts';
import { toDeliveryError } from './errors.ts';
import { Listing } from './listing.ts';
import { type Membership, membershipOf, type Organisation, type Profile } from './organisation.ts';
import { heedingRetryAfter } from './retry-after.ts';
import type { Change, SlackStore, StoredUser } from './store.ts';

const MINUTE = 60_000;
/** Events correct an answer at once, and the listing within minutes. If neither does, it counts this long. */
const TRUSTED_MS = 15 * MINUTE;
/** The listing would have renewed an answer of this age, so the person is not in it and needs `users.info`. */
const UNLISTED_MS = 8 * MINUTE;
const RENEW_AFTER_MS = 10 * MINUTE;
const WANTED_FOR_MS = 7 * 24 * 60 * MINUTE;
/** `users.info` allows 100 calls a minute, of which the background takes 60. */
const RENEWAL = { people: 5, everyMs: 4_500 };
const ASK_SINGLY_UP_TO = 80;
const ASK_AGAIN_UP_TO = 20;
/** How long a card waits in all for the listing, and for a second opinion on what is stored. */
const PATIENCE_MS = 1_000;
const SENDER_PATIENCE_MS = 1_000;
/** Who may stop something is in the config, so a stop allows only the time to read what is stored. */
const STOP_PATIENCE_MS = 200;

export const patienceFor = (command: string): number =>
  isStopCommand(command) ? STOP_PATIENCE_MS : SENDER_PATIENCE_MS;

const asReader = (membership: Membership) => (membership === 'deactivated' ? 'member' : membership);

/** No audience was judged by someone who was not known, and one who leaves makes none wider. */
const altersAudiences = ({ previous, membership }: Change): boolean =>
  previous !== null &&
  membership !== null &&
  membership !== 'deactivated' &&
  asReader(previous) !== membership;

/** Who belongs to the organisation that installed the bot. The answers are stored, so all replicas have them. */
export class People {
  readonly listing: Listing;
  /** Called when someone turns out to be another kind of reader than they were, with who if that is known. */
  onChange: (user: string | undefined) => Promise<void> = async () => {};
  /** Events that were sent before then may have reached nobody. */
  private readonly startedAt: number;
  private readonly memberships = new Lookups(MINUTE, async (user) => {
    const [membership = 'guest'] = await this.membershipsOf([user]);
    return membership;
  });
  private readonly info = heedingRetryAfter((user: string) => this.web.users.info({ user }));
  private readonly asking = new Map<string, Promise<void>>();

  constructor(
    private readonly web: WebClient,
    private readonly organisation: Organisation,
    private readonly store: SlackStore,
  ) {
    this.listing = new Listing(web, organisation, store, (people, askedAt) => this.record(people, askedAt));
    this.startedAt = store.now();
  }

  membership(user: string): Promise<Membership> {
    return this.memberships.get(user);
  }

  /**
   * `team` is the workspace or organisation that the request came from, if it says. Bolt accepts any.
   * Someone for whom Slack does not answer within `patienceMs` is a guest at best.
   */
  async sender(user: string, team: string | undefined, patienceMs = SENDER_PATIENCE_MS): Promise<Sender> {
    return { platform: 'slack', user, membership: await this.senderMembership(user, team, patienceMs) };
  }

  /** Whether any of these people is a guest or a foreigner, and which is the worst. */
  async widest(users: string[]): Promise<'members' | 'guests' | 'foreigners'> {
    const memberships = await this.membershipsOf(users);
    if (memberships.includes('foreigner')) return 'foreigners';
    return memberships.includes('guest') ? 'guests' : 'members';
  }

  /** From the store alone, which events and the background keep true, so it waits for no request. */
  async whoLeft(users: string[]): Promise<string[]> {
    const stored = await this.store.read(users);
    await this.want(users, stored);
    return stored.flatMap(({ id, membership }) => (membership && membership !== 'member' ? id : []));
  }

  /** Slack reports every new status and photo, and may do so late or out of order. */
  async heardOf(profile: Profile): Promise<void> {
    const { id = '' } = profile;
    const membership = membershipOf(profile, await this.organisation.identity());
    const [stored] = await this.store.read([id]);
    if (stored?.membership === membership) return;
    // A report may make someone an outsider. To be trusted more, they are looked up.
    if (membership === 'foreigner' || (membership === 'guest' && stored?.membership !== 'foreigner'))
      await this.record({ [id]: membership });
    else if (stored?.membership) await this.ask(id);
    this.memberships.forget(id);
  }

  /** Has the background look up those of these people whom the listing does not keep known. */
  async want(users: string[], stored?: StoredUser[]): Promise<void> {
    const since = this.store.now() - UNLISTED_MS;
    const rows = stored ?? (await this.store.read(users));
    const listed = new Set(rows.filter(({ askedAt }) => askedAt > since).map(({ id }) => id));
    const unlisted = users.filter((user) => !listed.has(user));
    if (unlisted.length > 0) await this.store.want(unlisted);
  }

  /** Looks up the next few of the wanted, unless a replica has just done so. */
  async renew(): Promise<void> {
    const { store } = this;
    const [since, before] = [store.now() - WANTED_FOR_MS, store.now() - RENEW_AFTER_MS];
    const due = await store.wanted(since, before, RENEWAL.people);
    if (due.length === 0 || !(await store.take('renewal', RENEWAL.everyMs))) return;
    for (const user of due) {
      await this.ask(user).catch(async (error) => {
        const { code, retryAfterMs } = toDeliveryError(error);
        // Otherwise they would stay at the head of the queue.
        if (/^user_not_/.test(code)) return this.record({ [user]: null }, store.now());
        if (retryAfterMs) await store.release('renewal', store.now() + retryAfterMs, null);
        throw error;
      });
    }
  }

  forget(): void {
    this.memberships.forget();
  }

  /** Throws unless all are known. It answers from the store, where an event outranks a lookup that it overtook. */
  private async membershipsOf(users: string[]): Promise<Membership[]> {
    const deadline = performance.now() + PATIENCE_MS;
    const briefly = (work: Promise<void>[]) => within(deadline - performance.now(), Promise.allSettled(work));
    let known = await this.trusted(users);
    await this.want(users, known);
    const inherited = () => known.filter(({ askedAt }) => askedAt < this.startedAt).map(({ id }) => id);
    if (users.length - known.length > ASK_SINGLY_UP_TO || inherited().length > ASK_AGAIN_UP_TO) {
      await briefly([this.listing.advance()]);
      known = await this.trusted(users);
    }
    const ids = new Set(known.map(({ id }) => id));
    const unknown = users.filter((user) => !ids.has(user));
    const again = inherited().length > ASK_AGAIN_UP_TO ? [] : inherited();
    if (unknown.length <= ASK_SINGLY_UP_TO && unknown.length + again.length > 0) {
      await Promise.all([
        ...unknown.map((user) => this.ask(user)),
        briefly(again.map((user) => this.ask(user))),
      ]);
      known = await this.trusted(users);
    }
    if (known.length < users.length) throw new DeliveryError('later', 'members_not_yet_known');
    return known.flatMap(({ membership }) => membership ?? []);
  }

  private async trusted(users: string[]): Promise<StoredUser[]> {
    const rows = await this.store.read(users);
    const since = this.store.now() - TRUSTED_MS;
    return rows.filter(({ membership, askedAt }) => membership && askedAt > since);
  }

  /** Callers who ask at once share one request. */
  private ask(user: string): Promise<void> {
    const lookUp = async () => {
      const askedAt = this.store.now();
      const [home, info] = await Promise.all([this.organisation.identity(), this.info(user)]);
      await this.record({ [user]: membershipOf(info.user ?? {}, home) }, askedAt);
    };
    const asking = this.asking.get(user) ?? lookUp().finally(() => this.asking.delete(user));
    this.asking.set(user, asking);
    return asking;
  }

  private async record(people: Record<string, Membership | null>, askedAt?: number): Promise<void> {
    if (!(await this.store.record(people, askedAt)).some(altersAudiences)) return;
    const [user, another] = Object.keys(people);
    await this.onChange(another ? undefined : user);
  }

  private async senderMembership(
    user: string,
    team: string | undefined,
    patienceMs: number,
  ): Promise<Sender['membership']> {
    const home =
      this.organisation.known ??
      (await within(patienceMs, this.organisation.identity()).catch(() => undefined));
    if (!home) return 'guest';
    const local = team !== undefined && (team === home.team_id || team === home.enterprise_id);
    if (team && !local && !home.enterprise_id) return 'foreigner';
    const membership =
      this.memberships.peek(user) ?? (await within(patienceMs, this.membership(user)).catch(() => undefined));
    if (membership) return membership === 'deactivated' ? 'guest' : membership;
    if (local) return 'guest';
    // However old the answer, it says which organisation someone belongs to.
    const [stored] = await this.store.read([user]).catch(() => []);
    return (stored?.membership ?? 'foreigner') === 'foreigner' ? 'foreigner' : 'guest';
  }
}

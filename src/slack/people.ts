import type { AuthTestResponse, WebClient } from '@slack/web-api';
import { Lookups } from '../chat/lookups.ts';
import { DeliveryError, type Sender } from '../chat/platform.ts';
import { rethrow } from './errors.ts';

const MEMBERSHIP_MS = 10 * 60_000;
/** `users.info` allows 100 calls a minute. `users.list` allows 20, of up to 1,000 people each. */
const LIST_ABOVE = 20;
const ASK_SINGLY_UP_TO = 60;

type Membership = Sender['membership'] | 'deactivated';

interface Profile {
  id?: string;
  team_id?: string;
  deleted?: boolean;
  is_restricted?: boolean;
  is_ultra_restricted?: boolean;
  enterprise_user?: { enterprise_id?: string };
}

/** `is_stranger` is no help here: it is false for an outsider who shares a channel with the bot. */
function membershipOf(profile: Profile, home: AuthTestResponse): Membership {
  const sameOrganisation =
    home.enterprise_id && profile.enterprise_user?.enterprise_id === home.enterprise_id;
  if (profile.team_id !== home.team_id && !sameOrganisation) return 'foreigner';
  if (profile.deleted) return 'deactivated';
  return profile.is_restricted || profile.is_ultra_restricted ? 'guest' : 'member';
}

/** Who belongs to the organisation that installed the bot. */
export class People {
  private readonly self = new Lookups(0, () => this.web.auth.test());
  private readonly memberships = new Lookups(MEMBERSHIP_MS, async (user) => {
    const [home, info] = await Promise.all([this.identity(), this.web.users.info({ user })]);
    return membershipOf(info.user ?? {}, home);
  });
  private cursor: string | undefined;
  private listing: Promise<void> | undefined;

  constructor(private readonly web: WebClient) {}

  /** The bot and its workspace. */
  identity(): Promise<AuthTestResponse> {
    return this.self.get('');
  }

  membership(user: string): Promise<Membership> {
    return this.memberships.get(user);
  }

  /** `team` is the workspace that the request came from. Bolt accepts any. */
  async sender(user: string, team: string | undefined): Promise<Sender> {
    return { platform: 'slack', user, membership: await this.senderMembership(user, team) };
  }

  /** Whether any of these people is a guest or a foreigner, and which is the worst. */
  async widest(users: string[]): Promise<'members' | 'guests' | 'foreigners'> {
    const unknown = () => users.filter((user) => !this.memberships.peek(user));
    try {
      for (let more = true; more && unknown().length > LIST_ABOVE; more = this.cursor !== undefined) {
        this.listing ??= this.listNextPage().finally(() => {
          this.listing = undefined;
        });
        await this.listing;
      }
    } catch (error) {
      if (unknown().length > ASK_SINGLY_UP_TO) throw error;
    }
    // Each try learns some more people, so a channel too large for one try is judged on a later one.
    await Promise.all(
      unknown()
        .slice(0, ASK_SINGLY_UP_TO)
        .map((user) => this.membership(user)),
    );
    if (unknown().length > 0) throw new DeliveryError('later', 'members_not_yet_known');
    const memberships = await Promise.all(users.map((user) => this.membership(user)));
    if (memberships.includes('foreigner')) return 'foreigners';
    return memberships.includes('guest') ? 'guests' : 'members';
  }

  /** One request, however many groups there are: a request for each would soon use up the 20 a minute. */
  async userGroups(): Promise<Map<string, string[]>> {
    const { team_id } = await this.identity().catch(rethrow);
    const list = await this.web.usergroups.list({ include_users: true, team_id }).catch(rethrow);
    return new Map(list.usergroups?.map(({ id = '', users = [] }) => [id, users]));
  }

  /** Slack reports every new status and photo. This says whether a report can alter an audience. */
  async hasMoved(profile: Profile): Promise<boolean> {
    const known = this.memberships.peek(profile.id ?? '');
    return membershipOf(profile, await this.identity()) !== (known ?? 'member');
  }

  forget(): void {
    this.memberships.forget();
    this.cursor = undefined;
  }

  private async senderMembership(user: string, team: string | undefined): Promise<Sender['membership']> {
    const home = await this.identity().catch(() => undefined);
    if (!home) return 'guest';
    const local = team === home.team_id;
    if (!local && !home.enterprise_id) return 'foreigner';
    const membership = await this.membership(user).catch(() => (local ? 'guest' : 'foreigner'));
    return membership === 'deactivated' ? 'guest' : membership;
  }

  /** Goes on where the last page ended, so that a rate limit delays a large directory and no more. */
  private async listNextPage(): Promise<void> {
    const home = await this.identity();
    const page = await this.web.users.list({ limit: 1000, cursor: this.cursor, team_id: home.team_id });
    for (const profile of page.members ?? [])
      this.memberships.set(profile.id ?? '', membershipOf(profile, home));
    this.cursor = page.response_metadata?.next_cursor || undefined;
  }
}

import type { AuthTeamsListResponse, AuthTestResponse, WebClient } from '@slack/web-api';
import { Lookups } from '../chat/lookups.ts';
import type { Sender } from '../chat/platform.ts';

/** How soon a workspace to which the app is added, or a user group in it, is noticed. */
const WORKSPACES_MS = 5 * 60_000;

export type Membership = Sender['membership'] | 'deactivated';

export interface Profile {
  id?: string;
  team_id?: string;
  deleted?: boolean;
  is_restricted?: boolean;
  is_ultra_restricted?: boolean;
  enterprise_user?: { enterprise_id?: string };
}

/** `is_stranger` is no help here: it is false for an outsider who shares a channel with the bot. */
export function membershipOf(profile: Profile, home: AuthTestResponse): Membership {
  const sameOrganisation =
    home.enterprise_id && profile.enterprise_user?.enterprise_id === home.enterprise_id;
  if (profile.team_id !== home.team_id && !sameOrganisation) return 'foreigner';
  if (profile.deleted) return 'deactivated';
  return profile.is_restricted || profile.is_ultra_restricted ? 'guest' : 'member';
}

/** Where the bot is installed: in one workspace, or org-wide in several of an Enterprise Grid. */
export class Organisation {
  private readonly self = new Lookups(0, () => this.web.auth.test());
  private readonly granted = new Lookups(WORKSPACES_MS, async () => {
    const ids: string[] = [];
    for await (const page of this.web.paginate('auth.teams.list', { limit: 1000 }))
      ids.push(...((page as AuthTeamsListResponse).teams ?? []).flatMap(({ id }) => id ?? []));
    return ids.sort();
  });
  /** The user groups that each workspace had when it was last asked. */
  private readonly groupsIn = new Map<string, { ids: string[]; at: number }>();

  constructor(private readonly web: WebClient) {}

  /** The bot and its workspace. In an org-wide install, `team_id` is the organisation's id and no workspace's. */
  identity(): Promise<AuthTestResponse> {
    return this.self.get('');
  }

  /** The same with no wait, once Slack has answered. */
  get known(): AuthTestResponse | undefined {
    return this.self.peek('');
  }

  /** The ids of the workspaces that have the app, in order. */
  async workspaces(): Promise<string[]> {
    const { is_enterprise_install, team_id = '' } = await this.identity();
    return is_enterprise_install ? this.granted.get('') : [team_id];
  }

  /**
   * One request for each workspace, however many groups there are: one for each group would soon use up the 20 a
   * minute. Of several workspaces, it asks those that have a `wanted` group, and the others only for one that it lacks.
   */
  async userGroups(wanted?: string[]): Promise<Map<string, string[]>> {
    const teams = await this.workspaces();
    const members = new Map<string, string[]>();
    const hasWanted = (team: string) => this.groupsIn.get(team)?.ids.some((id) => wanted?.includes(id));
    const isDue = (team: string) =>
      performance.now() - (this.groupsIn.get(team)?.at ?? -WORKSPACES_MS) >= WORKSPACES_MS;
    const order = wanted && teams.length > 1 ? [...teams.filter(hasWanted), ...teams.filter(isDue)] : teams;
    for (const team_id of new Set(order)) {
      const { usergroups = [] } = await this.web.usergroups.list({ include_users: true, team_id });
      this.groupsIn.set(team_id, { ids: usergroups.map(({ id = '' }) => id), at: performance.now() });
      for (const { id = '', users = [] } of usergroups) members.set(id, users);
      if (wanted?.every((id) => members.has(id))) break;
    }
    return members;
  }
}

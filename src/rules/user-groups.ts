import type { Learned, Rulebook } from '../config/rulebook.ts';
import type { Config } from '../config/schema/index.ts';
import { asUserGroup, type PlatformName } from '../config/schema/people.ts';

/** For how long Slack's word on who is in a user group gives rights. */
export const GROUPS_TRUSTED_MS = 60_000;

export const userGroupsIn = ({ groups }: Config, on?: PlatformName): string[] =>
  Object.values(groups)
    .flatMap((entry) => asUserGroup(entry) ?? [])
    .flatMap(({ platform, id }) => (platform === (on ?? platform) ? id : []));

/**
 * What is known once a platform has answered. A group that it does not list was disabled, or never existed.
 * The groups of another platform, which were `unanswered`, give no rights until that one answers too.
 */
export function withMembers(
  { config, learned }: Pick<Rulebook, 'config' | 'learned'>,
  members: ReadonlyMap<string, string[]>,
  unanswered: string[] = [],
): Learned {
  const answered = userGroupsIn(config).filter((id) => !unanswered.includes(id));
  const known = Object.entries({ ...learned.unconfirmedGroups, ...learned.slackGroups });
  return {
    ...learned,
    slackGroups: Object.fromEntries(answered.map((id) => [id, members.get(id)?.toSorted() ?? []])),
    unconfirmedGroups: Object.fromEntries(known.filter(([id]) => unanswered.includes(id))),
  };
}

/** Those of these people and groups, and of the groups inside them, for which Slack has not answered lately. */
export const unconfirmedAmong = ({ directory, learned }: Rulebook, names: readonly string[]): string[] =>
  directory
    .expand(names)
    .filter((name) => (directory.userGroupOf(name)?.id ?? '') in learned.unconfirmedGroups);

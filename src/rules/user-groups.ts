import type { Learned, Rulebook } from '../config/rulebook.ts';
import type { Config } from '../config/schema/index.ts';

/** For how long Slack's word on who is in a user group gives rights. */
export const GROUPS_TRUSTED_MS = 60_000;

export const userGroupsIn = ({ groups }: Config): string[] =>
  Object.values(groups).flatMap((group) => ('slack_group' in group ? group.slack_group : []));

/** What is known once Slack has answered. A group that it does not list was disabled, or never existed. */
export const withMembers = (
  { config, learned }: Pick<Rulebook, 'config' | 'learned'>,
  members: ReadonlyMap<string, string[]>,
): Learned => ({
  ...learned,
  slackGroups: Object.fromEntries(userGroupsIn(config).map((id) => [id, members.get(id)?.toSorted() ?? []])),
  unconfirmedGroups: {},
});

/** Those of these people and groups, and of the groups inside them, for which Slack has not answered lately. */
export const unconfirmedAmong = ({ directory, learned }: Rulebook, names: readonly string[]): string[] =>
  directory.expand(names).filter((name) => (directory.slackGroupOf(name) ?? '') in learned.unconfirmedGroups);

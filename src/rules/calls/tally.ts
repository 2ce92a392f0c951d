import type { Rulebook } from '../../config/rulebook.ts';
import { PLATFORMS } from '../../config/schema/people.ts';
import { userGroupsIn } from '../user-groups.ts';
import type { Ask, Progress, Vote } from './call.ts';

const MOST_NAMED = 5;

/** Who may answer, by today's config. */
export const eligible = (rulebook: Rulebook, ask: Ask): string[] =>
  rulebook.directory.peopleIn(ask.approvers).filter((person) => !isExcluded(rulebook, ask, person));

/** A Teams user whom the config does not name may be anyone who is known only in Slack, so neither answers for the other. */
export function isExcluded({ directory }: Rulebook, { excluded }: Ask, person: string): boolean {
  if (excluded === undefined || excluded === person) return excluded === person;
  const isStranger = (one: string, other: string) =>
    one.startsWith('teams:') && !directory.idsOf(other).teams;
  return isStranger(person, excluded) || isStranger(excluded, person);
}

/** The ask once escalation has added its people. */
export const widened = (ask: Ask, { sent }: Pick<Progress, 'sent'>): Ask =>
  sent?.includes('escalation')
    ? { ...ask, approvers: [...new Set([...ask.approvers, ...(ask.escalateTo ?? [])])] }
    : ask;

/**
 * How many people, all still eligible, have surely approved. A user whom the config does not name may be anyone
 * who is known only on other platforms. Two named people are distinct, and so are two users of one platform.
 */
export function approvals(rulebook: Rulebook, ask: Ask, votes: Vote[]): number {
  const { directory } = rulebook;
  const people = eligible(rulebook, ask);
  const voters = votes.filter(({ person, vote }) => vote === 'approve' && people.includes(person));
  const named = voters.filter(({ person }) => directory.isNamed(person));
  const users = PLATFORMS.map((platform) => voters.filter(({ person }) => directory.idsOf(person)[platform]));
  return Math.max(named.length, ...users.map(({ length }) => length));
}

export function unconfirmed({ config, learned }: Rulebook): string {
  const isSlacks = userGroupsIn(config, 'slack').some((id) => id in learned.unconfirmedGroups);
  return `${isSlacks ? 'Slack' : 'Teams'} has not confirmed lately that its approver is still in their user group`;
}

/** Whether the approvals are enough only if Slack confirms a user group. */
export const awaitsSlack = (rulebook: Rulebook, { ask, votes }: Pick<Progress, 'ask' | 'votes'>): boolean =>
  ask !== undefined &&
  rulebook.lastKnown !== rulebook &&
  approvals(rulebook, ask, votes) < ask.quorum &&
  approvals(rulebook.lastKnown, ask, votes) >= ask.quorum;

/** Whose answer a pending call waits for, such as "leads", "ana or ben" or "2 of leads". */
export function describeWait(
  { lastKnown: rulebook }: Rulebook,
  { label, ask, votes }: Pick<Progress, 'label' | 'ask' | 'votes'>,
): string {
  if (label.level === 'private') return label.person;
  if (!ask) return 'nobody';
  const needed = ask.quorum - approvals(rulebook, ask, votes);
  // Once a new config has lowered the quorum, a second press from the same person will do.
  const left = eligible(rulebook, ask).filter(
    (person) => needed <= 0 || !votes.some((vote) => vote.person === person),
  );
  if (left.length < Math.max(needed, 1)) return 'more people than may give it';
  const names = left.length === rulebook.directory.peopleIn(ask.approvers).length ? ask.approvers : left;
  const shown = names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), 'others'] : names;
  return needed > 1 ? `${needed} of ${shown.join(', ')}` : shown.join(' or ');
}

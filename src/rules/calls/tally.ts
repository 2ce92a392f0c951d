import type { Rulebook } from '../../config/rulebook.ts';
import type { Ask, Progress, Vote } from './call.ts';

/** Who may answer, by today's config. */
export const eligible = (rulebook: Rulebook, ask: Ask): string[] =>
  rulebook.directory.peopleIn(ask.approvers).filter((person) => person !== ask.excluded);

/** The ask once escalation has added its people. */
export const widened = (ask: Ask, { sent }: Pick<Progress, 'sent'>): Ask =>
  sent?.includes('escalation')
    ? { ...ask, approvers: [...new Set([...ask.approvers, ...(ask.escalateTo ?? [])])] }
    : ask;

/** How many distinct people, all still eligible, have approved. */
export function approvals(rulebook: Rulebook, ask: Ask, votes: Vote[]): number {
  const { directory } = rulebook;
  const people = eligible(rulebook, ask);
  const voters = votes.filter(({ person, vote }) => vote === 'approve' && people.includes(person));
  // A Slack user whom the config does not name may be someone whom it knows only on Teams.
  const unnamed = voters.filter(({ person }) => !directory.isNamed(person)).length;
  const teamsOnly = voters.filter(({ person }) => directory.idsOf(person).slack === undefined).length;
  return voters.length - Math.min(unnamed, teamsOnly);
}

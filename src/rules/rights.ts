import type { Label } from '../audience/label.ts';
import { entryName, userOf } from '../config/agent-names.ts';
import type { Rulebook } from '../config/rulebook.ts';
import { ADMIN_KEY } from './changes.ts';

/** What a control acts on, as far as rights go. With no agent and no owner, it is everything. */
export interface Owned {
  agents: readonly string[];
  owner?: string | undefined;
}

/** Owners, the agents' approvers, operators and admins. */
export function keepersOf(rulebook: Rulebook, owned: Owned): string[] {
  const approvers = owned.agents.flatMap((name) => {
    const { approvers = [], key, users } = rulebook.agent(name) ?? {};
    const people = rulebook.directory.peopleIn(approvers);
    // All the work of such an agent is somebody's own, and no user stops everyone else's at once.
    return users && key === undefined ? people.filter((one) => !rulebook.isUser(name, one)) : people;
  });
  return rulebook.directory.peopleIn([
    ...ownersOf(rulebook, owned),
    ...approvers,
    ...overseersOf(rulebook, owned),
  ]);
}

/** The people and groups who answer for all of these agents' users. They stop work, and do not read it. */
function overseersOf(rulebook: Rulebook, { agents }: Owned): string[] {
  const { admins, operators } = rulebook.config;
  return [...agents.flatMap((name) => rulebook.agent(entryName(name))?.owner ?? []), ...operators, ...admins];
}

/** Whether this person stands above the user whose own agent it is. */
export const oversees = (rulebook: Rulebook, person: string, agent: string): boolean =>
  person === ADMIN_KEY ||
  rulebook.directory.peopleIn(overseersOf(rulebook, { agents: [agent] })).includes(person);

export const mayStop = (rulebook: Rulebook, person: string, owned: Owned): boolean =>
  person === ADMIN_KEY || keepersOf(rulebook, owned).includes(person);

export const isAdmin = (rulebook: Rulebook, person: string): boolean =>
  person === ADMIN_KEY || rulebook.directory.peopleIn(rulebook.config.admins).includes(person);

/** An owner or an admin, or the person who stopped it, for as long as they may stop it. */
export function mayRestart(rulebook: Rulebook, person: string, owned: Owned, stoppedBy?: string): boolean {
  if (person === stoppedBy && mayStop(rulebook, person, owned)) return true;
  if (isAdmin(rulebook, person)) return true;
  const [personal] = owned.agents.filter(userOf);
  // Otherwise an operator could not stop one person's work.
  if (personal && stoppedBy && oversees(rulebook, stoppedBy, personal))
    return person === rulebook.agent(entryName(personal))?.owner;
  return ownersOf(rulebook, owned).includes(person);
}

/** Those who read an agent's work privately. An operator may stop it, and nothing more. */
export function insidersOf(
  rulebook: Rulebook,
  agent: string,
  owner?: string,
  approvers?: readonly string[],
): string[] {
  const owners = ownersOf(rulebook, { agents: [agent], owner });
  return rulebook.directory.peopleIn([...owners, ...(approvers ?? rulebook.agent(agent)?.approvers ?? [])]);
}

/** Who may change a task, or also move it on. Nobody steers a private task but the person whose it is. */
export function maySteer(
  rulebook: Rulebook,
  person: string,
  { agent, owner, label }: { agent: string; owner: string; label: Label },
  who: 'owners' | 'approvers',
): boolean {
  if (label.level === 'private' && label.person !== person) return false;
  if (mayRestart(rulebook, person, { agents: [agent], owner })) return true;
  return who === 'approvers' && insidersOf(rulebook, agent, owner).includes(person);
}

function ownersOf(rulebook: Rulebook, { agents, owner }: Owned): string[] {
  return [owner, ...agents.map((name) => userOf(name) ?? rulebook.agent(name)?.owner)].filter(
    (name) => name !== undefined,
  );
}

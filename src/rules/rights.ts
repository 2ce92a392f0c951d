import type { Label } from '../audience/label.ts';
import type { Rulebook } from '../config/rulebook.ts';
import { ADMIN_KEY } from './changes.ts';

/** What a control acts on, as far as rights go. With no agent and no owner, it is everything. */
export interface Owned {
  agents: readonly string[];
  owner?: string | undefined;
}

/** Owners, the agents' approvers, operators and admins. */
export function keepersOf(rulebook: Rulebook, owned: Owned): string[] {
  const { admins, operators } = rulebook.config;
  const approvers = owned.agents.flatMap((name) => rulebook.agent(name)?.approvers ?? []);
  return rulebook.directory.peopleIn([...ownersOf(rulebook, owned), ...approvers, ...operators, ...admins]);
}

export const mayStop = (rulebook: Rulebook, person: string, owned: Owned): boolean =>
  person === ADMIN_KEY || keepersOf(rulebook, owned).includes(person);

export const isAdmin = (rulebook: Rulebook, person: string): boolean =>
  person === ADMIN_KEY || rulebook.directory.peopleIn(rulebook.config.admins).includes(person);

/** An owner or an admin, or the person who stopped it, for as long as they may stop it. */
export function mayRestart(rulebook: Rulebook, person: string, owned: Owned, stoppedBy?: string): boolean {
  if (person === stoppedBy && mayStop(rulebook, person, owned)) return true;
  return ownersOf(rulebook, owned).includes(person) || isAdmin(rulebook, person);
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
  return [owner, ...agents.map((name) => rulebook.agent(name)?.owner)].filter((name) => name !== undefined);
}

import { Directory } from '../config/directory.ts';
import type { Config } from '../config/schema/index.ts';

interface Ids {
  slack: string;
  teams: string;
}

/** The simulated people and channels, who are the same on both platforms. */
export interface Cast {
  people: (Ids & { name: string; role: string; guest: boolean })[];
  channels: (Ids & { name: string; members: string[] })[];
  /** Each Slack user group with its members' Slack ids. */
  groups: { name: string; id: string; members: string[] }[];
}

/** The parts that no config spells out. */
export interface Extras {
  guest: string;
  /** The one channel that the guest is in. */
  guestChannel: string;
  /** The members of each Slack user group, by the group's name. */
  groups: Record<string, string[]>;
}

export function castOf(config: Config, extras: Extras): Cast {
  const groups = Object.entries(config.groups).flatMap(([name, group]) => {
    if (!('slack_group' in group)) return [];
    const members = (extras.groups[name] ?? []).flatMap((person) => config.people[person]?.slack ?? []);
    return { name, id: group.slack_group, members };
  });
  const directory = new Directory(config, Object.fromEntries(groups.map(({ id, members }) => [id, members])));
  const agents = Object.values(config.agents);
  const askers = [...agents, ...config.rules];
  const roles: [role: string, names: string[]][] = [
    ['on-call', config.operators],
    ['approver', askers.flatMap(({ approvers = [] }) => approvers)],
    ['on-call', config.rules.flatMap(({ escalate_to = [] }) => escalate_to)],
    ['admin', config.admins],
    ['owner', agents.map(({ owner }) => owner)],
    ['guest', [extras.guest]],
  ];
  const roleOf = (person: string) =>
    roles.find(([, names]) => directory.peopleIn(names).includes(person))?.[0] ?? 'colleague';

  const people = Object.entries(config.people).map(([name, ids]) => ({
    ...(ids as Ids),
    name,
    role: roleOf(name),
    guest: name === extras.guest,
  }));
  const channels = Object.entries(config.channels).map(([name, ids]) => ({
    ...(ids as Ids),
    name,
    members: people.filter(({ guest }) => !guest || name === extras.guestChannel).map((one) => one.name),
  }));
  return { people, channels, groups };
}

import { REQUESTER } from '../agent-names.ts';
import type { Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import { PLATFORMS } from '../schema/people.ts';
import { checkDistinct, checkNames } from './references.ts';

export function checkPeople(config: Config, report: Report): void {
  checkDistinct(report, { people: config.people, groups: config.groups });
  checkDistinct(report, { channels: config.channels });
  for (const section of ['people', 'groups'] as const)
    if (Object.hasOwn(config[section], REQUESTER))
      report([section, REQUESTER], 'stands for the person who asked for the work; choose another name');
  checkIds(config, report, 'people', 'one person has one vote');
  checkIds(config, report, 'channels', 'give a channel one name');
  for (const [name, members] of Object.entries(config.groups)) {
    if (!Array.isArray(members)) continue;
    checkNames(config, report, ['groups', name], 'person or group', members);
    if (reach(config, members).has(name))
      report(['groups', name], 'contains itself, directly or through another group');
  }
  for (const role of ['admins', 'operators'] as const)
    checkNames(config, report, [role], 'person or group', config[role]);
}

function checkIds(config: Config, report: Report, section: 'people' | 'channels', why: string): void {
  const holders = new Map<string, string>();
  for (const [name, ids] of Object.entries(config[section])) {
    if (!ids.slack && !ids.teams) report([section, name], 'needs a slack or a teams ID');
    for (const platform of PLATFORMS) {
      const id = ids[platform];
      if (!id) continue;
      const holder = holders.get(id);
      if (holder) report([section, name, platform], `is also the ID of ${holder}; ${why}`);
      else holders.set(id, name);
    }
  }
}

/** The names themselves, and everyone and every group inside them. */
function reach(config: Config, names: readonly string[]): Set<string> {
  const reached = new Set(names);
  for (const name of reached) {
    const members = config.groups[name];
    if (Array.isArray(members)) for (const member of members) reached.add(member);
  }
  return reached;
}

/** How many people the names come to. A Slack user group, or a name already reported, may be any number. */
export function headcount(config: Config, names: readonly string[]): number {
  const leaves = [...reach(config, names)].filter((name) => !Array.isArray(config.groups[name]));
  return leaves.every((name) => name === REQUESTER || Object.hasOwn(config.people, name))
    ? leaves.length
    : Number.POSITIVE_INFINITY;
}

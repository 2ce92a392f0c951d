import { MOST_ABSENT } from '../chat/calls/absent.ts';
import { listed } from '../chat/layout/words.ts';
import { Directory } from '../config/directory.ts';
import type { Config } from '../config/schema/index.ts';
import { matchesAny, mayOverlap } from '../policy/patterns.ts';
import type { Conversations } from './conversations.ts';
import { lacksScope } from './diagnose.ts';
import type { Organisation } from './organisation.ts';
import { OPTIONAL_SCOPES } from './wiring.ts';

const MOST_NAMED = 10;
const FEW_ABSENT = 'They get those cards by direct message. To spare them that, invite them.';
const MANY_ABSENT = `They get a card by direct message, unless more than ${MOST_ABSENT} of its approvers are missing and those in the channel are enough to decide. To be sure that they are asked, invite them.`;

interface Parts {
  organisation: Organisation;
  conversations: Conversations;
}

/** What works, but may not be what was meant. A lookup that fails is for `diagnose` to report. */
export async function advise({ organisation, conversations }: Parts, config: Config): Promise<string[]> {
  const home = await organisation.identity().catch(() => undefined);
  if (!home) return [];
  const hasGroups = Object.values(config.groups).some((group) => 'slack_group' in group);
  const groups = hasGroups ? await organisation.userGroups().catch(() => []) : [];
  const directory = new Directory(config, Object.fromEntries(groups));

  const ofChannels = Object.entries(config.channels).map(async ([name, { slack: id }]) => {
    const info = id && (await conversations.describe(id).catch(() => undefined));
    if (!id || !info) return [];
    const channel = `${name} (${id})`;
    const users = directory
      .peopleIn(approversIn(config, name))
      .flatMap((one) => directory.idsOf(one).slack ?? []);
    const absent = (await conversations.absentFrom(id, users)).map((user) =>
      directory.personAt('slack', user),
    );
    const names = [...absent.slice(0, MOST_NAMED), ...(absent.length > MOST_NAMED ? ['others'] : [])];
    return [
      info.is_private === false &&
        `The channel ${channel} is public, so every full member of the workspace can read and search its cards without joining it. To keep them to its members, make it private.`,
      (await conversations.readers(id)) === 'foreigners' &&
        `People of another organisation can read the channel ${channel}, so its cards show no arguments, and approvers must open Review. No setting trusts them, not even outsiders: allowed.`,
      absent.length > 0 &&
        `${listed(names)} can approve calls in ${channel} but ${absent.length === 1 ? 'is' : 'are'} not in that channel, where a mention would not notify them. ${absent.length > MOST_ABSENT ? MANY_ABSENT : FEW_ABSENT}`,
    ];
  });
  const granted = home.response_metadata?.scopes;
  return [
    ...OPTIONAL_SCOPES.filter((scope) => granted && !granted.includes(scope)).map(lacksScope),
    ...(await Promise.all(ofChannels)).flat().filter((note) => typeof note === 'string'),
  ];
}

/** The people and groups who are asked in this channel and nowhere else. */
function approversIn({ agents, rules }: Config, channel: string): string[] {
  return Object.entries(agents).flatMap(([name, agent]) => {
    if (agent.channel !== channel || agent.deliver === 'direct' || agent.deliver === 'both') return [];
    const own = rules.filter(
      (rule) =>
        matchesAny(rule.agents ?? ['*'], name) &&
        agent.allowed_tools.some((allowed) => rule.tools.some((tool) => mayOverlap(allowed, tool))),
    );
    return [...agent.approvers, ...own.flatMap((rule) => rule.approvers ?? [])];
  });
}

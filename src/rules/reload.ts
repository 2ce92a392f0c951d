import { entryName } from '../config/agent-names.ts';
import { Directory } from '../config/directory.ts';
import type { Rulebook } from '../config/rulebook.ts';
import { matchesAny, mayOverlap } from '../policy/patterns.ts';
import type { CallHead } from './calls/call.ts';

type Setup = Pick<Rulebook, 'config' | 'learned'>;

/** What a new config, or something newly learned, may change for calls that are open: their verdict or their cards. */
export interface Touched {
  /** The calls of these agents to these tools. Both are patterns. */
  calls: { agents: string[]; tools: string[] }[];
  /** People and groups who are no longer the same, and likewise channels. */
  people: string[];
  channels: string[];
}

const ANY = ['*'];

export const allCallsOf = (agent: string): Touched => ({
  calls: [{ agents: [agent], tools: ANY }],
  people: [],
  channels: [],
});

/** Each of these is compared part by part below, or bears on no open call. A change to any other touches all. */
const UNDERSTOOD = new Set<string>([
  ...['people', 'groups', 'channels', 'agents', 'mcp_servers', 'tools', 'rules'],
  ...['admins', 'operators', 'credentials', 'denials_last', 'retention', 'tests'],
  ...['schedules', 'triggers', 'event_sources'],
]);
const NOT_OF_CALLS = new Set(['key', 'webhook', 'lease', 'max_attempts', 'share']);

const without = (keys: Set<string>, settings: object) =>
  Object.entries(settings).filter(([key]) => !keys.has(key));

export function touchedBy(before: Setup, after: Setup): Touched {
  const changed = <Item>(listOf: (setup: Setup) => Item[]) => differences(listOf(before), listOf(after));
  const changedNames = (entriesOf: (setup: Setup) => [string, unknown][]) => [
    ...new Set(changed((setup) => entriesOf(setup).sort(byName)).map(([name]) => name)),
  ];
  if (changedNames(({ config }) => without(UNDERSTOOD, config)).length > 0) return allCallsOf('*');

  const agents = changedNames(({ config }) =>
    Object.entries(config.agents).map(([name, agent]) => [name, without(NOT_OF_CALLS, agent)]),
  );
  const tools = [
    ...changed(({ config }) => Object.entries(config.tools)).map(([name]) => name),
    ...changedNames(({ config }) => Object.entries(config.mcp_servers)).map((server) => `${server}.*`),
    ...changedNames(({ learned }) => Object.values(learned.tools).flatMap(eachByName)),
  ];
  const rules = changed(({ config }) => config.rules);
  return {
    calls: [
      { agents, tools: ANY },
      { agents: ANY, tools },
      ...rules.map((rule) => ({ agents: rule.agents ?? ANY, tools: rule.tools })),
    ].filter((some) => some.agents.length > 0 && some.tools.length > 0),
    people: changedNames(whoIsWho),
    channels: changedNames(({ config }) => Object.entries(config.channels)),
  };
}

const byName = ([one]: [string, unknown], [other]: [string, unknown]) => (one < other ? -1 : 1);

const eachByName = (tools: { name: string }[]) => tools.map((tool): [string, unknown] => [tool.name, tool]);

function whoIsWho({ config, learned }: Setup): [string, unknown][] {
  const directory = new Directory(config, learned.slackGroups);
  const unconfirmed = new Directory(config, learned.unconfirmedGroups);
  return [...Object.keys(config.people), ...Object.keys(config.groups)].map((name) => [
    name,
    [
      directory.expand([name]).map((one) => directory.userGroupOf(one)?.id ?? one),
      directory.peopleIn([name]).map((person) => [person, directory.idsOf(person)]),
      unconfirmed.peopleIn([name]),
    ],
  ]);
}

/** What only one of two lists has, and what both have in another order. */
function differences<Item>(before: Item[], after: Item[]): Item[] {
  const byText = (items: Item[]) =>
    new Map(items.map((item): [string, Item] => [JSON.stringify(item), item]));
  const [old, next] = [byText(before), byText(after)];
  const order = [...next.keys()].filter((text) => old.has(text));
  const unmoved = new Set(
    [...old.keys()].filter((text) => next.has(text)).filter((text, place) => text === order[place]),
  );
  return [...new Map([...old, ...next])].flatMap(([text, item]) => (unmoved.has(text) ? [] : [item]));
}

export const touchesNothing = ({ calls, people, channels }: Touched): boolean =>
  calls.length + people.length + channels.length === 0;

/** It reads only what `likenessOf` does, so it answers for the call's whole group. */
export function isTouched(rulebook: Rulebook, touched: Touched, call: CallHead): boolean {
  const { agent, terms, progress } = call;
  const { ask, label, votes } = progress;
  const entry = terms.tool?.name ?? '*';
  const isNamed = ({ agents, tools }: Touched['calls'][number]) =>
    (matchesAny(agents, agent) || matchesAny(agents, entryName(agent))) &&
    tools.some((tool) => mayOverlap(tool, entry));
  if (touched.calls.some(isNamed)) return true;
  // With no card, only a grant depends on who is who.
  if (!ask) return terms.snapshot.approval_mode === 'grant' && touched.people.length > 0;

  const people = [
    ...[...ask.approvers, ...(ask.escalateTo ?? []), ...votes.map(({ person }) => person)],
    ...[terms.owner, rulebook.agent(agent)?.owner, label.level === 'private' && label.person],
  ];
  return (
    touched.people.some((name) => people.includes(name)) ||
    touched.channels.some((name) => name === terms.channel)
  );
}

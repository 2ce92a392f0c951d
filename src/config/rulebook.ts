import { LRUCache } from 'lru-cache';
import { compileCondition, RULE_VARIABLES } from '../policy/condition.ts';
import { digestOf } from '../policy/digest.ts';
import { matchesAny } from '../policy/patterns.ts';
import { entryName, personalAgent, userOf } from './agent-names.ts';
import { Catalog, type ProvidedTool } from './catalog.ts';
import { Directory } from './directory.ts';
import { type Agent, keysOf } from './schema/agents.ts';
import type { Config } from './schema/index.ts';
import type { RuleSettings } from './schema/rules.ts';

/** What the config refers to and only the outside knows. Stored beside it, so that replicas agree. */
export interface Learned {
  /** The members of each Slack user group and each team in Teams, by the group's id. */
  slackGroups: Record<string, string[]>;
  /** The same of groups for which Slack has not answered lately. Being in one of these gives no rights. */
  unconfirmedGroups: Record<string, string[]>;
  /** The tools of each provider, such as an MCP server. */
  tools: Record<string, ProvidedTool[]>;
}

export const NOTHING_LEARNED: Learned = { slackGroups: {}, unconfirmedGroups: {}, tools: {} };

export interface Rule extends RuleSettings {
  /** Its place in the config, from 1. */
  number: number;
  /** What people call it: its name, or else its place. */
  id: string;
  /** Stays the same while the rule matches the same calls, so moving it resets no limit or grant. */
  key: string;
  /** Undefined when the condition cannot be evaluated. */
  holds(facts: Record<string, unknown>): boolean | undefined;
}

export const idOfRule = ({ name }: RuleSettings, index: number): string => name ?? String(index + 1);

export const keyOfRule = ({ tools, agents, when, limit }: RuleSettings): string =>
  digestOf([
    tools,
    agents ?? null,
    when ?? null,
    limit?.sum,
    limit?.per,
    ...(limit?.by ? [limit.by] : []),
  ]).slice(0, 32);

/** One version of the config, ready to be asked. It never changes. */
export class Rulebook {
  readonly tools: Catalog;
  readonly directory: Directory;
  readonly #agents: Map<string, Agent>;
  readonly #agentWithKey: Map<string, string>;
  readonly #rules: Rule[];
  readonly #rulesByTool = new LRUCache<string, Rule[]>({ max: 10_000 });
  readonly #users = new Map<string, Set<string>>();
  readonly #personalAgents = new Map<string, Agent>();
  #lastKnown: Rulebook | undefined;
  #withoutGroups: Rulebook | undefined;

  constructor(
    readonly config: Config,
    readonly version = 0,
    readonly learned = NOTHING_LEARNED,
  ) {
    const provided = Object.values(learned.tools)
      .flat()
      .filter(({ server }) => server === undefined || Object.hasOwn(config.mcp_servers, server));
    this.tools = new Catalog(config, provided);
    this.directory = new Directory(config, learned.slackGroups);
    this.#agents = new Map(Object.entries(config.agents));
    this.#agentWithKey = new Map(
      [...this.#agents].flatMap(([name, agent]) => keysOf(agent).map((key) => [key, name])),
    );
    this.#rules = config.rules.map((rule, index) => ({
      ...rule,
      number: index + 1,
      id: idOfRule(rule, index),
      key: keyOfRule(rule),
      holds: rule.when === undefined ? () => true : compileCondition(rule.when, RULE_VARIABLES),
    }));
  }

  /** With each user group as Slack last gave it. It tells what may stand once Slack answers, and permits nothing. */
  get lastKnown(): Rulebook {
    const { slackGroups, unconfirmedGroups } = this.learned;
    this.#lastKnown ??= this.#withGroups(unconfirmedGroups, {
      slackGroups: { ...unconfirmedGroups, ...slackGroups },
      unconfirmedGroups: {},
    });
    return this.#lastKnown;
  }

  get withoutGroups(): Rulebook {
    this.#withoutGroups ??= this.unconfirming(Object.keys(this.learned.slackGroups));
    return this.#withoutGroups;
  }

  /** With nobody in these Slack user groups until Slack confirms them again. */
  unconfirming(ids: string[]): Rulebook {
    const { slackGroups, unconfirmedGroups } = this.learned;
    const groups = Object.entries(slackGroups);
    const moved = Object.fromEntries(groups.filter(([id]) => ids.includes(id)));
    return this.#withGroups(moved, {
      slackGroups: Object.fromEntries(groups.filter(([id]) => !ids.includes(id))),
      unconfirmedGroups: { ...unconfirmedGroups, ...moved },
    });
  }

  #withGroups(moved: Learned['slackGroups'], groups: Omit<Learned, 'tools'>): Rulebook {
    if (Object.keys(moved).length === 0) return this;
    return new Rulebook(this.config, this.version, { ...this.learned, ...groups });
  }

  /** A person's own agent exists until they are known not to be among its `users`. A key needs `isUser` too. */
  agent(name: string): Agent | undefined {
    return this.#agents.get(name) ?? this.#personalAgents.get(name) ?? this.#personalAgent(name);
  }

  /** It has no key, channel or webhook, which would all be shared with other people. */
  #personalAgent(name: string): Agent | undefined {
    const [entry, owner] = [entryName(name), userOf(name)];
    const shared = this.#agents.get(entry);
    if (!shared || owner === undefined || !this.lastKnown.#mayBeUser(entry, owner)) return undefined;
    const { key: _key, users: _users, channel: _channel, webhook: _webhook, ...rest } = shared;
    const settings: Agent = { ...rest, owner, channels: [], deliver: 'direct' };
    this.#personalAgents.set(name, settings);
    return settings;
  }

  /** Nobody knows a user group's members before its first lookup, nor in a config that no server runs. */
  #mayBeUser(agent: string, person: string): boolean {
    if (this.isUser(agent, person)) return true;
    const { directory, learned } = this;
    const groups = directory
      .expand(this.#agents.get(agent)?.users ?? [])
      .flatMap((name) => directory.userGroupOf(name) ?? []);
    return groups.some(({ id }) => !(id in learned.slackGroups));
  }

  isUser(agent: string, person: string): boolean {
    const names = this.#agents.get(agent)?.users;
    if (!names) return false;
    const users = this.#users.get(agent) ?? new Set(this.directory.peopleIn(names));
    this.#users.set(agent, users);
    return users.has(person);
  }

  /** The agents that this person has, or may connect, for themselves. */
  agentsOfUser(person: string): string[] {
    return this.agentNames().flatMap((name) =>
      this.isUser(name, person) ? personalAgent(name, person) : [],
    );
  }

  agentNames(): string[] {
    return [...this.#agents.keys()];
  }

  agentWithKey(keyDigest: string): string | undefined {
    return this.#agentWithKey.get(keyDigest);
  }

  someAgentMayCall(tool: string): boolean {
    return Object.values(this.config.agents).some(({ allowed_tools }) => matchesAny(allowed_tools, tool));
  }

  /** The rules that name this agent and tool, in order. */
  rulesFor(agent: string, tool: string): Rule[] {
    let rules = this.#rulesByTool.get(tool);
    if (!rules) {
      rules = this.#rules.filter((rule) => matchesAny(rule.tools, tool));
      this.#rulesByTool.set(tool, rules);
    }
    return rules.filter((rule) => !rule.agents || matchesAny(rule.agents, entryName(agent)));
  }
}

import { LRUCache } from 'lru-cache';
import { entryName, userOf } from '../../config/agent-names.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import { NOTHING_SPENT, type Usage } from '../calls/allowances.ts';
import { judge, type Verdict } from '../calls/judge.ts';
import { factsWithoutHistory } from '../facts.ts';
import type { Task } from '../tasks/task.ts';
import { rulebookOf, serverOf } from './imagined.ts';
import type { HistoryPage, PastCall } from './past.ts';

/** A past call whose arguments are kept. */
export type ReadableCall = PastCall & { args: Record<string, unknown> };

export const isReadable = (call: HistoryPage['calls'][number]): call is ReadableCall =>
  !call.private && call.args !== undefined;

export const taskOf = ({ tasks }: HistoryPage, { task }: PastCall): Task | undefined =>
  task === undefined ? undefined : tasks[task];

/** Gives a stored call to the server's own `judge`, under any config, in the circumstances of its time. */
export class PastJudge {
  readonly #plain: Rulebook;
  readonly #others = new LRUCache<string, Rulebook>({ max: 200 });

  /** `schemas` may grow as pages arrive. */
  constructor(
    readonly config: Config,
    readonly schemas: HistoryPage['schemas'],
  ) {
    this.#plain = rulebookOf(config);
  }

  verdictOn(call: ReadableCall, task: Task | undefined, usage: Usage = NOTHING_SPENT): Verdict {
    const { tool, args, fingerprint, environment } = call;
    const facts = factsWithoutHistory(this.#rulebookFor(call), call.agent, call.at);
    facts.task = task && task.environment !== environment ? { ...task, environment } : task;
    facts.usage = usage;
    facts.agentState.cancelling = call.stopping === true;
    if (call.twin) facts.twins = [{ fingerprint, state: call.twin }];
    return judge(facts, { tool, args, fingerprint, mustAsk: call.edit && 'a person edited it' });
  }

  /** An MCP server's tool has the schema that the server gave at the time, and none if it gave none. */
  #rulebookFor({ agent, tool, schema }: PastCall): Rulebook {
    const isServed = schema !== undefined && serverOf(this.config, tool) !== undefined;
    const isPersonal = userOf(agent) !== undefined;
    if (!isServed && !isPersonal) return this.#plain;
    const key = JSON.stringify([isPersonal && agent, isServed && [tool, schema]]);
    let rulebook = this.#others.get(key);
    if (!rulebook) {
      const served = isServed ? [{ name: tool, schema: this.schemas[schema] ?? {} }] : [];
      rulebook = rulebookOf(this.#withUserOf(agent), served);
      this.#others.set(key, rulebook);
    }
    return rulebook;
  }

  /** Only a platform knows who is in its groups. Someone who had a key is taken to be in those that may connect one. */
  #withUserOf(agent: string): Config {
    const { config } = this;
    const [name, user] = [entryName(agent), userOf(agent)];
    const settings = config.agents[name];
    const { directory } = this.#plain;
    if (!user || !settings?.users || directory.expand(settings.users).every((one) => directory.isNamed(one)))
      return config;
    return { ...config, agents: { ...config.agents, [name]: { ...settings, users: [user] } } };
  }
}

import { LRUCache } from 'lru-cache';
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

/** As much of one as a verdict reads. */
export type JudgedCall = Pick<
  ReadableCall,
  'agent' | 'at' | 'tool' | 'args' | 'fingerprint' | 'schema' | 'environment' | 'stopping' | 'twin' | 'remade'
>;

export const isReadable = (call: HistoryPage['calls'][number]): call is ReadableCall =>
  !call.private && call.args !== undefined;

export const taskOf = ({ tasks }: HistoryPage, { task }: PastCall): Task | undefined =>
  task === undefined ? undefined : tasks[task];

/** Gives a stored call to the server's own `judge`, under any config, in the circumstances of its time. */
export class PastJudge {
  readonly #plain: Rulebook;
  readonly #served = new LRUCache<string, Rulebook>({ max: 200 });

  /** `schemas` may grow as pages arrive. */
  constructor(
    readonly config: Config,
    readonly schemas: HistoryPage['schemas'],
  ) {
    this.#plain = rulebookOf(config);
  }

  verdictOn(call: JudgedCall, task: Task | undefined, usage: Usage = NOTHING_SPENT): Verdict {
    const { tool, args, fingerprint, environment } = call;
    const facts = factsWithoutHistory(this.#rulebookFor(call), call.agent, call.at);
    facts.task = task && task.environment !== environment ? { ...task, environment } : task;
    facts.usage = usage;
    facts.agentState.cancelling = call.stopping === true;
    if (call.twin) facts.twins = [{ fingerprint, state: call.twin }];
    return judge(facts, { tool, args, fingerprint, mustAsk: call.remade && 'it took another call’s place' });
  }

  /** An MCP server's tool has the schema that the server gave at the time, and none if it gave none. */
  #rulebookFor({ tool, schema }: JudgedCall): Rulebook {
    if (schema === undefined || serverOf(this.config, tool) === undefined) return this.#plain;
    const key = schema + tool;
    let rulebook = this.#served.get(key);
    if (!rulebook) {
      rulebook = rulebookOf(this.config, [{ name: tool, schema: this.schemas[schema] ?? {} }]);
      this.#served.set(key, rulebook);
    }
    return rulebook;
  }
}

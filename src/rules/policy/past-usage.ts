import { BUDGET_PREFIX, keyOfBudget } from '../../config/catalog.ts';
import { keyOfRule } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import type { Limit } from '../../config/schema/limits.ts';
import { allowanceOf, type Cost, SPENT, type Usage } from '../calls/allowances.ts';
import type { Verdict } from '../calls/judge.ts';
import { hadToAsk, type PastCall } from './past.ts';

/** Every limit and budget of a config, by its key. */
export const allowancesIn = ({ rules, tools }: Config): [string, Limit][] => [
  ...rules.flatMap((rule): [string, Limit][] => (rule.limit ? [[keyOfRule(rule), rule.limit]] : [])),
  ...Object.entries(tools).flatMap(([name, { budget }]): [string, Limit][] =>
    budget ? [[keyOfBudget(name, budget), budget]] : [],
  ),
];

/** Two rules may share a key, so this has the caps of both. */
const capsIn = (config: Config, wanted: string): string =>
  allowancesIn(config)
    .flatMap(([key, { calls, max }]) => (key === wanted ? `${calls}/${max}` : []))
    .join();

/**
 * What a draft's limits and budgets have counted, as a replay goes on. Whether one had room is taken from the
 * record for as long as the draft has it unchanged and has spent it as the server did. That is exact, where a count
 * made here lacks private calls, late claims and refunds.
 */
export class PastUsage {
  readonly #used = new Map<string, { calls: number; sum: number }>();
  /** For each allowance what still counts, oldest first from `head`. */
  readonly #queues = new Map<string, { costs: Pick<Cost, 'key' | 'amount' | 'until'>[]; head: number }>();
  /** By version of the config, the allowances that the draft has too. */
  readonly #shared = new Map<number, Set<string>>();
  readonly #diverged = new Set<string>();

  constructor(readonly draft: Config) {}

  learn(version: number, config: Config): void {
    const keys = allowancesIn(this.draft).map(([key]) => key);
    this.#shared.set(version, new Set(keys.filter((key) => capsIn(config, key) === capsIn(this.draft, key))));
  }

  for(call: PastCall): Usage {
    return {
      get: (key) => {
        const allowance = allowanceOf(key);
        const recorded = this.#isAsRecorded(allowance, call) ? roomFound(allowance, call) : undefined;
        if (recorded !== undefined) return recorded ? undefined : SPENT;
        this.#expire(allowance, call.at);
        return this.#used.get(key);
      },
    };
  }

  /** A call that the draft asks about runs if the real one did, and one that only the draft allows is taken to run. */
  count(call: PastCall, { decision, tool, spending, charge }: Verdict): void {
    const runs = call.ran ?? decision === 'allow';
    const budget = tool?.budget?.key;
    if (budget && (runs && charge !== undefined) !== (call.ran === true)) this.#diverged.add(budget);
    const limit = spending && allowanceOf(spending.key);
    if (limit !== call.spent) for (const key of [limit, call.spent]) if (key) this.#diverged.add(key);
    if (runs && charge && budget && !this.#isAsRecorded(budget, call)) this.#diverged.add(budget);
    if (limit && !this.#isAsRecorded(limit, call)) this.#diverged.add(limit);
    this.#spend(call, spending);
    if (runs) this.#spend(call, charge);
  }

  /** Before the replay's period the draft was not in force, so only what really counted is carried into it. */
  carry(call: PastCall, { spending, charge }: Verdict): void {
    if (call.spent) this.#spend(call, spending);
    if (call.ran) this.#spend(call, charge);
  }

  #isAsRecorded(allowance: string, { version }: PastCall): boolean {
    return !this.#diverged.has(allowance) && this.#shared.get(version)?.has(allowance) === true;
  }

  #spend({ at, state, was }: PastCall, cost: Cost | undefined): void {
    // The call that took its place counts instead.
    if (!cost || (state === 'superseded' && was === 'allow')) return;
    const { key, amount, until } = cost;
    const allowance = allowanceOf(key);
    this.#expire(allowance, at);
    const queue = this.#queues.get(allowance) ?? { costs: [], head: 0 };
    this.#queues.set(allowance, queue);
    queue.costs.push({ key, amount, until });
    const { calls, sum } = this.#used.get(key) ?? { calls: 0, sum: 0 };
    this.#used.set(key, { calls: calls + 1, sum: rounded(sum + amount) });
  }

  #expire(allowance: string, now: number): void {
    const queue = this.#queues.get(allowance);
    if (!queue) return;
    for (let cost = queue.costs[queue.head]; cost && cost.until <= now; cost = queue.costs[++queue.head]) {
      const { calls, sum } = this.#used.get(cost.key) ?? { calls: 0, sum: 0 };
      if (calls <= 1) this.#used.delete(cost.key);
      else this.#used.set(cost.key, { calls: calls - 1, sum: rounded(sum - cost.amount) });
    }
    if (queue.head * 2 <= queue.costs.length) return;
    queue.costs = queue.costs.slice(queue.head);
    queue.head = 0;
  }
}

/** A running sum must not drift, however many amounts have come and gone. */
const rounded = (sum: number): number => Number(sum.toFixed(9));

/** Whether the server found room, or undefined if it did not look. */
function roomFound(allowance: string, call: PastCall): boolean | undefined {
  if (allowance.startsWith(BUDGET_PREFIX)) {
    if (call.overBudget) return false;
    return call.was === 'allow' || call.was === 'ask' ? true : undefined;
  }
  if (call.overLimits?.includes(allowance)) return false;
  return call.spent === allowance || hadToAsk(call) ? true : undefined;
}

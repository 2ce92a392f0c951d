import { BUDGET_PREFIX, keyOfBudget } from '../../config/catalog.ts';
import { keyOfRule } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import type { Limit } from '../../config/schema/limits.ts';
import { allowanceOf, type Cost, SPENT, type Usage } from '../calls/allowances.ts';
import type { Verdict } from '../calls/judge.ts';
import { entry } from './figures.ts';
import { hadToAsk, type PastCall } from './past.ts';
import { PastCosts } from './past-costs.ts';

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
  readonly #costs = new Map<string, PastCosts>();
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
        return this.#costs.get(allowance)?.usedAt(key, call.at);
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
    entry(this.#costs, allowanceOf(cost.key), () => new PastCosts()).add(cost, at);
  }
}

/** Whether the server found room, or undefined if it did not look. */
function roomFound(allowance: string, call: PastCall): boolean | undefined {
  if (allowance.startsWith(BUDGET_PREFIX)) {
    if (call.overBudget) return false;
    return call.was === 'allow' || call.was === 'ask' ? true : undefined;
  }
  if (call.overLimits?.includes(allowance)) return false;
  const couldNotSpend = hadToAsk(call) || call.action === 'destructive' || call.overBudget;
  return call.spent === allowance || couldNotSpend ? true : undefined;
}

import { APPROVERS, type Label, narrowest } from '../../audience/label.ts';
import { Written } from '../../audience/written.ts';
import type { Limit } from '../../config/schema/limits.ts';
import { countKey, roomIn } from '../../rules/calls/allowances.ts';
import type { Call } from '../../rules/calls/call.ts';
import { readUsageIn } from '../../store/spendings.ts';
import { lookUp } from '../commit/lookups.ts';
import type { Core } from '../core/core.ts';

/** What is left of a tool's budget for a call that waits, at the time `at`. */
export interface BudgetSheet {
  settings: Limit;
  left: Written<{ calls: number; sum: number }>;
  at: number;
}

/**
 * `label` is that of the call's amount. What is left also tells of the other calls that count, so a channel
 * sees it only if it may know of them all.
 */
export async function budgetOfCall(
  core: Core,
  { agent, document, terms }: Call,
  budget: Limit & { key: string },
  label: Label,
  insiders: string[],
): Promise<BudgetSheet | undefined> {
  const key = countKey(budget.key, budget, { args: document.args, requester: terms.requester });
  if (key === undefined) return undefined;
  const at = core.store.now();
  const used = await lookUp(core, agent, `budget ${key} ${terms.channel}`, (db) =>
    readUsageIn(db, key, at, terms.channel),
  );
  const readers = used.isKnown ? label : narrowest(label, APPROVERS);
  return { settings: budget, left: new Written(roomIn(budget, used), readers, insiders, (left) => left), at };
}

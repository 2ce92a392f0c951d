import type { Tool } from '../../config/catalog.ts';
import type { Facts } from '../facts.ts';
import { requesterOf } from '../requester.ts';
import { type Cost, fitInLimit, type Misfit } from './allowances.ts';
import type { Call, CallHead } from './call.ts';

/** Why a call has failed when its tool did run, and may have done part of its work. */
export const TOOL_ERROR = 'The tool answered with an error';

export const BUDGET_FULL = 'too little is left of the tool’s budget';

/** Neither is set for a tool with no budget. */
export interface Charge {
  cost?: Cost;
  /** Why the call must not run. It has config text only, so any audience may read it. */
  refusal?: string;
}

const FREE: Charge = {};

/** What running this call would take from its tool's budget. */
export function chargeFor(
  { agentState, task, usage, now }: Facts,
  tool: Tool | undefined,
  args: unknown,
): Charge {
  if (!tool?.budget) return FREE;
  const { budget } = tool;
  const fit = fitInLimit(
    budget.key,
    budget,
    { args, requester: requesterOf(agentState.agent, task) },
    usage,
    now,
  );
  if (typeof fit !== 'string') return { cost: fit };
  const refusals: Record<Misfit, string> = {
    full: BUDGET_FULL,
    no_amount: `the tool’s budget needs a number of 0 or more at ${budget.sum}`,
    no_party: `the tool’s budget needs a text or a number at ${budget.by}`,
  };
  return { refusal: refusals[fit] };
}

/** The same for a stored call, with the refusal as a sentence for its record. */
export function chargeAgain({ document }: Call, facts: Facts): Charge {
  const charge = chargeFor(facts, facts.agentState.rulebook.tools.find(document.tool), document.args);
  return charge.refusal ? { refusal: `It cannot run, because ${charge.refusal}` } : charge;
}

/** It ended unclaimed, or is known to have had no effect. Silence and an error from its tool prove nothing. */
export function didNotRun({ state, progress }: CallHead): boolean {
  if (state === 'failed') return progress.result?.outcome === 'failed' && progress.because !== TOOL_ERROR;
  return state === 'expired' || state === 'cancelled' || state === 'superseded';
}

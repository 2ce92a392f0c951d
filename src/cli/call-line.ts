import { masked } from '../audience/mask.ts';
import { visible } from '../audience/visible.ts';
import { listed, span } from '../chat/layout/words.ts';
import type { Config } from '../config/schema/index.ts';
import type { Answer, PastCall } from '../rules/policy/past.ts';
import type { CallState } from '../wire/calls.ts';
import { isoTime } from '../wire/primitives.ts';

const LONGEST_ARGUMENTS = 1_000;

const UNANSWERED: Partial<Record<Answer, string>> = {
  expired: 'nobody answered in time',
  closed: 'closed before anyone answered',
  waiting: 'waits for an answer',
  handled: 'left to a person',
};

const ENDINGS: Partial<Record<CallState, string>> = {
  allowed: 'not yet run',
  running: 'running',
  completed: 'ran',
  verified: 'ran and was verified',
  failed: 'failed',
};

export const secondOf = (at: number): string => `${isoTime(at).slice(0, 19)}Z`;

/** On one line, and as JSON, so that nothing in it can pass for another call. A secret is masked, as on a card. */
export function toolAndArguments({ tool, args }: PastCall, longest = LONGEST_ARGUMENTS): string {
  const name = /^[\w.:/@-]+$/.test(tool) ? tool : JSON.stringify(tool);
  if (!args) return visible(`${name} (its arguments are not kept)`);
  const json = JSON.stringify(masked(args));
  const cut = json.length > longest ? `${json.slice(0, longest).toWellFormed()}…` : json;
  return visible(`${name} ${cut}`);
}

/** Who decided a call, and how it ended. `config` is the one that judged it. */
export function storyOf(call: PastCall, config: Pick<Config, 'rules'> | undefined): string {
  const decided = decisionOf(call, call.rule && `rule ${config?.rules[call.rule - 1]?.name ?? call.rule}`);
  if (call.ran === undefined) return decided;
  return `${decided}; ${call.doubt === 'open' ? 'OUTCOME UNKNOWN' : (ENDINGS[call.state] ?? 'never ran')}`;
}

function decisionOf({ card, mode, was, repeat, overBudget }: PastCall, rule: string | 0 | null): string {
  if (card)
    return UNANSWERED[card.answer] ?? `${card.answer} by ${listed(card.by)} after ${span(card.tookMs ?? 0)}`;
  if (mode === 'grant') return 'allowed by a grant';
  if (repeat) return 'denied, as a person had just denied it';
  if (overBudget) return 'denied by its tool’s budget';
  if (was === 'ask') return 'left for the MCP gateway to judge';
  if (was === 'allow') return rule ? `allowed by ${rule}` : 'allowed';
  return rule ? `denied by ${rule}` : 'denied, though not by a rule';
}

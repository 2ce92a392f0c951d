import { MASK, masked, maskerOf } from '../audience/mask.ts';
import { visible } from '../audience/visible.ts';
import { listed, span } from '../chat/layout/words.ts';
import type { Config } from '../config/schema/index.ts';
import { replaceSecrets } from '../policy/secret-arguments.ts';
import type { Answer, HistoryPage, PastCall } from '../rules/policy/past.ts';
import type { CallState } from '../wire/calls.ts';
import { isoTime } from '../wire/primitives.ts';

const LONGEST_ARGUMENTS = 1_000;
const NO_SCHEMA = {};

export type Schemas = HistoryPage['schemas'];

const UNANSWERED: Partial<Record<Answer, string>> = {
  expired: 'nobody answered in time',
  waiting: 'waits for an answer',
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
export function toolAndArguments(call: PastCall, schemas: Schemas, longest = LONGEST_ARGUMENTS): string {
  const tool = masked(call.tool);
  const name = /^[\w.:/@-]+$/.test(tool) ? tool : JSON.stringify(tool);
  if (!call.args) return visible(`${name} (its arguments are not kept)`);
  const marked: unknown[] = [];
  const entry = { name: call.pattern ?? call.tool, schema: schemas[call.schema ?? ''] ?? NO_SCHEMA };
  const args = replaceSecrets(entry, call.args, (value) => {
    marked.push(value);
    return MASK;
  });
  const json = JSON.stringify(maskerOf(args, marked)?.(args) ?? args);
  const cut = json.length > longest ? `${json.slice(0, longest).toWellFormed()}…` : json;
  return visible(`${name} ${cut}`);
}

/** Who decided a call, and how it ended. `config` is the one that judged it. */
export function storyOf(call: PastCall, config: Pick<Config, 'rules'> | undefined): string {
  const decided = decisionOf(call, call.rule && `rule ${config?.rules[call.rule - 1]?.name ?? call.rule}`);
  if (call.ran === undefined) return decided;
  return `${decided}; ${call.doubt === 'open' ? 'OUTCOME UNKNOWN' : (ENDINGS[call.state] ?? 'never ran')}`;
}

function decisionOf(call: PastCall, rule: string | 0 | null): string {
  const { card, mode, was, repeat, overBudget, why } = call;
  if (card) return UNANSWERED[card.answer] ?? answerOf(card, why);
  if (mode === 'grant') return 'allowed by a grant';
  if (repeat) return 'denied, as a person had just denied it';
  if (overBudget) return 'denied by its tool’s budget';
  if (was === 'ask') return 'left for the MCP gateway to judge';
  if (was === 'allow') return rule ? `allowed by ${rule}` : 'allowed';
  return rule ? `denied by ${rule}` : `denied: ${visible(why ?? '')}`;
}

function answerOf({ answer, by, tookMs }: NonNullable<PastCall['card']>, why = 'left to a person'): string {
  const after = tookMs === undefined ? '' : ` after ${span(tookMs)}`;
  if (by.length > 0) return `${answer === 'handled' ? 'turned down' : answer} by ${listed(by)}${after}`;
  // An erasure adds a sentence of its own.
  const how = visible(why.replace(/\. What was written.*/, ''));
  return answer === 'closed' ? `closed: ${how}` : how + after;
}

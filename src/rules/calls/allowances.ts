import { REQUESTER } from '../../config/agent-names.ts';
import type { Limit } from '../../config/schema/limits.ts';
import type { Permission } from '../../policy/coding/permissions.ts';
import { digestOf } from '../../policy/digest.ts';
import { valueAt } from '../../policy/pointer.ts';
import type { AgentState } from '../facts.ts';
import type { CallHead } from './call.ts';

/** What one call takes from an allowance: a limit, a budget or a grant. It counts until `until`. */
export interface Cost {
  /** The allowance's key. With `by`, a slash and a digest of the customer or requester follow. */
  key: string;
  amount: number;
  until: number;
  /** The most that may count under the key. The write fails if others have taken the room meanwhile. */
  maxCalls: number | undefined;
  maxSum: number | undefined;
}

export interface Spending extends Cost {
  call: string;
  /** The channel that may know of the call, if any may. */
  channel: string | null;
}

/** What a limit or a budget reads of a call. */
export interface Spender {
  args: unknown;
  requester: string | undefined;
}

interface Used {
  calls: number;
  sum: number;
}

/** What has been spent under each key and still counts. */
export type Usage = Pick<ReadonlyMap<string, Used>, 'get'>;

export const NOTHING_SPENT: Usage = new Map();

/** More than any allowance has room for. */
export const SPENT = { calls: Number.POSITIVE_INFINITY, sum: Number.POSITIVE_INFINITY };

/** The keys under which such a call could count: of every limit, budget and grant for its tool. */
export function allowancesFor(
  { rulebook, agent, grants }: AgentState,
  tool: string,
  spender: Spender,
): string[] {
  const { budget } = rulebook.tools.find(tool) ?? {};
  const limits = [...rulebook.rulesFor(agent, tool), ...(budget ? [{ key: budget.key, limit: budget }] : [])];
  const counted = limits.flatMap(({ key, limit }) => (limit && countKey(key, limit, spender)) ?? []);
  const digest = rulebook.tools.find(tool)?.digest;
  const granted = grants.filter(({ toolDigest }) => toolDigest === digest);
  return [...counted, ...granted.map(({ ref }) => ref)];
}

/** What later calls must share with the one that was approved. */
export type Likeness = 'resource' | 'arguments';

/** A person's standing Approve: for more calls like one, or for a kind of work until a session ends. */
export interface Grant {
  ref: string;
  agent: string;
  /** The call from whose review it was given, which says in words what it covers. */
  call: string;
  /** The session in which it was given, which is the only one that it covers. */
  task: string | null;
  /** The key of the rule that asked, so that a grant for small refunds covers no large one. */
  rule: string | null;
  covers: Likeness | 'session';
  /** Set if it covers a session. The next three are set if it does not. */
  permission: Permission | null;
  toolDigest: string | null;
  /** The digest of the tool's name with that resource, or the call's fingerprint. */
  match: string | null;
  uses: number | null;
  by: string;
  createdAt: number;
  expiresAt: number;
}

/** A person's Deny, remembered so that the agent cannot simply ask again. */
export interface Denial {
  agent: string;
  fingerprint: string;
  note: string | null;
  /** Set when the note is private to this task. */
  privateTo: string | null;
  until: number;
}

/** Undefined if the call does not say whose it is. Calls with no requester count together. */
export function countKey(key: string, { by }: Limit, { args, requester }: Spender): string | undefined {
  if (by === undefined) return key;
  const party = by === REQUESTER ? (requester ?? '') : valueAt(args, by);
  // An id is the same in quotes and without.
  const isId = typeof party === 'string' || typeof party === 'number';
  return isId ? partyKey(key, String(party)) : undefined;
}

export const partyKey = (key: string, party: string): string => `${key}/${digestOf(party).slice(0, 32)}`;

export const allowanceOf = (key: string): string => key.split('/', 1)[0] ?? key;

/** Keeps 0.1 + 0.2 within a cap of 0.3. */
const rounded = (sum: number): number => Number(sum.toPrecision(15));

export type Misfit = 'no_amount' | 'no_party' | 'full';

/** What this call would take from the limit or budget with this key, or why it does not fit. */
export function fitInLimit(
  allowance: string,
  limit: Limit,
  spender: Spender,
  usage: Usage,
  now: number,
): Cost | Misfit {
  const { calls = Number.POSITIVE_INFINITY, max = Number.POSITIVE_INFINITY, sum, per } = limit;
  const amount = sum === undefined ? 0 : valueAt(spender.args, sum);
  // A negative amount would make room for later calls.
  if (typeof amount !== 'number' || amount < 0) return 'no_amount';
  const key = countKey(allowance, limit, spender);
  if (key === undefined) return 'no_party';
  const used = usage.get(key) ?? { calls: 0, sum: 0 };
  if (used.calls >= calls || rounded(used.sum + amount) > max) return 'full';
  return { key, amount, until: now + per, maxCalls: limit.calls, maxSum: limit.max };
}

/** What is left, which is 0 of whatever the limit does not count. */
export function roomIn({ calls = 0, max = 0 }: Limit, used: Used): Used {
  // A difference is only as precise as the larger of its terms.
  const decimals = Math.min(Math.max(15 - String(Math.trunc(max)).length, 0), 14);
  return {
    calls: Math.max(calls - used.calls, 0),
    sum: Number(Math.max(max - used.sum, 0).toFixed(decimals)),
  };
}

/** The rows for what a call takes, or undefined if it takes nothing. */
export function spendingsOf(
  { ref, terms, progress }: CallHead,
  ...costs: (Cost | undefined)[]
): Spending[] | undefined {
  if (!costs.some(Boolean)) return undefined;
  const { level } = progress.label;
  const channel = level === 'approvers' || level === 'private' ? null : terms.channel;
  return costs.flatMap((cost) => (cost ? { call: ref, channel, ...cost } : []));
}

export function fitInGrant(grant: Grant, usage: Usage, now: number): Cost | undefined {
  const uses = grant.uses ?? 0;
  const fits = now < grant.expiresAt && (usage.get(grant.ref)?.calls ?? 0) < uses;
  return fits
    ? { key: grant.ref, amount: 0, until: grant.expiresAt, maxCalls: uses, maxSum: undefined }
    : undefined;
}

import { keyOfRule, type Rule } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import { mayOverlap } from '../../policy/patterns.ts';
import { valueAt } from '../../policy/pointer.ts';
import type { AgentState } from '../facts.ts';

/** What one call takes from a limit or a grant. It counts until `until`. */
export interface Spending {
  call: string;
  key: string;
  amount: number;
  until: number;
}

/** The same before the call has a name. */
export type Cost = Omit<Spending, 'call'>;

export type Limit = NonNullable<Rule['limit']>;

/** What has been spent under each key and still counts. */
export type Usage = Pick<ReadonlyMap<string, { calls: number; sum: number }>, 'get'>;

export const NOTHING_SPENT: Usage = new Map();

/** The keys of every limit and grant that could allow this tool. */
export function allowancesFor({ rulebook, agent, grants }: AgentState, tool: string): string[] {
  const limits = rulebook.rulesFor(agent, tool).filter(({ limit }) => limit);
  const digest = rulebook.tools.find(tool)?.digest;
  const granted = grants.filter(({ toolDigest }) => toolDigest === digest);
  return [...limits.map(({ key }) => key), ...granted.map(({ ref }) => ref)];
}

/** A person's standing Approve, for one tool under one rule. */
export interface Grant {
  ref: string;
  agent: string;
  /** The call from whose review it was given, which says in words what it covers. */
  call: string;
  toolDigest: string;
  /** The key of the rule that asked, so that a grant for small refunds covers no large one. */
  rule: string | null;
  covers: 'resource' | 'arguments';
  /** The digest of the tool's name with that resource, or the call's fingerprint. */
  match: string;
  by: string;
  uses: number;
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

/** What this call would take from the limit that is counted under `key`, or undefined if it does not fit. */
export function fitInLimit(
  key: string,
  limit: Limit,
  args: unknown,
  usage: Usage,
  now: number,
): Cost | undefined {
  const { calls = Number.POSITIVE_INFINITY, max = Number.POSITIVE_INFINITY, sum, per } = limit;
  const amount = sum === undefined ? 0 : valueAt(args, sum);
  // A negative amount would make room for later calls.
  if (typeof amount !== 'number' || amount < 0) return undefined;
  const used = usage.get(key) ?? { calls: 0, sum: 0 };
  // Rounding keeps 0.1 + 0.2 within a cap of 0.3.
  const fits = used.calls < calls && Number((used.sum + amount).toPrecision(15)) <= max;
  return fits ? { key, amount, until: now + per } : undefined;
}

export function fitInGrant(grant: Grant, usage: Usage, now: number): Cost | undefined {
  const fits = now < grant.expiresAt && (usage.get(grant.ref)?.calls ?? 0) < grant.uses;
  return fits ? { key: grant.ref, amount: 0, until: grant.expiresAt } : undefined;
}

/** What was spent under one key goes on counting under another. */
export interface Carryover {
  from: string;
  to: string;
  /** How much longer the new period is. */
  longerBy: number;
  /** Both sum the same argument. */
  keepsAmounts: boolean;
}

/**
 * A rule has no name that outlasts an edit. So each limit that a new config drops hands its count to every limit
 * that it adds for any of the same tools and agents.
 */
export function carryovers(before: Config, after: Config): Carryover[] {
  const added = limitsOnlyIn(after, before);
  return limitsOnlyIn(before, after).flatMap((old) =>
    added
      .filter(({ tools, agents }) => overlap(old.tools, tools) && overlap(old.agents, agents))
      .map(({ key, limit }) => ({
        from: old.key,
        to: key,
        longerBy: limit.per - old.limit.per,
        keepsAmounts: limit.sum === old.limit.sum,
      })),
  );
}

const limitsOf = ({ rules }: Config) =>
  rules.flatMap((rule) => (rule.limit ? { ...rule, limit: rule.limit, key: keyOfRule(rule) } : []));

function limitsOnlyIn(one: Config, other: Config) {
  const keys = new Set(limitsOf(other).map(({ key }) => key));
  return limitsOf(one).filter(({ key }) => !keys.has(key));
}

const overlap = (some = ['*'], others = ['*']): boolean =>
  some.some((one) => others.some((other) => mayOverlap(one, other)));

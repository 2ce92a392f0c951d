// How many of an agent's calls wait for people bounds its asks and folds its cards. Counting them for each
// ask would cost a read, so this process keeps an estimate, and knows when that is not good enough.
import type { CallHead } from '../../rules/calls/call.ts';
import type { LedgerEvent } from '../../rules/changes.ts';
import { LIMITS } from '../../wire/primitives.ts';
import type { Known, KnownAgent } from './known.ts';

/** Other replicas ask and answer too. */
const COUNT_LASTS_MS = 1_000;
const COUNTED_EXACTLY_FROM = 0.8 * LIMITS.pendingCalls;

const isNewAsk = (call: CallHead | undefined): call is CallHead & { state: 'pending' } =>
  call?.version === 1 && call.state === 'pending';

export const estimatePending = (known: Known, { pending, standing }: KnownAgent): number =>
  pending + (known.asking.get(standing.agent) ?? 0);

/** Near the limit, each new ask is counted behind the fence. */
export const needsExactCount = (call: CallHead | undefined, pending: number): boolean =>
  isNewAsk(call) && pending >= COUNTED_EXACTLY_FROM;

/** No card is folded on an estimate, and no call asks on an old one. */
export const needsRecount = (call: CallHead | undefined, { countedAt }: KnownAgent, now: number): boolean =>
  isNewAsk(call) && (call.terms.crowded === true || now - countedAt > COUNT_LASTS_MS);

/** A new ask counts from when it sets out for the database (1) until it has arrived or failed (-1). */
export function countUnderWay({ asking }: Known, call: CallHead | undefined, by: 1 | -1): void {
  if (isNewAsk(call)) asking.set(call.agent, (asking.get(call.agent) ?? 0) + by);
}

export function countCommitted({ agents }: Known, { type, agent, data }: LedgerEvent): void {
  const change = Number(type === 'call.pending') - Number(data?.was === 'pending');
  const asker = change !== 0 && agent ? agents.get(agent) : undefined;
  if (asker) asker.pending += change;
}

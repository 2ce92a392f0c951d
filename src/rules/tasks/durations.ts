import type { Durations } from '../../wire/tasks.ts';
import type { LedgerEvent } from '../changes.ts';
import { holdsIn, type PastHold } from './history.ts';
import { ACTIVE } from './task.ts';
import { TRANSITIONS } from './transition.ts';

type Clock = Exclude<keyof Durations, 'to_verified_ms'>;

const CLOCKS: Record<string, Clock> = {
  planned: 'queue_ms',
  ready: 'queue_ms',
  running: 'active_ms',
  verifying: 'active_ms',
  cancel_requested: 'active_ms',
  awaits_check: 'waiting_for_people_ms',
  reconciliation_required: 'waiting_for_people_ms',
};

/** Splits a task's life, by its history, among three clocks. Exactly one runs at any time until it ends. */
export function durationsOf(history: LedgerEvent[], now: number): Durations {
  const durations: Durations = { queue_ms: 0, active_ms: 0, waiting_for_people_ms: 0, to_verified_ms: null };
  const start = history[0]?.at ?? now;
  let clock: Clock | undefined;
  let active = true;
  let pendingCalls = 0;
  let holds: PastHold[] = [];
  let last = start;
  const runUntil = (at: number) => {
    // A silent environment ends when a worker comes back, so that is a wait for a worker.
    const waits = pendingCalls > 0 || (active && holds.some(({ kind }) => kind !== 'silence'));
    if (clock) durations[waits ? 'waiting_for_people_ms' : clock] += Math.max(0, at - last);
    last = Math.max(last, at);
  };

  for (const event of history) {
    const { at, type, data } = event;
    runUntil(at);
    holds = holdsAfter(holds, event);
    const [subject, name = ''] = type.split('.');
    if (type === 'call.pending') pendingCalls++;
    else if (subject === 'call' && data?.was === 'pending') pendingCalls--;
    else if (subject === 'task' && (name in TRANSITIONS || name in CLOCKS)) {
      clock = name === 'planned' && data?.lease_lost ? 'waiting_for_people_ms' : CLOCKS[name];
      active = ACTIVE.some((state) => state === name);
      if (name === 'succeeded' && data?.verified) durations.to_verified_ms = at - start;
    }
  }
  runUntil(now);
  return durations;
}

function holdsAfter(holds: PastHold[], event: LedgerEvent): PastHold[] {
  const named = holdsIn(event);
  if (event.type === 'task.moved') return [...holds.filter(({ scope }) => scope !== 'environment'), ...named];
  if (event.type !== 'hold.lifted') return [...holds, ...named];
  return holds.filter((hold) => !named.some(({ kind, scope }) => kind === hold.kind && scope === hold.scope));
}

import type { Durations } from '../../wire/tasks.ts';
import type { LedgerEvent } from '../changes.ts';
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

/** Splits a task's life, by its events, among three clocks. Exactly one runs at any time until it ends. */
export function durationsOf(events: LedgerEvent[], now: number): Durations {
  const durations: Durations = { queue_ms: 0, active_ms: 0, waiting_for_people_ms: 0, to_verified_ms: null };
  const start = events[0]?.at ?? now;
  let clock: Clock | undefined;
  let waits = 0;
  let last = start;
  const runUntil = (at: number) => {
    if (clock) durations[waits > 0 ? 'waiting_for_people_ms' : clock] += Math.max(0, at - last);
    last = Math.max(last, at);
  };

  for (const { at, type, data } of events) {
    runUntil(at);
    const [subject, name = ''] = type.split('.');
    if (type === 'call.pending' || type === 'hold.placed') waits++;
    else if ((subject === 'call' && data?.was === 'pending') || type === 'hold.lifted') waits--;
    else if (subject === 'task' && (name in TRANSITIONS || name in CLOCKS)) {
      clock = name === 'planned' && data?.lease_lost ? 'waiting_for_people_ms' : CLOCKS[name];
      if (name === 'succeeded' && data?.verified) durations.to_verified_ms = at - start;
    }
  }
  runUntil(now);
  return durations;
}

import { AggregatorRegistry, Counter, Histogram, Registry } from 'prom-client';
import { entryName } from '../../config/agent-names.ts';
import { isFirstOfCall } from '../../rules/audit/origins.ts';
import type { StoredEvent } from '../../rules/audit/seal.ts';
import { firstDecision } from '../../rules/policy/past.ts';
import { durationsOf } from '../../rules/tasks/durations.ts';
import { isEnd } from '../../rules/tasks/history.ts';
import type { Db } from '../../store/database/index.ts';
import { submissionTimes } from '../../store/gauges.ts';
import { readTotals } from '../../store/seals.ts';
import { historiesOf } from '../tasks/history.ts';

/** Counters and histograms, as the Prometheus client writes them for adding up. */
export type Totals = Awaited<ReturnType<Registry['getMetricsAsJSON']>>;

const COUNTERS: Record<string, { help: string; counts(event: StoredEvent): unknown }> = {
  calls: { help: 'Calls submitted', counts: isFirstOfCall },
  call_retries: {
    help: 'Times that Signoff sent a call to its tool again',
    counts: ({ type }) => type === 'call.retried',
  },
  task_retries: {
    help: 'Leases of a task after its first',
    counts: ({ type, data }) => type === 'task.running' && Number(data?.attempt) > 1,
  },
  lease_expiries: {
    help: 'Leases that ran out with no word from the worker',
    counts: ({ type, data }) => type === 'task.lease_lost' || data?.lease_lost,
  },
  unknown_writes: {
    help: 'Writes whose outcome became unknown',
    counts: ({ type }) => type === 'call.unknown',
  },
  duplicate_triggers: {
    help: 'Occurrences that were refused as duplicates',
    counts: ({ type }) => type === 'trigger.duplicate',
  },
  failed_verifications: {
    help: 'Read-backs and definitions of done that did not hold',
    counts: ({ type, data }) => type === 'call.check_failed' || data?.verified === false,
  },
};

const TASK_DURATIONS = [
  ['queue_ms', 'task_queue', 'How long each ended task waited for a worker'],
  ['active_ms', 'task_active', 'How long each ended task was worked on'],
  ['waiting_for_people_ms', 'task_waiting_for_people', 'How long each ended task waited for people'],
  ['to_verified_ms', 'task_to_verified', 'How long each verified task took in all'],
] as const;

const SECONDS = [1, 5, 15, 60, 300, 900, 3_600, 14_400, 86_400, 604_800];

/** What these events add. Each of `agents` gets a zero, so that its first event shows as an increase. */
export async function totalsOf(db: Db, events: StoredEvent[], agents: string[] = []): Promise<Totals> {
  const registry = new Registry();
  const registers = [registry];
  for (const [name, { help, counts }] of Object.entries(COUNTERS)) {
    const counter = new Counter({ name: `signoff_${name}_total`, help, labelNames: ['agent'], registers });
    for (const agent of agents) counter.inc({ agent }, 0);
    for (const event of events) if (counts(event)) counter.inc({ agent: entryName(event.agent ?? '') });
  }
  const decisions = new Counter({
    name: 'signoff_decisions_total',
    help: 'Calls submitted, by the rule that decided and what they got',
    labelNames: ['rule', 'decision'],
    registers,
  });
  for (const { type, data } of events.filter(isFirstOfCall))
    decisions.inc({
      rule: String(data?.rule_name ?? data?.rule ?? ''),
      decision: firstDecision(data?.mode, type === 'call.denied'),
    });
  const observe = (name: string, help: string, milliseconds: (number | null)[]) => {
    const histogram = new Histogram({ name: `signoff_${name}_seconds`, help, buckets: SECONDS, registers });
    for (const one of milliseconds) if (one !== null) histogram.observe(one / 1_000);
  };
  observe('approval_wait', 'How long each call waited for a person', await waitsEndedBy(db, events));
  const durations = await tasksEndedBy(db, events);
  for (const [clock, name, help] of TASK_DURATIONS)
    observe(
      name,
      help,
      durations.map((one) => one[clock]),
    );
  return registry.getMetricsAsJSON();
}

async function waitsEndedBy(db: Db, events: StoredEvent[]): Promise<number[]> {
  const ends = events.flatMap(({ call, at, data }) => (call && data?.was === 'pending' ? { call, at } : []));
  if (ends.length === 0) return [];
  const asked = await submissionTimes(
    db,
    ends.map(({ call }) => call),
  );
  return ends.map(({ call, at }) => Math.max(0, at - (asked.get(call) ?? at)));
}

async function tasksEndedBy(db: Db, events: StoredEvent[]) {
  const ends = events.flatMap((event) =>
    event.task && isEnd(event) ? { task: event.task, at: event.at } : [],
  );
  if (ends.length === 0) return [];
  const histories = await historiesOf(
    db,
    ends.map(({ task }) => task),
  );
  return ends.map(({ task, at }) => durationsOf(histories.get(task) ?? [], at));
}

export async function storedTotals(db: Db): Promise<Totals> {
  return ((await readTotals(db)) ?? []) as Totals;
}

export const plusStoredTotals = async (db: Db, more: Totals): Promise<Totals> =>
  AggregatorRegistry.aggregate([more, await storedTotals(db)]).getMetricsAsJSON();

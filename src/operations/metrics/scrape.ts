import { AggregatorRegistry, Gauge, Registry } from 'prom-client';
import { entryName } from '../../config/agent-names.ts';
import { JOB_KINDS } from '../../rules/jobs.ts';
import { jobCounts, openCallCounts } from '../../store/gauges.ts';
import type { Core } from '../core/core.ts';
import { storedTotals, totalsOf } from './totals.ts';

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** All but the state of `platforms` comes from the database, so every replica gives the same figures. */
export async function scrape({ store, rulebook }: Core, platforms: Record<string, boolean>): Promise<string> {
  const { db } = store;
  const agents = rulebook.agentNames();
  const [zeros, totals, calls, jobs] = await Promise.all([
    totalsOf(db, [], agents),
    storedTotals(db),
    openCallCounts(db),
    jobCounts(db),
  ]);
  const registry = AggregatorRegistry.aggregate([zeros, totals]);
  const gauge = (name: string, help: string, ...labelNames: string[]) =>
    new Gauge({ name: `signoff_${name}`, help, labelNames, registers: [registry] });

  const pending = gauge('approvals_pending', 'Calls that wait for a person', 'agent');
  const age = gauge('approval_age_seconds', 'How long the oldest of them has waited', 'agent');
  const unsettled = gauge('unknown_writes_open', 'Unknown writes that nothing has settled', 'agent');
  for (const agent of agents) for (const each of [pending, age, unsettled]) each.set({ agent }, 0);
  for (const { agent, state, count, oldest } of calls) {
    if (state === 'unknown') unsettled.set({ agent }, count);
    if (state !== 'pending') continue;
    pending.set({ agent }, count);
    age.set({ agent }, Math.max(0, store.now() - Number(oldest)) / 1_000);
  }

  const open = gauge('jobs', 'Jobs that wait or run', 'kind');
  const retrying = gauge('jobs_retrying', 'Those of them whose last run failed', 'kind');
  const failed = gauge('jobs_failed', 'Jobs that have had their last attempt', 'kind');
  const cardAge = gauge(
    'card_age_seconds',
    'How long the oldest chat message has waited to be posted or edited',
    'agent',
  );
  for (const agent of agents) cardAge.set({ agent }, 0);
  for (const kind of JOB_KINDS) for (const each of [open, retrying, failed]) each.set({ kind }, 0);
  for (const { kind, ...counts } of jobs) {
    open.inc({ kind }, counts.open);
    retrying.inc({ kind }, counts.retrying);
    failed.inc({ kind }, counts.failed);
  }
  // Of an agent's users, the one who has waited longest is set last.
  for (const { kind, agent, ageMs } of jobs.toSorted((one, other) => one.ageMs - other.ageMs))
    if (kind === 'draw') cardAge.set({ agent: entryName(agent) }, ageMs / 1_000);
  const lagMs = Math.max(0, ...jobs.map(({ overdueMs }) => overdueMs));
  gauge('job_lag_seconds', 'How long the most overdue job has waited to start').set(lagMs / 1_000);

  const up = gauge('platform_up', 'Whether the chat platform answers this process', 'platform');
  for (const [platform, connected] of Object.entries(platforms)) up.set({ platform }, Number(connected));
  return registry.metrics();
}

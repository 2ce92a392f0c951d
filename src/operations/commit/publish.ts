import { isInFlight } from '../../rules/calls/call.ts';
import type { Changes } from '../../rules/changes.ts';
import type { Scope } from '../../store/fence.ts';
import type { Core } from '../core/core.ts';
import { topics } from '../core/signals.ts';

/** Once changes are committed: brings the cache up to date, and wakes whoever waits and the outbox. */
export function publish(core: Core, changes: Changes, raised: Scope): void {
  const { cache, signals } = core;
  const { calls = [], tasks = [], placed = [], lifted = [], cutoffs = [], events = [], jobs = [] } = changes;
  cache.update(changes, raised);
  for (const call of calls) {
    if (call.version > 1 && call.terms.runBy !== 'agent' && !isInFlight(call))
      signals.send(topics.call(call.ref));
  }
  for (const { call, data } of events) if (call && data?.was === 'pending') signals.send(topics.call(call));
  for (const { ref, agent, state, version } of tasks) {
    if (version > 1) signals.send(topics.task(ref));
    if (state === 'ready') signals.send(topics.ready(agent));
  }
  for (const { agent, state } of changes.renewed ?? [])
    if (state === 'ready') signals.send(topics.ready(agent));
  for (const { task, sender } of changes.messages ?? []) if (sender) signals.send(topics.task(task));
  for (const { agent } of [...placed, ...lifted, ...cutoffs, ...(changes.endedKeys ?? [])])
    signals.send(topics.holds(agent));
  if (jobs.length > 0) core.onJobs(jobs);
}

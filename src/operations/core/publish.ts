import { isInFlight } from '../../rules/calls/call.ts';
import { type Changes, merge } from '../../rules/changes.ts';
import { isNewsToAgent, webhookJobs } from '../../rules/webhooks.ts';
import type { Core } from './core.ts';
import { countCommitted } from './pending-count.ts';
import { topics } from './signals.ts';

/** The changes with every job that must commit beside them. */
export function complete(core: Core, changes: Changes): Changes {
  const news = changes.events?.filter(isNewsToAgent) ?? [];
  if (news.length === 0) return changes;
  return merge([changes, { jobs: news.flatMap((event) => webhookJobs(core.rulebook, event)) }]);
}

/** Tells everyone who waits, once the changes are committed. */
export function publish(core: Core, changes: Changes): void {
  const { known, signals } = core;
  const { calls = [], tasks = [], placed = [], lifted = [], events = [], jobs = [] } = changes;
  for (const call of calls) {
    known.remember(call);
    if (call.version > 1 && call.terms.runBy !== 'agent' && !isInFlight(call))
      signals.send(topics.call(call.ref));
  }
  for (const event of events) {
    if (event.call && event.data?.was === 'pending') signals.send(topics.call(event.call));
    countCommitted(known, event);
  }
  for (const { ref, agent, state, version } of tasks) {
    if (version > 1) signals.send(topics.task(ref));
    if (state === 'ready') signals.send(topics.ready(agent));
  }
  for (const { agent } of [...placed, ...lifted]) signals.send(topics.holds(agent));
  if (jobs.length > 0) core.onJobs(jobs);
}

/** Commits events and jobs that go with no change of state. */
export async function record(core: Core, changes: Pick<Changes, 'events' | 'jobs'>): Promise<void> {
  await core.store.commit(changes);
  publish(core, changes);
}

import { isUnclaimed } from '../../rules/calls/call.ts';
import { redrawsOfCall, runJobs } from '../../rules/calls/transition.ts';
import { EVERY_AGENT } from '../../rules/holds.ts';
import { redrawsOf } from '../../rules/tasks/task.ts';
import { openCalls } from '../../store/calls.ts';
import { openTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { enqueue } from '../outbox.ts';

/** The `hold` job. Cards name their holds, and a call that Signoff runs may have waited for this one to be lifted. */
export async function followHold(core: Core, subject: string): Promise<void> {
  const { db } = core.store;
  const [agent = EVERY_AGENT, task] = subject.split(' ');
  const agents = agent === EVERY_AGENT ? undefined : [agent];
  const refs = task === undefined ? undefined : [task];
  const tasks = await openTasks(db, { agents, refs });
  const calls = (await openCalls(db, { agents, tasks: refs })).filter(isUnclaimed);
  // A crowded call has no card of its own, and there may be a thousand of them.
  const shown = calls.filter(({ terms, progress }) => !terms.crowded || progress.sent);
  await enqueue(core, [...runJobs(calls), ...tasks.flatMap(redrawsOf), ...shown.flatMap(redrawsOfCall)]);
}

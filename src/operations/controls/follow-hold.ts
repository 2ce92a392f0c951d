import type { CallHead } from '../../rules/calls/call.ts';
import { redrawsOfCall, runJobs } from '../../rules/calls/transition.ts';
import { cursorOf } from '../../rules/groups.ts';
import { EVERY_AGENT } from '../../rules/holds.ts';
import type { Job } from '../../rules/jobs.ts';
import { redrawsOf } from '../../rules/tasks/task.ts';
import { pagesOfCalls } from '../../store/call-groups.ts';
import { UNCLAIMED } from '../../store/calls.ts';
import { openTasks } from '../../store/tasks.ts';
import type { Core } from '../core/core.ts';
import { enqueue } from '../outbox.ts';

const AT_A_TIME = 500;

/** The `hold` job. Cards name their holds, and a call that Signoff runs may have waited for this one to be lifted. */
export async function followHold(core: Core, subject: string): Promise<void> {
  const { db } = core.store;
  const [agent = EVERY_AGENT, task] = subject.split(' ');
  const agents = agent === EVERY_AGENT ? undefined : [agent];
  const refs = task === undefined ? undefined : [task];

  const filter = { agents, tasks: refs, states: UNCLAIMED };
  for await (const { calls } of pagesOfCalls(db, filter, (call) => jobsOf(call).length > 0, AT_A_TIME))
    await enqueue(core, calls.flatMap(jobsOf));

  for (let after = '', full = true; full; ) {
    const tasks = await openTasks(db, { agents, refs, posted: true, after }).limit(AT_A_TIME);
    await enqueue(core, tasks.flatMap(redrawsOf));
    [after, full] = [tasks.map(cursorOf).at(-1) ?? '', tasks.length === AT_A_TIME];
  }
}

function jobsOf(call: CallHead): Job[] {
  // A crowded call has no card of its own, and there may be a thousand of them.
  const isShown = !call.terms.crowded || call.progress.sent;
  return [...runJobs([call]), ...(isShown ? redrawsOfCall(call) : [])];
}

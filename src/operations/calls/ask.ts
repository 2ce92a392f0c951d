import { randomUUID } from 'node:crypto';
import { APPROVERS, narrowest } from '../../audience/label.ts';
import type { Call } from '../../rules/calls/call.ts';
import { close, refusalOf } from '../../rules/calls/close.ts';
import { submit } from '../../rules/calls/submit.ts';
import { unchanged } from '../../rules/calls/transition.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { found } from '../../wire/problems.ts';
import { ASK_TOOL } from '../../wire/questions.ts';
import { commit } from '../commit/commit.ts';
import { factsAbout, refreshCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { changeCall } from './change.ts';
import { awaitCall } from './read.ts';

/** Asks a question for a call that Signoff is running, and gives it once it has ended. `gone` ends it. */
export async function askFor(
  core: Core,
  running: Call,
  args: Record<string, unknown>,
  gone: AbortSignal,
): Promise<Call> {
  const { agent, document, progress } = running;
  const current = found(await refreshCall(core, running.ref), 'call');
  if (current.progress.stopped) throw refusalOf(current);
  const request = { call_id: `signoff-${randomUUID()}`, tool: ASK_TOOL, args, task_id: document.task_id };
  const ref = core.refOf(agent, request.call_id);
  // It may quote any of the call's arguments.
  const isShown = core.rulebook.tools.find(document.tool)?.show === 'all';
  const label = isShown ? progress.label : narrowest(progress.label, APPROVERS);
  const subject = { agent, ref, submitted: request, taskId: document.task_id };
  const { call } = await commit(core, factsAbout(subject), (facts) =>
    submit(facts, { ref, label, request: { ...request, lease: facts.task?.execution.lease } }),
  );
  const ms = Math.max(1, (current.progress.claim?.endsAt ?? 0) - core.store.now());
  await awaitCall(core, ref, { ms, signal: gone });
  return changeCall(core, call, (last, facts) =>
    last.state === 'pending' ? close(last, facts, SIGNOFF, 'The tool no longer waits') : unchanged(last),
  );
}

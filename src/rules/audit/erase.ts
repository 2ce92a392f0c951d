import { type Call, isOpen } from '../calls/call.ts';
import { hasEnded, type Task } from '../tasks/task.ts';

/** The type of the event that commits with each erasure. */
export const ERASURE = 'retention.erased';

const ERASED = '(erased)';

/**
 * A call that finished before the cutoff, without what was written in it. Its row stays, so its
 * `call_id` stays used. Undefined if there is nothing to erase.
 */
export function erasedCall(call: Call, cutoff: number): Call | undefined {
  const { document, terms, progress } = call;
  if (isOpen(call) || terms.erased || call.changedAt >= cutoff) return undefined;
  const { call_id, dot_id, tool, task_id } = document;
  const { result, because } = progress;
  const check = result?.check && { passed: result.check.passed, by: result.check.by };
  return {
    ...call,
    version: call.version + 1,
    document: { call_id, dot_id, tool, task_id, args: {} },
    terms: {
      ...terms,
      erased: true,
      errors: undefined,
      session: undefined,
      offer: undefined,
      snapshot: { ...terms.snapshot, resource: null },
    },
    progress: {
      ...progress,
      notes: undefined,
      result: result && { outcome: result.outcome, check },
      because: `${because ? `${because}. ` : ''}What was written in it has been erased`,
    },
  };
}

/** The same for a task. Its `task_id` stays used. */
export function erasedTask(task: Task, cutoff: number): Task | undefined {
  if (!hasEnded(task) || task.changedAt >= cutoff) return undefined;
  const { version, label, notify } = task.intent;
  const {
    session: _session,
    step: _step,
    verifiedStep: _verifiedStep,
    finished,
    verified,
    ...execution
  } = task.execution;
  return {
    ...task,
    version: task.version + 1,
    intent: { version, label, notify, outcome: ERASED },
    execution: {
      ...execution,
      finished: finished && { outcome: finished.outcome },
      verified: verified && { by: verified.by, evidence: verified.evidence && ERASED },
    },
  };
}

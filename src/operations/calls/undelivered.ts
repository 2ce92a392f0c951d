import type { Call } from '../../rules/calls/call.ts';
import { move, unchanged } from '../../rules/calls/transition.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import type { Core } from '../core/core.ts';
import { changeCall } from './change.ts';

/** Says in the call's record where its card could not be sent, or that it now has been. */
export async function noteUndelivered(
  core: Core,
  subject: Pick<Call, 'agent' | 'ref'>,
  failures: string[],
): Promise<void> {
  await changeCall(core, subject, (call, facts) => {
    if (String(call.progress.undelivered ?? []) === String(failures)) return unchanged(call);
    const progress = { undelivered: failures.length > 0 ? failures : undefined };
    const ruling = move(call, facts, { actor: SIGNOFF, event: 'undelivered', data: { failures }, progress });
    // No card shows this, and a redraw would only try the same send again at once.
    return { ...ruling, changes: { ...ruling.changes, jobs: [] } };
  });
}

import { type Call, isAwaited } from '../../rules/calls/call.ts';
import type { Caller } from '../../rules/facts.ts';
import { noLongerPending } from '../../store/calls.ts';
import { readSchema } from '../../store/setup.ts';
import { found } from '../../wire/problems.ts';
import { admitted } from '../authenticate.ts';
import { cachedCall, refreshCall } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { topics, type Wait } from '../core/signals.ts';

/** Waits while a person must answer or Signoff runs the call. It makes no reads until it is woken. */
export function awaitCall(core: Core, ref: string, wait: Wait | undefined): Promise<Call> {
  const read = async () => found(await cachedCall(core, ref), 'call');
  return core.signals.until([topics.call(ref)], wait, read, (call) => !isAwaited(call));
}

export async function readCall(core: Core, caller: Caller, callId: string, wait?: Wait): Promise<Call> {
  const ref = core.refOf(caller.agent, callId);
  if (wait) await awaitCall(core, ref, wait);
  const [call] = await Promise.all([refreshCall(core, ref), admitted(core, caller)]);
  return found(call, 'call');
}

export async function schemaOfCall(core: Core, { terms }: Call): Promise<Record<string, unknown>> {
  return found(terms.tool && (await readSchema(core.store.db, terms.tool.schema)), 'schema');
}

export const POLL_SECONDS = 3;

/** Runs every `POLL_SECONDS` in case a NOTIFY was lost: one query for all who wait. */
export async function wakeAnswered(core: Core): Promise<void> {
  const prefix = topics.call('');
  const refs = core.signals
    .awaited()
    .flatMap((topic) => (topic.startsWith(prefix) ? topic.slice(prefix.length) : []));
  if (refs.length === 0) return;
  for (const ref of await noLongerPending(core.store.db, refs)) core.signals.hear(topics.call(ref));
}

import { randomBytes } from 'node:crypto';
import { merge } from '../../rules/changes.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import { type Memory, RESEND_WITHIN_MS, recordOf } from '../../rules/memory/memory.ts';
import { remember } from '../../rules/memory/remember.ts';
import type { Affected } from '../../rules/memory/tasks.ts';
import { keepMemory, wasAsked } from '../../rules/memory/tasks.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { findCalls } from '../../store/calls.ts';
import { findMemory, memoriesSince, readersOf } from '../../store/memories.ts';
import { readTwins } from '../../store/twins.ts';
import type { MemoryRecord, MemoryRequest } from '../../wire/memory.ts';
import { found } from '../../wire/problems.ts';
import { successorNames } from '../calls/supersede.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { refuseSecrets } from '../secrets.ts';
import { loadOpenTasks } from '../tasks/change.ts';

export const newMemoryRef = (): string => `m-${randomBytes(10).toString('hex')}`;

export async function storeMemory(core: Core, caller: Caller, request: MemoryRequest): Promise<MemoryRecord> {
  const { agent } = caller;
  const { task_id: taskId, supersedes, owner, text } = request;
  refuseSecrets(core, request);
  async function load(tx: AgentTransaction) {
    const facts = await tx.facts({ agent, taskId });
    const named = supersedes === undefined ? undefined : await findMemory(tx.db, supersedes, tx.now);
    const old = named?.agent === agent ? named : undefined;
    const recent = await memoriesSince(tx.db, { agent, owner, text }, tx.now - RESEND_WITHIN_MS);
    return { facts, old, recent, affected: await loadAffected(tx, old, facts.task) };
  }
  const { memory } = await commit(core, { agents: [agent], load }, ({ facts, old, recent, affected }) => {
    admit(facts.agentState, caller);
    if (supersedes !== undefined) found(old, 'memory');
    const memory = remember(facts, newMemoryRef(), request, { old, recent });
    if (recent.includes(memory)) return { memory, changes: {} };
    const taints = memory.label.level === 'private' && !facts.agentState.tainted;
    const kept = keepMemory(memory, agent, affected, () => successorNames(core, agent));
    return { memory, changes: merge([taints && { tainted: [agent] }, kept]) };
  });
  return recordOf(memory);
}

/** For a new memory that corrects `old`, or that is stored in `task`. */
export async function loadAffected(
  tx: AgentTransaction,
  old: Memory | undefined,
  task?: Task,
): Promise<Affected> {
  const misled = old ? await readersOf(tx.db, old) : [];
  const refs = task ? [...misled, task.ref] : misled;
  // Each call that people were asked about is asked again, so none may be left out.
  const most = misled.length > 0 ? Number.MAX_SAFE_INTEGER : undefined;
  const tasks = refs.length > 0 ? await loadOpenTasks(tx, { refs }, most) : [];
  const asked = tasks.flatMap((one) => (misled.includes(one.task.ref) ? one.calls.filter(wasAsked) : []));
  const fingerprints = asked.map(({ terms }) => terms.fingerprint);
  const twins = asked.length > 0 ? await readTwins(tx.db, fingerprints) : [];
  return { tasks: tasks.map((one) => ({ ...one, twins })), misled, asked: await findCalls(tx.db, asked) };
}

import type { Audience } from '../../audience/audience.ts';
import { admit, type Caller } from '../../rules/facts.ts';
import { recordOf } from '../../rules/memory/memory.ts';
import { reachOf, readMemories } from '../../rules/memory/recall.ts';
import { requireLease } from '../../rules/tasks/lease.ts';
import { readBy } from '../../store/memories.ts';
import { liveAmong, searchMemories } from '../../store/memory-search.ts';
import { latestMessages } from '../../store/messages.ts';
import { findTask } from '../../store/tasks.ts';
import type { RecallRecord, RecallRequest } from '../../wire/memory.ts';
import { isoTime } from '../../wire/primitives.ts';
import { found } from '../../wire/problems.ts';
import { admitted } from '../authenticate.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { loadTasks } from '../tasks/change.ts';

const DEFAULT_LIMIT = 20;
const MOST_CONTEXT = 20;

/** Who reads a channel now, on each platform that has it. */
export type ReadersOf = (channel: string) => Promise<Audience[]>;

/**
 * The lookup and the search come first, since neither belongs behind the fence. What they found is read
 * again there, so no correction or forgetting slips between a memory's being read and that being noted.
 */
export async function recallMemories(
  core: Core,
  caller: Caller,
  taskId: string,
  { lease, query = '', audience, limit = DEFAULT_LIMIT }: RecallRequest,
  readersOf: ReadersOf,
): Promise<RecallRecord> {
  const { agent } = caller;
  const { store } = core;
  const { rulebook } = await admitted(core, caller);
  const seen = found(await findTask(store.db, { agent, taskId }), 'task');
  requireLease(seen, lease, store.now());
  const readers = seen.label.level === 'channel' ? await readersOf(seen.label.channel) : [];
  const reach = reachOf(rulebook, seen, readers, audience);
  const search = { agent, reach, query: query.trim(), limit, now: store.now() };
  const refs = await searchMemories(store.db, search);

  async function load(tx: AgentTransaction) {
    const { db, now } = tx;
    const [facts] = await loadTasks(tx, [found(await findTask(db, { ref: seen.ref }), 'task')]);
    return {
      facts: found(facts, 'task'),
      live: await liveAmong(db, refs, now),
      readBefore: await readBy(db, seen.ref, refs),
      context: await latestMessages(db, seen.ref, now, MOST_CONTEXT),
    };
  }
  const { memories, context, label } = await commit(
    core,
    { agents: [agent], load },
    ({ facts, live, readBefore, context }) => {
      admit(facts.agentState, caller);
      requireLease(facts.task, lease, facts.now);
      return { ...readMemories(facts, reach, live, readBefore), context };
    },
  );
  return {
    memories: memories.map(recordOf),
    context: context
      .reverse()
      .map(({ sender, text, createdAt }) => ({ from: sender ?? undefined, text, at: isoTime(createdAt) })),
    label,
  };
}

import type { Audience } from '../../audience/audience.ts';
import { keyOf } from '../../audience/label.ts';
import { type Memory, recordOf } from '../../rules/memory/memory.ts';
import { reachOf } from '../../rules/memory/recall.ts';
import { makePrivate } from '../../rules/memory/tasks.ts';
import { admit, type Caller } from '../../rules/standing.ts';
import { requireLease } from '../../rules/tasks/lease.ts';
import { addReadings } from '../../store/memories.ts';
import { liveAmong, searchMemories } from '../../store/memory-search.ts';
import { latestMessages } from '../../store/messages.ts';
import { findTask, lockTask } from '../../store/tasks.ts';
import type { RecallRecord, RecallRequest } from '../../wire/memory.ts';
import { isoTime } from '../../wire/primitives.ts';
import type { Core } from '../core/core.ts';
import { admitted, found } from '../core/facts.ts';
import { fenced } from '../core/turn.ts';
import { changeTasks } from '../tasks/situation.ts';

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
  const refs = await searchMemories(store.db, { agent, reach, query: query.trim(), limit, now: store.now() });
  const isOpenToTask = ({ label }: Memory) => reach.labels.some((one) => keyOf(one) === keyOf(label));

  return fenced(core, [agent], async (turn) => {
    const { tx, now } = turn;
    admit(await turn.standing(agent), caller);
    const task = found(await lockTask(tx, { ref: seen.ref }), 'task');
    requireLease(task, lease, now);
    const live = await liveAmong(tx, refs, now);
    const read = live.filter((memory) => isOpenToTask(memory) || memory.owner === reach.owner);

    const narrows = task.label.level !== 'private' && !read.every(isOpenToTask);
    if (narrows) await changeTasks(turn, [task], makePrivate);
    else turn.quiet();
    const memories = await addReadings(
      tx,
      task.ref,
      read.map(({ ref }) => ref),
    );
    const event = { at: now, type: 'memory.recalled', actor: agent, agent, task: task.ref };
    if (memories.length > 0) turn.write({ events: [{ ...event, data: { memories } }] });

    const context = await latestMessages(tx, task.ref, now, MOST_CONTEXT);
    return {
      memories: read.map(recordOf),
      context: context.reverse().map(({ text, createdAt }) => ({ text, at: isoTime(createdAt) })),
      label: narrows ? 'private' : task.label.level,
    };
  });
}

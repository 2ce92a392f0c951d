import type { Caller, Standing } from '../../rules/standing.ts';
import { admit } from '../../rules/standing.ts';
import type { Task } from '../../rules/tasks/task.ts';
import type { Db } from '../../store/database/index.ts';
import { readStanding } from '../../store/standing.ts';
import { findTask } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from './core.ts';
import type { KnownAgent } from './known.ts';

const MOST_CACHED_TASKS = 1_000;

export async function readAgent(core: Core, db: Db, agent: string): Promise<KnownAgent> {
  const { revision, now, pending, ...row } = await readStanding(db, agent);
  core.store.setClock(now);
  await core.catchUp(db, revision);
  return { standing: { agent, rulebook: core.rulebook, ...row }, tasks: new Map(), pending, countedAt: now };
}

/** Reads the agent's standing now, and remembers it. */
export async function refreshAgent(core: Core, agent: string): Promise<KnownAgent> {
  const known = await readAgent(core, core.store.db, agent);
  const earlier = core.known.agents.get(agent);
  if (earlier?.standing.epoch === known.standing.epoch && earlier.tasks.size < MOST_CACHED_TASKS)
    known.tasks = earlier.tasks;
  core.known.agents.set(agent, known);
  return known;
}

/** The agent as this process last saw it. */
export const knownAgent = (core: Core, agent: string): KnownAgent | Promise<KnownAgent> =>
  core.known.agents.get(agent) ?? refreshAgent(core, agent);

export async function refreshTask(core: Core, known: KnownAgent, taskId: string): Promise<Task> {
  const task = found(await findTask(core.store.db, { agent: known.standing.agent, taskId }), 'task');
  known.tasks.set(taskId, task);
  return task;
}

/** The caller's standing now. Refuses a key that has been changed or revoked. */
export async function admitted(core: Core, caller: Caller): Promise<Standing> {
  const { standing } = await refreshAgent(core, caller.agent);
  admit(standing, caller);
  return standing;
}

export function found<T>(item: T | undefined, what: string): T {
  if (item === undefined) throw new Problem('not_found', `There is no such ${what}.`);
  return item;
}

export function refuseSecrets(core: Core, written: unknown): void {
  if (!core.secrets.foundIn(JSON.stringify(written))) return;
  throw new Problem(
    'contains_secret',
    'The request holds one of Signoff’s configured secrets. Nothing was stored.',
  );
}

/** For what must be taken whatever it holds, such as a result. */
export function scrubbed<T>(core: Core, value: T): T {
  if (value === undefined || !core.secrets.foundIn(JSON.stringify(value))) return value;
  const scrub = (part: unknown): unknown => {
    if (typeof part === 'string') return core.secrets.scrub(part);
    if (typeof part === 'number') return core.secrets.foundIn(String(part)) ? scrub(String(part)) : part;
    if (Array.isArray(part)) return part.map(scrub);
    if (typeof part !== 'object' || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([key, inner]) => [scrub(key), scrub(inner)]));
  };
  return scrub(value) as T;
}

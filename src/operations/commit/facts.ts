import type { Usage } from '../../rules/calls/allowances.ts';
import { allowancesFor, NOTHING_SPENT } from '../../rules/calls/allowances.ts';
import type { Call } from '../../rules/calls/call.ts';
import type { Facts } from '../../rules/facts.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { lockUsage, readAgentState, readUsage } from '../../store/agent-state.ts';
import { findCall } from '../../store/calls.ts';
import type { Db } from '../../store/database/index.ts';
import type { Scope } from '../../store/fence.ts';
import { takeFence } from '../../store/fence.ts';
import { findTask } from '../../store/tasks.ts';
import { found } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import type { CachedAgent } from './cache.ts';
import { lookUp, lookUpCall, lookUpTask, recountOpenCalls } from './lookups.ts';

/** Where a rule's facts come from. */
export interface FactSource<F> {
  /** Whose work the rule is about. */
  agents: Scope;
  /** Reads them behind those agents' fence. It writes nothing, and makes no network call. */
  load(tx: AgentTransaction): Promise<F>;
  /**
   * The same with no fence. Only `factsAbout` has such facts: the epoch and a row's version vouch for them.
   * They are taken as the rule runs, so that requests which shared a read count each other's calls.
   */
  cached?(core: Core, fresh: boolean): Promise<() => { facts: F; epoch?: number }>;
}

/** A transaction in which nobody else writes for its agents. */
export interface AgentTransaction {
  db: Db;
  now: number;
  facts(subject: Subject): Promise<Facts>;
}

/** An agent, and perhaps one of its calls or tasks. */
export interface Subject {
  agent: string;
  ref?: string | undefined;
  taskId?: string | undefined;
  /** The tool of a call that is being submitted, and so may not exist yet. */
  submitted?: string | undefined;
}

export const factsAbout = (subject: Subject): FactSource<Facts> => ({
  agents: [subject.agent],
  load: (tx) => tx.facts(subject),
  async cached(core, fresh) {
    if (subject.submitted !== undefined) await recountOpenCalls(core, subject.agent);
    const take = await prepareFacts(core, subject, fresh ? fromDatabase : fromCache);
    return () => {
      const facts = take();
      return { facts, epoch: facts.agentState.epoch };
    };
  },
});

export const NO_FACTS: FactSource<undefined> = {
  agents: [],
  load: async () => undefined,
  cached: async () => () => ({ facts: undefined }),
};

/** As they are now, for a rule whose changes will not be written. */
export const readFacts = (core: Core, subject: Subject): Promise<Facts> =>
  loadFacts(core, subject, {
    ...fromDatabase,
    usage: (_, keys) =>
      lookUp(core, subject.agent, `usage ${keys}`, (db) => readUsage(db, keys, core.store.now())),
  });

type Awaitable<T> = T | Promise<T>;

interface Reader {
  now(core: Core): number;
  agent(core: Core, name: string): Awaitable<CachedAgent>;
  pending(core: Core, agent: CachedAgent): number;
  call(core: Core, ref: string, isSubmitted: boolean): Awaitable<Call | undefined>;
  task(core: Core, agent: CachedAgent, taskId: string): Awaitable<Task | undefined>;
  /** Without it, nothing counts as spent. A rule that goes by that says so, and runs again behind the fence. */
  usage?(core: Core, keys: string[]): Promise<Usage>;
}

const loadFacts = async (core: Core, subject: Subject, read: Reader): Promise<Facts> =>
  (await prepareFacts(core, subject, read))();

async function prepareFacts(core: Core, subject: Subject, read: Reader): Promise<() => Facts> {
  const { ref, submitted } = subject;
  const agent = await read.agent(core, subject.agent);
  const { agentState } = agent;
  const call = ref === undefined ? undefined : await read.call(core, ref, submitted !== undefined);
  const taskId = call ? call.document.task_id : subject.taskId;
  const task = taskId === undefined ? undefined : found(await read.task(core, agent, taskId), 'task');
  const tool = call?.document.tool ?? submitted;
  const usage =
    read.usage && tool !== undefined
      ? await read.usage(core, allowancesFor(agentState, tool))
      : NOTHING_SPENT;
  return () => {
    const [pending, open] = [read.pending(core, agent), core.cache.open.estimate(subject.agent)];
    return { agentState, now: read.now(core), call, task, pending, open, usage };
  };
}

const fromDatabase: Reader = {
  now: ({ store }) => store.now(),
  agent: refreshAgent,
  pending: ({ cache }, agent) => cache.estimatePending(agent),
  call: refreshCall,
  async task(core, { agentState, tasks }, taskId) {
    const task = await lookUpTask(core, agentState.agent, taskId);
    if (task) tasks.set(taskId, task);
    return task;
  },
};

const fromCache: Reader = {
  ...fromDatabase,
  agent: cachedAgent,
  // A submission is taken for new until its insert says otherwise.
  call: (core, ref, isSubmitted) => (isSubmitted ? core.cache.calls.get(ref) : cachedCall(core, ref)),
  task: (core, agent, taskId) => agent.tasks.get(taskId) ?? fromDatabase.task(core, agent, taskId),
};

export async function openTransaction(core: Core, db: Db, agents: Scope): Promise<AgentTransaction> {
  const now = agents.length > 0 ? await takeFence(db, agents) : core.store.now();
  const read = new Map<string, CachedAgent>();
  const behindFence: Reader = {
    now: () => now,
    async agent(_, name) {
      const agent = read.get(name) ?? (await readAgent(core, db, name));
      read.set(name, agent);
      return agent;
    },
    pending: (_, { pending }) => pending,
    call: (_, ref) => findCall(db, ref),
    task: (_, { agentState }, taskId) => findTask(db, { agent: agentState.agent, taskId }),
    usage: (_, keys) => lockUsage(db, keys, now),
  };
  return { db, now, facts: (subject) => loadFacts(core, subject, behindFence) };
}

async function readAgent(core: Core, db: Db, agent: string): Promise<CachedAgent> {
  const { revision, now, pending, ...row } = await readAgentState(db, agent);
  core.store.setClock(now);
  await core.catchUp(db, revision);
  return {
    agentState: { agent, rulebook: core.rulebook, ...row },
    tasks: new Map(),
    pending,
    countedAt: now,
  };
}

const MOST_CACHED_TASKS = 1_000;

export function refreshAgent(core: Core, name: string): Promise<CachedAgent> {
  return lookUp(core, name, 'state', async (db) => {
    const agent = await readAgent(core, db, name);
    const earlier = core.cache.agents.get(name);
    if (earlier?.agentState.epoch === agent.agentState.epoch && earlier.tasks.size < MOST_CACHED_TASKS)
      agent.tasks = earlier.tasks;
    core.cache.agents.set(name, agent);
    return agent;
  });
}

/** The agent as it is now, but for its count of pending calls. While its epoch stands, only that is read. */
export async function currentAgent(core: Core, name: string): Promise<CachedAgent> {
  const cached = core.cache.agents.get(name);
  return cached && cached.agentState.epoch === (await core.store.epoch(name))
    ? cached
    : refreshAgent(core, name);
}

export function cachedAgent(core: Core, name: string): Awaitable<CachedAgent> {
  return core.cache.agents.get(name) ?? refreshAgent(core, name);
}

export async function refreshCall(core: Core, ref: string): Promise<Call | undefined> {
  const call = await lookUpCall(core, ref);
  if (call) core.cache.keepCall(call);
  return call;
}

/** The call as this process last saw it. Its document and terms never change, so those are always true. */
export async function cachedCall(core: Core, ref: string): Promise<Call | undefined> {
  return core.cache.calls.get(ref) ?? refreshCall(core, ref);
}

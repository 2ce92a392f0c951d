import type { Denial, Usage } from '../../rules/calls/allowances.ts';
import { allowancesFor, NOTHING_SPENT } from '../../rules/calls/allowances.ts';
import { type Call, isUnclaimed, isWrite } from '../../rules/calls/call.ts';
import { fingerprintOf } from '../../rules/calls/judge.ts';
import type { Twin } from '../../rules/calls/twins.ts';
import type { Changes } from '../../rules/changes.ts';
import { asCutOff, cutOff } from '../../rules/cutoffs.ts';
import type { AgentState, Facts } from '../../rules/facts.ts';
import { requesterOf } from '../../rules/requester.ts';
import type { Task } from '../../rules/tasks/task.ts';
import { readAgentState, readDenials } from '../../store/agent-state.ts';
import { findCall } from '../../store/calls.ts';
import type { Db } from '../../store/database/index.ts';
import type { Scope } from '../../store/fence.ts';
import { requireLineage, takeFence } from '../../store/fence.ts';
import { lockUsage, readUsage } from '../../store/spendings.ts';
import { findTask } from '../../store/tasks.ts';
import { readTwins } from '../../store/twins.ts';
import type { CallDocument } from '../../wire/calls.ts';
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
   * Reads them with no fence, for a guarded write: from the cache, or from the database if `fresh`. Call the
   * result just before the rule, so that requests which shared a read count each other's calls.
   */
  cached?(core: Core, fresh: boolean): Promise<() => { facts: F; epoch?: number }>;
  /** Changes that the facts already show, and that are not yet stored. */
  unwritten?(facts: F): Changes | undefined;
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
  /** A call that is being submitted, and so may not exist yet. */
  submitted?: Pick<CallDocument, 'tool' | 'args'> | undefined;
  /** The arguments of a call that may take this one's place. */
  edited?: CallDocument['args'];
}

export const factsAbout = (subject: Subject): FactSource<Facts> => ({
  agents: [subject.agent],
  load: (tx) => tx.facts(subject),
  unwritten: (facts) => facts.cutOff,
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
  loadFacts(core, subject, fromDatabase);

type Awaitable<T> = T | Promise<T>;

interface Reader {
  now(core: Core): number;
  agent(core: Core, name: string): Awaitable<CachedAgent>;
  pending(core: Core, agent: CachedAgent): number;
  call(core: Core, ref: string, isSubmitted: boolean): Awaitable<Call | undefined>;
  task(core: Core, agent: CachedAgent, taskId: string): Awaitable<Task | undefined>;
  denials(core: Core, agent: string, fingerprints: string[]): Promise<Denial[]>;
  /** If unset, the rule sees no twins. It then sets `noTwin`, which the write checks. */
  twins?: ((core: Core, agent: string, fingerprints: string[]) => Promise<Twin[]>) | undefined;
  /** If unset, the rule sees nothing spent. The write checks its `spent`, and any `counted` forces a transaction. */
  usage?:
    | ((core: Core, agent: string, keys: string[], except: string | undefined) => Promise<Usage>)
    | undefined;
}

const loadFacts = async (core: Core, subject: Subject, read: Reader): Promise<Facts> =>
  (await prepareFacts(core, subject, read))();

async function prepareFacts(core: Core, subject: Subject, read: Reader): Promise<() => Facts> {
  const { ref, submitted } = subject;
  const agent = await read.agent(core, subject.agent);
  const stored = ref === undefined ? undefined : await read.call(core, ref, submitted !== undefined);
  const taskId = stored ? stored.document.task_id : subject.taskId;
  const storedTask = taskId === undefined ? undefined : found(await read.task(core, agent, taskId), 'task');
  const { abridged } = agent.agentState;
  const readsTwins = read.twins && mayRepeat(subject, stored, agent.agentState);
  const fingerprints = abridged || readsTwins ? fingerprintsOf(subject, stored) : [];
  const agentState =
    abridged && fingerprints.length > 0
      ? { ...agent.agentState, denials: await read.denials(core, subject.agent, fingerprints) }
      : agent.agentState;
  const twins = (readsTwins && (await read.twins?.(core, subject.agent, fingerprints))) || [];
  const cut = stored && cutOff(stored, agentState.cutoffs, storedTask);
  const call = cut?.call;
  const task = storedTask && asCutOff(storedTask, agentState.cutoffs);
  const keys = read.usage && allowancesOf(subject, call, agentState, task);
  const usage =
    (keys?.length && (await read.usage?.(core, subject.agent, keys, stored?.ref))) || NOTHING_SPENT;
  return () => {
    const [pending, open] = [read.pending(core, agent), core.cache.open.estimate(subject.agent)];
    const changes = call === stored ? undefined : cut?.changes;
    return { agentState, now: read.now(core), call, task, cutOff: changes, pending, open, usage, twins };
  };
}

/** Only a call that has yet to be claimed is judged by what others have spent. */
function allowancesOf(
  { agent, submitted, edited }: Subject,
  call: Call | undefined,
  agentState: AgentState,
  task: Task | undefined,
): string[] {
  const judged = call ? isUnclaimed(call) && call.document : submitted;
  if (!judged) return [];
  const requester = requesterOf(agent, task);
  return [judged.args, ...(edited ? [edited] : [])].flatMap((args) =>
    allowancesFor(agentState, judged.tool, { args, requester }),
  );
}

/** Only a write that has yet to be claimed is judged by its twins. */
function mayRepeat({ submitted }: Subject, call: Call | undefined, { rulebook }: AgentState): boolean {
  if (call) return isUnclaimed(call) && isWrite(call);
  return submitted !== undefined && rulebook.tools.find(submitted.tool)?.action !== 'read';
}

function fingerprintsOf({ agent, submitted, edited }: Subject, call: Call | undefined): string[] {
  if (!call) return submitted ? [fingerprintOf(agent, submitted)] : [];
  const successor = edited ? [fingerprintOf(agent, { tool: call.document.tool, args: edited })] : [];
  return [call.terms.fingerprint, ...successor];
}

const fromDatabase: Reader = {
  now: ({ store }) => store.now(),
  agent: refreshAgent,
  pending: ({ cache }, agent) => cache.estimatePending(agent),
  call: async (core, ref) => (await readCall(core, ref)).stored,
  denials: (core, agent, fingerprints) =>
    lookUp(core, agent, `denials ${fingerprints}`, (db) => readDenials(db, fingerprints)),
  twins: (core, agent, fingerprints) =>
    lookUp(core, agent, `twins ${fingerprints}`, (db) => readTwins(db, fingerprints)),
  usage: (core, agent, keys, except) =>
    lookUp(core, agent, `usage ${keys} ${except}`, (db) => readUsage(db, keys, core.store.now(), except)),
  async task(core, { agentState, tasks }, taskId) {
    const task = await lookUpTask(core, agentState.agent, taskId);
    if (task) tasks.set(taskId, task);
    return task;
  },
};

const fromCache: Reader = {
  ...fromDatabase,
  agent: cachedAgent,
  twins: undefined,
  usage: undefined,
  // A submission is assumed to be new. If it is not, its insert fails as stale.
  call: (core, ref, isSubmitted) =>
    core.cache.calls.get(ref) ?? (isSubmitted ? undefined : fromDatabase.call(core, ref, false)),
  task: (core, agent, taskId) => agent.tasks.get(taskId) ?? fromDatabase.task(core, agent, taskId),
};

export async function openTransaction(core: Core, db: Db, agents: Scope): Promise<AgentTransaction> {
  if (agents.length === 0) await requireLineage(db);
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
    denials: (_core, _agent, fingerprints) => readDenials(db, fingerprints),
    twins: (_core, _agent, fingerprints) => readTwins(db, fingerprints),
    usage: (_core, _agent, keys, except) => lockUsage(db, keys, now, except),
  };
  return { db, now, facts: (subject) => loadFacts(core, subject, behindFence) };
}

async function readAgent(core: Core, db: Db, agent: string): Promise<CachedAgent> {
  const { revision, now, pending, ...row } = await readAgentState(db, agent);
  core.store.setClock(now);
  await core.catchUp(db, revision);
  const { rulebook, namingKey } = core.setup;
  return {
    agentState: {
      agent,
      get rulebook() {
        return core.asTrustedNow(rulebook);
      },
      namingKey,
      ...row,
    },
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

/** The agent as it is now, except for its count of pending calls. Reads only the epoch, unless that has changed. */
export async function currentAgent(core: Core, name: string): Promise<CachedAgent> {
  const cached = core.cache.agents.get(name);
  return cached && cached.agentState.epoch === (await core.store.epoch(name))
    ? cached
    : refreshAgent(core, name);
}

export function cachedAgent(core: Core, name: string): Awaitable<CachedAgent> {
  return core.cache.agents.get(name) ?? refreshAgent(core, name);
}

async function readCall(core: Core, ref: string): Promise<{ stored?: Call; current?: Call }> {
  const { call: stored, cutoffs = [] } = await lookUpCall(core, ref);
  if (!stored) return {};
  const { call: current } = cutOff(stored, cutoffs);
  if (current === stored) core.cache.keepCall(stored);
  else core.cache.calls.delete(ref);
  return { stored, current };
}

/** The call as it is now, with what a cutoff has done to it. */
export const refreshCall = async (core: Core, ref: string): Promise<Call | undefined> =>
  (await readCall(core, ref)).current;

/** The call as this process last saw it. Its document and terms never change, so those are always true. */
export async function cachedCall(core: Core, ref: string): Promise<Call | undefined> {
  return core.cache.calls.get(ref) ?? refreshCall(core, ref);
}

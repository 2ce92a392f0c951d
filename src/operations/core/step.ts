import type { Usage } from '../../rules/calls/allowances.ts';
import type { Call } from '../../rules/calls/call.ts';
import type { Ruling } from '../../rules/calls/transition.ts';
import type { Facts, Standing } from '../../rules/standing.ts';
import { findCall } from '../../store/calls.ts';
import { lockUsage } from '../../store/standing.ts';
import { findTask } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from './core.ts';
import { found, knownAgent, readAgent, refreshAgent, refreshTask } from './facts.ts';
import { countUnderWay, estimatePending, needsExactCount, needsRecount } from './pending-count.ts';
import { complete, publish } from './publish.ts';
import { fencedInLine, type Turn } from './turn.ts';

/** The call that a step is about. With `submitted`, it may not exist yet. */
export interface Subject {
  agent: string;
  ref: string;
  submitted?: { tool: string; task_id?: string | undefined };
}

export interface Scene extends Facts {
  call: Call | undefined;
  pending: number;
  usage: Usage;
}

const MOST_GUARDED_TRIES = 3;

/**
 * Load, decide, commit. The first try decides on what this process remembers and costs one statement.
 * A miss reads again, and a ruling that others must see at once is made behind the fence.
 */
export async function step(core: Core, subject: Subject, rule: (scene: Scene) => Ruling): Promise<Call> {
  for (let tries = 0; tries < MOST_GUARDED_TRIES; tries++) {
    const fresh = tries > 0;
    const { known, call, task } = await load(core, subject, fresh);
    const { standing } = known;
    const now = core.store.now();
    const pending = estimatePending(core.known, known);
    let counts = false;
    // What has been spent of a limit or a grant is known only behind the fence.
    const usage: Usage = {
      get() {
        counts = true;
        return undefined;
      },
    };
    let ruling: Ruling;
    try {
      ruling = rule({ standing, task, now, call, pending, usage });
    } catch (error) {
      if (fresh || !(error instanceof Problem)) throw error;
      continue;
    }
    const { calls = [], events } = ruling.changes;
    if (counts || calls.length > 1 || changesStanding(call, ruling)) break;
    if (needsExactCount(calls[0], pending)) break;
    if (!fresh && (calls.length === 0 || needsRecount(calls[0], known, now))) continue;
    if (!events || (await commit(core, ruling, standing.epoch))) return conclude(ruling);
  }
  return conclude(await fencedInLine(core, subject.agent, (turn) => ruleInTurn(core, turn, subject, rule)));
}

/** A step on a call that exists. */
export const stepOn = (
  core: Core,
  { agent, ref }: Subject,
  rule: (call: Call, scene: Scene) => Ruling,
): Promise<Call> => step(core, { agent, ref }, (scene) => rule(found(scene.call, 'call'), scene));

/** The call as this process last saw it. Its document and terms never change, so those are always true. */
export async function recall(core: Core, ref: string): Promise<Call | undefined> {
  return core.known.calls.get(ref) ?? reread(core, ref);
}

export async function reread(core: Core, ref: string): Promise<Call | undefined> {
  const call = await core.store.call(ref);
  if (call) core.known.remember(call);
  return call;
}

async function load(core: Core, { agent, ref, submitted }: Subject, fresh: boolean) {
  const known = await (fresh ? refreshAgent : knownAgent)(core, agent);
  // A submission is taken for new until its insert says otherwise.
  const call =
    (fresh ? undefined : core.known.calls.get(ref)) ??
    (submitted && !fresh ? undefined : await reread(core, ref));
  const taskId = (call?.document ?? submitted)?.task_id;
  if (taskId === undefined) return { known, call, task: undefined };
  return {
    known,
    call,
    task: (fresh ? undefined : known.tasks.get(taskId)) ?? (await refreshTask(core, known, taskId)),
  };
}

async function commit(core: Core, ruling: Ruling, epoch: number): Promise<boolean> {
  const changes = complete(core, ruling.changes);
  const call = changes.calls?.[0];
  countUnderWay(core.known, call, 1);
  try {
    const { events, jobs } = changes;
    const written = await core.store.commit({ call, epoch, notAfter: ruling.notAfter, events, jobs });
    if (written) publish(core, changes);
    return written;
  } finally {
    countUnderWay(core.known, call, -1);
  }
}

async function ruleInTurn(
  core: Core,
  turn: Turn,
  subject: Subject,
  rule: (scene: Scene) => Ruling,
): Promise<Ruling> {
  const scene = await sceneInTurn(core, turn, subject);
  const ruling = rule(scene);
  turn.write(ruling.changes);
  if (!changesStanding(scene.call, ruling)) turn.quiet();
  return ruling;
}

export async function sceneInTurn(
  core: Core,
  turn: Turn,
  { agent, ref, submitted }: Subject,
): Promise<Scene> {
  const { tx, now } = turn;
  const { standing, pending } = await readAgent(core, tx, agent);
  const call = await findCall(tx, ref);
  const { tool = '', task_id: taskId } = call?.document ?? submitted ?? {};
  const task = taskId === undefined ? undefined : found(await findTask(tx, { agent, taskId }), 'task');
  return { standing, task, now, call, pending, usage: await usageFor(turn, standing, tool) };
}

/** What has been spent of every limit and grant that could allow this tool, locked until the turn ends. */
function usageFor({ tx, now }: Turn, { rulebook, agent, grants }: Standing, tool: string): Promise<Usage> {
  const limits = rulebook.rulesFor(agent, tool).filter(({ limit }) => limit);
  const digest = rulebook.tools.find(tool)?.digest;
  const granted = grants.filter(({ toolDigest }) => toolDigest === digest);
  return lockUsage(tx, [...limits.map(({ key }) => key), ...granted.map(({ ref }) => ref)], now);
}

/** Denials and unknown writes bear on the agent's later calls. */
const changesStanding = (before: Call | undefined, { call, changes }: Ruling): boolean =>
  changes.denials !== undefined || (before?.state === 'unknown') !== (call.state === 'unknown');

function conclude({ call, refusal }: Ruling): Call {
  if (refusal) throw refusal;
  return call;
}

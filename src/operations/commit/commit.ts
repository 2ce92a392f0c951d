import type { Changes, Ruling } from '../../rules/changes.ts';
import { merge } from '../../rules/changes.ts';
import { isNewsToAgent, webhookJobs } from '../../rules/webhooks.ts';
import type { Write, WriteOutcome } from '../../store/batch.ts';
import { writeBatch } from '../../store/batch.ts';
import { StaleWrite, writeChanges } from '../../store/changes.ts';
import type { Db } from '../../store/database/index.ts';
import { raiseEpochs } from '../../store/fence.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';
import { queueOf } from '../queues.ts';
import type { FactSource } from './facts.ts';
import { NO_FACTS, openTransaction, refreshAgent } from './facts.ts';
import { publish } from './publish.ts';
import { strategyOf } from './strategy.ts';

const MOST_TRIES = 3;
/** A queue priority, so that a result does not wait behind all its agent's transactions. */
const BEFORE_TRANSACTIONS = 1;

/**
 * The one way to change state: load the facts, run a pure rule, and write its changes with their events and
 * jobs. The rule may run several times. Resolves to the ruling that was committed, or throws its refusal.
 */
export async function commit<F, R extends Ruling>(
  core: Core,
  source: FactSource<F>,
  rule: (facts: F) => R,
): Promise<R> {
  function decide(facts: F): R {
    const [unwritten, ruling] = [source.unwritten?.(facts), rule(facts)];
    return unwritten ? { ...ruling, changes: merge([unwritten, ruling.changes]) } : ruling;
  }
  const ruling = (await commitGuarded(core, source, decide)) ?? (await commitExclusive(core, source, decide));
  if (ruling.refusal) throw ruling.refusal;
  return ruling;
}

/** For changes that rest on no facts, such as an event or a job. */
export async function commitChanges(core: Core, changes: Changes): Promise<void> {
  await commit(core, NO_FACTS, () => ({ changes }));
}

/** Decides from the cache and writes in one statement, whose guards catch stale facts. Undefined if it needs a transaction. */
async function commitGuarded<F, R extends Ruling>(
  core: Core,
  { cached }: FactSource<F>,
  rule: (facts: F) => R,
): Promise<R | undefined> {
  for (let tries = 0, triesFromCache = 1; cached && tries < MOST_TRIES; tries++) {
    const fresh = tries >= triesFromCache;
    const { facts, epoch } = (await cached(core, fresh))();
    let ruling: R;
    try {
      ruling = rule(facts);
    } catch (error) {
      // A refusal may come of a stale cache, so the rule runs again on fresh facts.
      if (fresh || !(error instanceof Problem)) throw error;
      continue;
    }
    const changes = withWebhooks(core, ruling.changes);
    if (strategyOf(changes).exclusive) return undefined;

    const { events, jobs } = changes;
    const write = {
      call: changes.calls?.[0],
      lease: changes.renewed?.[0],
      reply: changes.messages?.[0],
      epoch,
      notAfter: ruling.notAfter,
      noTwin: ruling.noTwin,
      spent: changes.spent,
      events,
      jobs,
    };
    if (tries === 0 && write.call && core.cache.needsRecount(write.call, core.store.now())) {
      await refreshAgent(core, write.call.agent);
      // That has just refreshed the cache, so the next try may use it.
      triesFromCache++;
      continue;
    }
    // An answer that no guard checks is given only on facts that have just been read.
    if (!(write.call || write.lease) && !fresh && epoch !== undefined) continue;
    if (!(write.call || write.lease || events || jobs)) return ruling;

    core.cache.countUnderWay(write.call, 1);
    try {
      const outcome = await writeGuarded(core, write);
      if (outcome === 'stale') continue;
      if (outcome === 'alone') return undefined;
    } finally {
      core.cache.countUnderWay(write.call, -1);
    }
    publish(core, changes, []);
    return ruling;
  }
  return undefined;
}

/**
 * A write that would hold up the batch, by its size or by waiting for the fence, goes alone in its agent's queue.
 * One that spends from a limit is left to a transaction, which takes the fence before the limit's lock.
 */
async function writeGuarded({ store, queues }: Core, write: Write): Promise<WriteOutcome> {
  const outcome = await store.write(write);
  if (outcome !== 'alone' || write.spent) return outcome;
  const agent = (write.call ?? write.lease)?.agent ?? '';
  const alone = () => writeBatch(store.db, [write], store.processId);
  const [second] = await queues.add(queueOf.writes(agent), alone, BEFORE_TRANSACTIONS);
  return second === 'written' ? second : 'stale';
}

/**
 * Decides behind the fence. Once this returns, no write that it has outdated can commit, in any process.
 * An agent's transactions queue, so it holds one connection at most and a person is never behind more than one.
 */
async function commitExclusive<F, R extends Ruling>(
  core: Core,
  source: FactSource<F>,
  rule: (facts: F) => R,
): Promise<R> {
  const { store, queues } = core;
  async function attempt(db: Db) {
    const ruling = rule(await source.load(await openTransaction(core, db, source.agents)));
    const changes = withWebhooks(core, ruling.changes);
    const { raises } = strategyOf(changes);
    await raiseEpochs(db, raises);
    await writeChanges(db, changes, store.processId);
    return { ruling, changes, raises };
  }
  for (let tries = 1; ; tries++) {
    try {
      const { ruling, changes, raises } = await queues.add(queueOf.writes(String(source.agents)), () =>
        store.transaction(attempt),
      );
      publish(core, changes, raises);
      return ruling;
    } catch (error) {
      if (!(error instanceof StaleWrite) || tries === MOST_TRIES) throw error;
    }
  }
}

function withWebhooks(core: Core, changes: Changes): Changes {
  const news = changes.events?.filter(isNewsToAgent) ?? [];
  if (news.length === 0) return changes;
  return merge([changes, { jobs: news.flatMap((event) => webhookJobs(core.rulebook, event)) }]);
}

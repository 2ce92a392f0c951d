import type { Logger } from 'pino';
import type { Env } from '../../config/expand.ts';
import { proxyIn } from '../../config/proxy.ts';
import { Rulebook } from '../../config/rulebook.ts';
import { type Secrets, secretsOf } from '../../config/secrets.ts';
import { Network } from '../../network/index.ts';
import type { Call } from '../../rules/calls/call.ts';
import { callRef } from '../../rules/calls/call.ts';
import type { Job } from '../../rules/jobs.ts';
import { GROUPS_TRUSTED_MS } from '../../rules/user-groups.ts';
import type { Database, Db } from '../../store/database/index.ts';
import { MIGRATED_BY_NEWER } from '../../store/database/migrate.ts';
import { type Pulse, readPulse, readSetup } from '../../store/setup.ts';
import type { Store } from '../../store/store.ts';
import { createStore } from '../../store/store.ts';
import { Problem } from '../../wire/problems.ts';
import { Cache } from '../commit/cache.ts';
import { Queues } from '../queues.ts';
import { Shares } from '../shares/shares.ts';
import { logChanges } from './setup-log.ts';
import { Signals, topics } from './signals.ts';

export interface Setup {
  revision: number;
  /** As it is stored, however long ago Slack last answered. */
  rulebook: Rulebook;
  groupsConfirmedAt: number;
  namingKey: string;
  signingKey: string;
}

/** What every operation works with. */
export interface Core {
  readonly store: Store;
  readonly signals: Signals;
  readonly cache: Cache;
  /** Keyed by `queueOf`. */
  readonly queues: Queues;
  readonly shares: Shares;
  readonly network: Network;
  readonly env: Env;
  readonly secrets: Secrets;
  readonly log: Logger;
  readonly setup: Setup;
  readonly setupIfAny: Setup | undefined;
  /** The active config, at most a second old. A decision takes its rulebook from the agent's state. */
  readonly rulebook: Rulebook;
  /** Membership lapses by the clock, so that it does so even while nothing can be stored. */
  asTrustedNow(rulebook: Rulebook): Rulebook;
  /** The same id always gives the same ref, and nobody without the key can tell the id from it. */
  refOf(agent: string, callId: string): string;
  /** Reads the database's clock, and catches up with a config that another process activated. */
  pulse(): Promise<Pulse | undefined>;
  catchUp(db: Db, revision: number): Promise<void>;
  /** Told of the jobs that this process has just committed. */
  onJobs(jobs: Job[]): void;
  /** Told when a newer release has migrated the database. From then on this process decides nothing. */
  onOutdated(): void;
  /** The plan that the tool's dry run gives for these arguments. Undefined if it has none, or they would be refused. */
  planFor(call: Call, args: Call['document']['args']): Promise<unknown>;
}

export function createCore(database: Database, env: Env, secrets: Secrets, log: Logger): Core {
  let active: Setup | undefined;
  const core: Core = {
    store: createStore(database),
    signals: new Signals(database),
    cache: new Cache(),
    queues: new Queues(),
    shares: new Shares(() => core.rulebook),
    network: new Network(proxyIn(env)),
    env,
    secrets,
    log,
    get setup() {
      if (!active) throw new Error('No config has been activated');
      return active;
    },
    get rulebook() {
      return core.asTrustedNow(core.setup.rulebook);
    },
    get setupIfAny() {
      return active;
    },
    asTrustedNow: (rulebook) =>
      core.store.now() - core.setup.groupsConfirmedAt <= GROUPS_TRUSTED_MS
        ? rulebook
        : rulebook.withoutGroups,
    refOf: (agent, callId) => callRef(core.setup.namingKey, agent, callId),
    async pulse() {
      const pulse = await readPulse(this.store.db);
      if (!pulse) return undefined;
      this.store.setClock(pulse.now);
      await this.catchUp(this.store.db, pulse.revision);
      if (active?.revision === pulse.revision) active.groupsConfirmedAt = pulse.groupsConfirmedAt;
      return pulse;
    },
    async catchUp(db, revision) {
      if ((active?.revision ?? 0) >= revision) return;
      const row = await readSetup(db);
      if (!row || (active?.revision ?? 0) >= row.revision) return;
      if (row.outdated) {
        core.onOutdated();
        throw new Problem('unavailable', MIGRATED_BY_NEWER);
      }
      for (const secret of secretsOf(row.config, env)) secrets.add(secret);
      const { config, version, learned, namingKey, signingKey, groupsConfirmedAt } = row;
      const before = active;
      const rulebook = new Rulebook(config, version, learned);
      active = { revision: row.revision, namingKey, signingKey, groupsConfirmedAt, rulebook };
      if (!before) return;
      logChanges(log, before, active);
      // Only a restore makes another key, and what is cached may then be of the time that was lost.
      if (signingKey === before.signingKey) return;
      core.cache.clear();
      core.cache.newestEvent = 0;
    },
    onJobs() {},
    onOutdated() {},
    planFor: async () => undefined,
  };
  const { cache, signals } = core;
  signals.observe((topic) => {
    if (topic.startsWith(topics.call(''))) cache.calls.delete(topic.slice(topics.call('').length));
    if (topic.startsWith(topics.holds(''))) cache.agents.delete(topic.slice(topics.holds('').length));
    // The next pulse makes up for a failure.
    if (topic === topics.setup) core.pulse().catch(() => {});
  });
  return core;
}

/** The same core with connections and queues of its own, so that a person's stop waits behind no agent and no job. */
export const forPeople = (core: Core): Core =>
  Object.create(core, {
    store: { value: { ...core.store, ...core.store.database.reserved } },
    queues: { value: new Queues() },
  });

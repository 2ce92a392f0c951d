import { hash } from 'node:crypto';
import type { Logger } from 'pino';
import type { Env } from '../../config/expand.ts';
import { Rulebook } from '../../config/rulebook.ts';
import { type Secrets, secretsOf } from '../../config/secrets.ts';
import type { Call } from '../../rules/calls/call.ts';
import type { Job } from '../../rules/jobs.ts';
import type { Database, Db } from '../../store/database/index.ts';
import { readPulse, readSetup } from '../../store/setup.ts';
import { Store } from '../../store/store.ts';
import { Known } from './known.ts';
import { Signals, topics } from './signals.ts';

interface Setup {
  revision: number;
  rulebook: Rulebook;
  namingKey: string;
  signingKey: string;
}

/** What every operation works with. */
export class Core {
  readonly store: Store;
  readonly signals: Signals;
  readonly known = new Known();
  /** Told of the jobs that this process has just committed. */
  onJobs: (jobs: Job[]) => void = () => {};
  /** The plan that the tool's dry run gives for these arguments. Undefined if it has none, or they would be refused. */
  planFor: (call: Call, args: Call['document']['args']) => Promise<unknown> = async () => undefined;
  #setup: Setup | undefined;

  constructor(
    database: Database,
    readonly env: Env,
    readonly secrets: Secrets,
    readonly log: Logger,
  ) {
    this.store = new Store(database);
    this.signals = new Signals(database);
    this.signals.observe((topic) => {
      if (topic.startsWith(topics.call(''))) this.known.calls.delete(topic.slice(topics.call('').length));
      if (topic.startsWith(topics.holds(''))) this.known.agents.delete(topic.slice(topics.holds('').length));
      // The next pulse makes up for a failure.
      if (topic === topics.setup) this.pulse().catch(() => {});
    });
  }

  get setup(): Setup {
    if (!this.#setup) throw new Error('No config has been activated');
    return this.#setup;
  }

  /** The active config, at most a second old. A decision takes its rulebook from the agent's standing. */
  get rulebook(): Rulebook {
    return this.setup.rulebook;
  }

  /** The same id always gives the same ref, and nobody without the key can tell the id from it. */
  refOf(agent: string, callId: string): string {
    return hash('sha256', `${this.setup.namingKey}\0${agent}\0${callId}`).slice(0, 32);
  }

  /** Reads the database's clock, and catches up with a config that another process activated. */
  async pulse(): Promise<void> {
    const pulse = await readPulse(this.store.db);
    if (!pulse) return;
    this.store.setClock(pulse.now);
    await this.catchUp(this.store.db, pulse.revision);
  }

  async catchUp(db: Db, revision: number): Promise<void> {
    if ((this.#setup?.revision ?? 0) >= revision) return;
    const row = await readSetup(db);
    if (!row || (this.#setup?.revision ?? 0) >= row.revision) return;
    for (const secret of secretsOf(row.config, this.env)) this.secrets.add(secret);
    const { config, version, learned, ...keys } = row;
    this.#setup = { ...keys, rulebook: new Rulebook(config, version, learned) };
  }
}

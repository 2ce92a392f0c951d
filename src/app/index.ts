import { hash } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import type { DestinationStream } from 'pino';
import { createApi, drain } from '../api/server.ts';
import { Secrets } from '../config/secrets.ts';
import { type Env, readSettings } from '../config/settings.ts';
import { readText } from '../config/text-file.ts';
import { LineageWatch } from '../operations/backup/lineage-watch.ts';
import { timekeeper } from '../operations/clock.ts';
import type { Core } from '../operations/core/core.ts';
import { createCore } from '../operations/core/core.ts';
import { recoverJobs } from '../operations/outbox.ts';
import { activateAtReload, activateAtStart } from '../operations/setup/activate.ts';
import { loadTestedConfig } from '../operations/setup/load.ts';
import { Presence } from '../operations/setup/presence.ts';
import { sweepLocks } from '../operations/sweep.ts';
import { isSame } from '../rules/activation.ts';
import { Runner } from '../runner/index.ts';
import { openDatabase } from '../store/database/index.ts';
import { readSetup } from '../store/setup.ts';
import { Outbox } from '../worker/outbox.ts';
import { Ticker } from '../worker/ticker.ts';
import { createLog } from './log.ts';
import type { Context, Part } from './part.ts';
import { audit } from './parts/audit.ts';
import { calls } from './parts/calls.ts';
import { chat } from './parts/chat.ts';
import { grants } from './parts/grants.ts';
import { keys } from './parts/keys.ts';
import { mcp } from './parts/mcp.ts';
import { memory } from './parts/memory.ts';
import { runner } from './parts/runner.ts';
import { triggers } from './parts/triggers.ts';
import { webhooks } from './parts/webhooks.ts';

/** Stopped last to first, so that the audit seals what the others write as they end. */
const PARTS = [audit, calls, chat, grants, keys, runner, triggers, memory, mcp, webhooks];

/** Node's default of 511 is less than one agent's share, so a burst would drop other callers' connections. */
const LISTEN_BACKLOG = 65_535;

const loadFile = (path: string, env: Env) => ({
  ...loadTestedConfig(path, env),
  digest: hash('sha256', readText(path)),
});

export interface Signoff {
  url: string;
  core: Core;
  /** Reads the config again. One that does not load throws, and the old one stays. */
  reload(): Promise<void>;
  /** Runs every sweep now, without waiting for its tick. */
  sweep(): Promise<void>;
  /** Answers what is in hand, lets running jobs end and closes everything. */
  stop(): Promise<void>;
}

/**
 * Starts the whole server. Whatever can keep it from starting comes before it activates its config, and so does a
 * look at `stopAsked`. `readEnv` is asked again at each reload.
 */
export async function startSignoff(
  readEnv: () => Env,
  logTo?: DestinationStream,
  stopAsked?: AbortSignal,
): Promise<Signoff> {
  const env = { ...readEnv() };
  const settings = readSettings(env);
  const loaded = loadFile(settings.configPath, env);
  const secrets = new Secrets([...settings.secrets, ...loaded.secrets]);
  const log = createLog(settings.logLevel, secrets, logTo);
  const database = await openDatabase({ url: settings.databaseUrl, dataDir: settings.dataDir, log });
  const core = createCore(database, env, secrets, log);

  // Undone last to first, whether the start fails half way or the server stops.
  const undo: (() => unknown)[] = [() => database.close()];
  const stop = async () => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  let start = { resolve() {}, reject(_error: unknown) {} };
  const started = new Promise<void>((resolve, reject) => {
    start = { resolve, reject };
  });
  try {
    const { config } = loaded;
    const active = await readSetup(database.db);
    const changesConfig = active !== undefined && !isSame(active.config, config);
    const context: Context = {
      ...{ core, settings, config, changesConfig, started },
      platforms: {},
      runner: new Runner(core),
    };
    const parts: Part[] = [];
    for (const make of PARTS) {
      const part = await make(context);
      parts.push(part);
      undo.push(() => part.stop?.());
    }
    const api = await createApi({
      core,
      keys: settings,
      routes: parts.flatMap((part) => part.routes ?? []),
      listeners: Object.assign({}, ...parts.map(({ listeners }) => listeners)),
      started,
    });
    const presence = new Presence(core);
    const lineage = new LineageWatch(core, presence);
    const outbox = new Outbox(core, Object.assign({}, ...parts.map(({ jobs }) => jobs)));
    // Outlives the jobs: one whose lease ran out would be taken by another replica as if this one had crashed.
    const upkeep = new Ticker(
      [
        { name: 'clock', everySeconds: 1, run: timekeeper(core) },
        { name: 'lineage', everySeconds: 1, run: () => lineage.settle() },
        { name: 'pulse', everySeconds: 1, run: () => core.pulse() },
        { name: 'locks', everySeconds: 2, run: () => sweepLocks(core) },
        { name: 'leases', everySeconds: 2, run: () => outbox.renew() },
      ],
      log,
    );
    const ticker = new Ticker(
      [
        ...parts.flatMap(({ sweeps = [] }) => sweeps),
        { name: 'outbox', everySeconds: 1, run: () => outbox.poll() },
      ],
      log,
    );
    undo.push(
      () => upkeep.stop(),
      () => outbox.stop(),
      () => ticker.stop(),
      async () => {
        core.signals.close();
        for (const part of parts) part.drain?.();
        await Promise.all([drain(api), presence.leave()]);
      },
    );
    await api.listen({ host: settings.host, port: settings.port, backlog: LISTEN_BACKLOG });
    await core.signals.listen(() => core.cache.clear());
    await lineage.settle();
    await recoverJobs(core);
    stopAsked?.throwIfAborted();

    async function followConfig(): Promise<void> {
      for (const part of parts)
        await part
          .onConfig?.()
          .catch((err) => log.error({ err }, 'Part of the config is yet to be followed'));
    }
    await activateAtStart(core, loaded);
    await presence.join();
    upkeep.start();
    await followConfig();
    ticker.start();
    start.resolve();

    async function reload(): Promise<void> {
      const freshEnv = readEnv();
      const fresh = loadFile(settings.configPath, freshEnv);
      Object.assign(env, freshEnv);
      for (const secret of fresh.secrets) secrets.add(secret);
      await lineage.settle();
      await activateAtReload(core, fresh);
      await followConfig();
    }
    async function sweep(): Promise<void> {
      await upkeep.sweepAll();
      await ticker.sweepAll();
    }
    const { port } = api.server.address() as AddressInfo;
    const host = settings.host.includes(':') ? `[${settings.host}]` : settings.host;
    return { url: `http://${host}:${port}`, core, reload, sweep, stop };
  } catch (error) {
    started.catch(() => {});
    start.reject(error);
    await stop();
    throw error;
  }
}

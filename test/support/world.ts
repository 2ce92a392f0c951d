import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { openDatabase, rowsOf } from '../../src/store/database/index.ts';
import { startSlack, startTeams, until } from './chats.ts';
import { freshDatabase } from './database.ts';
import { startInProcess, startProcess } from './replica.ts';
import { ADMIN_KEY, AUDIT_KEY, keyOf, merged, REFUND, sampleConfig } from './sample.ts';

export { PLATFORMS, until } from './chats.ts';

/** The statement that sets the database's clock. */
export const clockAheadBy = (
  ms,
) => `create or replace function wall_clock() returns bigint language sql volatile
  return (date_part('epoch', clock_timestamp()) * 1000)::bigint + ${Math.round(ms)}`;

/**
 * The real server on a fresh database, with simulated chat, until the test ends.
 *
 * `config` is merged over the sample's. `on` names the platforms, and `world.chat` is the first of them.
 * `slack` and `teams` are their options. With `process`, the server runs as `signoff serve`.
 * `prepare` gets the database before the server does. With `patient: false`, the server keeps its own
 * time limits on the database.
 */
export async function startWorld({
  on = 'slack',
  config = {},
  env = {},
  database: kind,
  process = false,
  ...options
} = {}) {
  const undo = [];
  onTestFinished(async () => {
    for (const step of undo.reverse()) await step();
  });
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-world-'));
  undo.push(() => fs.rmSync(folder, { recursive: true, force: true }));
  const database = await freshDatabase(kind, { patient: options.patient });
  undo.push(() => database.drop());
  await options.prepare?.(database);
  const starters = { slack: startSlack, teams: startTeams };
  const chats = await Promise.all([on].flat().map((name) => starters[name](options[name])));
  undo.push(() => Promise.all(chats.map((chat) => chat.stop())));

  const configPath = path.join(folder, 'signoff.yaml');
  let current = sampleConfig();
  const writeConfig = (changes) => {
    current = merged(current, changes);
    fs.writeFileSync(configPath, stringify(current, { aliasDuplicateObjects: false }));
  };
  writeConfig(config);

  let outside;
  let skew = 0;
  const world = {
    folder,
    database,
    logs: [],
    replicas: [],
    chat: chats[0],
    ...Object.fromEntries(chats.map((chat) => [chat.name, chat])),
    env: Object.assign(
      { SIGNOFF_CONFIG: configPath, PORT: '0', SIGNOFF_ADMIN_KEY: ADMIN_KEY, SIGNOFF_AUDIT_KEY: AUDIT_KEY },
      database.env,
      ...chats.map((chat) => chat.env),
      env,
    ),
    get url() {
      return world.replicas[0].url;
    },

    /** Another server on the same database. Pass it as `via`, or to `agent`, to use it. */
    async addReplica({ process: own = process } = {}) {
      const replica = await (own
        ? startProcess(world.env, world.logs, folder)
        : startInProcess(world.env, world.logs));
      undo.push(() => (replica.kill ?? replica.stop)());
      world.replicas.push(replica);
      for (const chat of chats) chat.pointAt(world.url);
      return replica;
    },

    /** Ends the first server, with `kill -9` if it is a process, and starts another in its place. */
    async restart(whileDown = () => {}) {
      const [old] = world.replicas.splice(0, 1);
      await (old.kill ?? old.stop)();
      await whileDown();
      await world.addReplica({ process: Boolean(old.kill) });
      world.replicas.unshift(world.replicas.pop());
      for (const chat of chats) chat.pointAt(world.url);
    },

    /** Merges changes over the config as it stands, and reloads the first server. */
    async reload(changes) {
      writeConfig(changes);
      await world.replicas[0].reload();
    },
    writeConfig,

    /** Rows of raw SQL. On the embedded database it needs a server in this process. */
    async sql(query) {
      if (database.kind === 'postgres' && !outside) {
        outside = openDatabase({
          url: database.env.DATABASE_URL,
          dataDir: '',
          log: pino({ level: 'silent' }),
        });
        undo.push(async () => (await outside).close());
      }
      return rowsOf((outside ? await outside : world.replicas[0].core.store).db, sql.raw(query));
    },

    /** Moves the database's clock on, and runs the sweeps of the servers in this process. */
    async advance(ms) {
      skew += ms;
      await world.sql(clockAheadBy(skew));
      for (const replica of world.replicas) await replica.sweep?.();
    },

    /** Waits until no job is under way or about to be, so that what has not been sent will not be. */
    settled: () =>
      until(async () => {
        const jobs = await world.sql(
          'select kind, subject from jobs where owner is not null or run_at < signoff_now() + 2500',
        );
        if (jobs.length > 0) throw new Error(`Jobs remain: ${JSON.stringify(jobs)}`);
      }),

    /** The ledger's event types for a call or a task, in order. */
    async history(ref) {
      return (await world.sql(`select type from events where '${ref}' in (call, task) order by seq`)).map(
        ({ type }) => type,
      );
    },

    agent: (name, via) => agentAt(() => (via ?? world).url, keyOf(name)),
    withKey: (key, via) => agentAt(() => (via ?? world).url, key),
  };
  await world.addReplica();
  return Object.assign(world, { biller: world.agent('biller'), admin: world.withKey(ADMIN_KEY) });
}

/** Plain HTTP. Each answer is its JSON body, with the status code as `http`. */
function agentAt(url, key) {
  async function send(method, route, body) {
    const response = await fetch(`${url()}${route}`, {
      method,
      headers: {
        authorization: `Bearer ${key}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body:
        body === undefined || typeof body === 'string' || body instanceof Uint8Array
          ? body
          : JSON.stringify(body),
    });
    return { ...(await response.json()), http: response.status };
  }
  const post = (route, body = {}) => send('POST', route, body);
  const at = (call) => `/v1/calls/${encodeURIComponent(call.call?.call_id ?? call)}`;
  const waiting = (wait) => (wait ? `?wait=${wait}` : '');
  return {
    post,
    get: (route) => send('GET', route),
    delete: (route) => send('DELETE', route),
    /** By default a refund that asks. */
    submit: (fields = {}) =>
      post('/v1/calls', { call_id: randomUUID(), tool: 'refunds.create', args: REFUND, ...fields }),
    read: (call, wait) => send('GET', `${at(call)}${waiting(wait)}`),
    claim: (call, { claim_id = 'attempt-1', wait } = {}) =>
      post(`${at(call)}/claim${waiting(wait)}`, { claim_id }),
    report: (call, outcome = 'succeeded', fields = {}) =>
      post(`${at(call)}/result`, { claim_id: 'attempt-1', outcome, ...fields }),
    withdraw: (call) => send('DELETE', at(call)),
    /** Creates and leases a task. `within` holds the fields that put a call in it. */
    async startTask({ task_id = randomUUID(), ...fields } = {}) {
      const created = await post('/v1/tasks', { task_id, outcome: 'Chase overdue invoices', ...fields });
      if (created.http !== 201) throw new Error(JSON.stringify(created));
      const leased = await post(`/v1/tasks/${encodeURIComponent(task_id)}/lease`);
      return {
        ...leased,
        path: `/v1/tasks/${encodeURIComponent(task_id)}`,
        within: { task_id, lease: leased.lease },
      };
    },
  };
}

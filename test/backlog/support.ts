import { expect, onTestFinished } from 'vitest';
import { startRelay } from '../store/relay.ts';
import { REFUND } from '../support/sample.ts';
import { startWorld, until } from '../support/world.ts';

export const ALLOWED = { args: { ...REFUND, amount: 5 } };

/** So that no statement of the seeding meets the product's time limit. */
const SEEDED_AT_A_TIME = 6_000;
const ROOMY = { share: { open_calls: 1e6, open_tasks: 1e6 }, lease: '1h' };

/** A world under the product's own time limits, in which an agent can be given a great deal of open work at once. */
export async function startBacklog({ config = {}, ...options } = {}) {
  let bytes = 0;
  async function prepare({ env }) {
    if (!env.DATABASE_URL) return;
    const relay = await startRelay(env.DATABASE_URL, (chunk) => {
      bytes += chunk.length;
      return chunk;
    });
    onTestFinished(() => relay.close());
    env.DATABASE_URL = relay.url;
  }
  const world = await startWorld({
    patient: false,
    prepare,
    config: { ...config, agents: { ...config.agents, biller: { ...ROOMY, ...config.agents?.biller } } },
    ...options,
  });

  /** Copies a row, each copy a millisecond older than the next. `changes` gives columns in terms of its number, `n`. */
  async function copy(table, ref, count, changes) {
    const columns = await world.sql(
      `select column_name as name from information_schema.columns where table_name = '${table}' order by ordinal_position`,
    );
    const values = columns.map(
      ({ name }) => ({ created_at: `created_at - ${count + 1} + n`, ...changes })[name] ?? name,
    );
    for (let from = 1; from <= count; from += SEEDED_AT_A_TIME) {
      const to = Math.min(count, from + SEEDED_AT_A_TIME - 1);
      await world.sql(
        `insert into ${table} select ${values} from ${table}, generate_series(${from}, ${to}) as n where ref = '${ref}'`,
      );
    }
  }

  return Object.assign(world, {
    control: (command, target, via) =>
      world.withKey(world.env.SIGNOFF_ADMIN_KEY, via).post('/admin/commands', { command, target }),

    /** Makes `count` calls in all: one that is submitted, and copies whose ids end in -1, -2 and so on. */
    async seedCalls(count, fields, { agent = 'biller', next = async () => {} } = {}) {
      const call = await world.agent(agent).submit(fields);
      expect(call.http).toBe(201);
      await next(call);
      const id = call.call.call_id;
      const named = `convert_to((select naming_key from setup), 'UTF8') || '\\x00' || agent::bytea || '\\x00' || ('${id}-' || n)::bytea`;
      await copy('calls', call.ref, count - 1, {
        ref: `left(encode(sha256(${named}), 'hex'), 32)`,
        document: `replace(document::text, '${id}', '${id}-' || n)::json`,
      });
      return { ...call, copy: (n) => `${id}-${n}` };
    },

    async seedTasks(count, fields) {
      const task = await world.biller.startTask(fields);
      await copy('tasks', task.ref, count - 1, { ref: "ref || 'n' || n", task_id: "task_id || '-' || n" });
      return { ...task, copy: (n) => `${task.path}-${n}` };
    },

    /** The kibibytes that PostgreSQL sends while this runs, and its result. A call's row is more than one. */
    async reading(action) {
      const before = bytes;
      const result = await action();
      return { ...result, kibibytes: (bytes - before) / 1024 };
    },

    /** Stands for a process that has taken the job of biller's cutoffs and hangs. Returns what ends its lease. */
    async stallBatches() {
      await world.sql(`insert into jobs (kind, subject, agent, priority, run_at, owner, waiting_since)
        values ('cutoff', 'biller', 'biller', 3, signoff_now() + 3600000, 'gone', 0)`);
      return () => world.sql("update jobs set run_at = 0 where kind = 'cutoff'");
    },

    holdsFollowed: () =>
      until(async () => expect(await world.sql("select from jobs where kind = 'hold'")).toHaveLength(0)),

    batchesDone: () =>
      until(async () => expect(await world.sql('select from cutoffs')).toHaveLength(0), 120_000),

    async countsBy(column, from) {
      const rows = await world.sql(`select ${column} as name, count(*)::int from ${from} group by 1`);
      return Object.fromEntries(rows.map(({ name, count }) => [name, count]));
    },
  });
}

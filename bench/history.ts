// Months of use, made in SQL by copying what the server itself wrote.
import { nextQuestion } from './cards.ts';
import { allowedCall, askedCall } from './cycles.ts';
import type { Database, DatabaseKind, Query, Rig, Stage } from './rig.ts';
import { until } from './scenario.ts';
import { AGENTS, APPROVER, LONG_LEASES } from './workload.ts';

const CALLS_A_TASK = 10;
const SPAN_MS = 90 * 86_400_000;

/** A finished task of each agent, with one call that asked and nine that were allowed. */
async function writeOriginals({ agents, slack, server }: Stage): Promise<void> {
  await Promise.all(
    agents.map(async (agent) => {
      const task = await agent.startTask();
      await askedCall(
        agent,
        nextQuestion(slack, agent.channel),
        (card) => slack.as(APPROVER).press(card, 'Approve'),
        task,
      );
      for (let call = 1; call < CALLS_A_TASK; call++) await allowedCall(agent, task);
      await agent.post(
        `/v1/tasks/${task.task_id}/finish`,
        { lease: task.lease },
        { status: 200, state: 'succeeded' },
      );
      const completed = () => slack.messages(agent.channel).filter(({ text }) => /completed/i.test(text));
      await until('the cards of a task and its call', () => completed().length === 2);
    }),
  );
  await server.stop();
}

/** Each row, `times` over and oldest first, with `changes` to the columns that must differ. */
async function multiply(
  query: Query,
  table: string,
  times: number,
  changes: Record<string, string>,
  where = 'true',
) {
  const columns = await query(
    `select column_name as name from information_schema.columns where table_name = '${table}' and column_name <> 'seq'`,
  );
  const values = columns.map(({ name }) => changes[name] ?? `"${name}"`);
  await query(`
    with originals as materialized (select * from ${table} where ${where})
    insert into ${table} (${columns.map(({ name }) => `"${name}"`)})
    select ${values} from generate_series(${times}, 1, -1) n, lateral (select * from originals where n > 0 offset 0) original`);
}

/** A database with that many finished calls of the last 90 days, and their tasks, events and cards. */
export async function withHistory(rig: Rig, kind: DatabaseKind, calls: number): Promise<Database> {
  const database = await rig.database(kind);
  await writeOriginals(await rig.stage({ database, config: LONG_LEASES }));
  const times = Math.ceil(calls / CALLS_A_TASK / AGENTS.length) - 1;
  const earlier = (column: string) => ({
    [column]: `${column} - n * ${Math.floor(SPAN_MS / times)}::bigint`,
  });
  const aged = { ...earlier('created_at'), ...earlier('changed_at') };
  const callRef = (ref: string) => `md5(${ref} || n)`;
  const taskRef = (ref: string) => `'t-' || left(md5(${ref} || n), 12)`;
  const subject = `case when subject like 'call/%' then 'call/' || ${callRef('substr(subject, 6)')}
    else 'task/' || ${taskRef('substr(subject, 6)')} end`;

  await rig.inside(database, async (query) => {
    const events = { ...earlier('at'), call: callRef('call'), task: taskRef('task') };
    await Promise.all([
      multiply(query, 'calls', times, { ...aged, ref: callRef('ref'), task: taskRef('task') }),
      multiply(query, 'events', times, events, 'task is not null'),
      multiply(query, 'tasks', times, { ...aged, ref: taskRef('ref'), task_id: `task_id || '-' || n` }),
      multiply(query, 'copies', times, { ...earlier('posted_at'), subject }),
    ]);
    // A stand-in for months of seals, without which the server would be busy making them.
    await query(`
      insert into seals (number, through, latest, sealed_at, contents, marks, previous)
      select (select coalesce(max(number), 0) + 1 from seals), max(seq), signoff_now(), signoff_now(), '', '', '' from events`);
    await query('analyze');
    await query('checkpoint');
  });
  return database;
}

/** Of the first agent. Half are its channel's, and half are private to one person. */
export const addMemories = (rig: Rig, database: Database, count: number) =>
  rig.inside(database, async (query) => {
    const [{ name }] = AGENTS;
    await query(`
      insert into memories
        (ref, lineage, current, agent, owner, text, author, label, shelf, sensitive, created_at, review_at, raised)
      select 'm-' || n, 'm-' || n, true, '${name}', 'approver',
        format('Customer %s wants invoices sent monthly, as agreed in case%s about topic%s', n % 5000, n, n / 2 % 100),
        'agent',
        (array['{"level":"private","person":"approver"}', '{"level":"channel","channel":"${name}"}'])[n % 2 + 1]::json,
        (array['private:approver', 'channel:${name}'])[n % 2 + 1], false, n, 9e12, false
      from generate_series(1, ${count}) n`);
    await query('analyze memories');
  });

import { type SQL, sql } from 'drizzle-orm';
import type { Spending } from '../rules/calls/allowances.ts';
import type { CallHead } from '../rules/calls/call.ts';
import { deadlineOf, isOpen, isUnsettled, isWhole } from '../rules/calls/call.ts';
import type { LedgerEvent } from '../rules/changes.ts';
import { likenessOf } from '../rules/groups.ts';
import { type Job, PRIORITY } from '../rules/jobs.ts';
import type { Message } from '../rules/memory/message.ts';
import type { Task } from '../rules/tasks/task.ts';
import { isLarge } from '../wire/size.ts';
import { batched } from './batched.ts';
import { type Database, type Db, rowsOf } from './database/index.ts';
import { spendingWriter } from './spending-batch.ts';
import { compare } from './sql.ts';
import type { calls } from './tables/calls.ts';

/** The next version of one call or of one task's lease, with its events and jobs. With neither, it has no guard. */
export interface Write {
  call?: CallHead | undefined;
  lease?: Task | undefined;
  /** The agent's epoch as the rule saw it. Unset by a transaction that holds the fence. */
  epoch?: number | undefined;
  notAfter?: number | undefined;
  noTwin?: boolean | undefined;
  /** Only for `batchWriter`. */
  spent?: Spending[] | undefined;
  /** A reply, which is stored only if its task's next version is. Such a write goes alone. */
  reply?: Message | undefined;
  events?: LedgerEvent[] | undefined;
  jobs?: Job[] | undefined;
}

/** `stale`: a guard failed. `alone`: it is large or its agent's fence is taken, so it was not tried. */
export type WriteOutcome = 'written' | 'stale' | 'alone';

type Statement = (...parameters: string[]) => Promise<string | null>;

/** Gathers concurrent writes into one statement. It waits for no fence, so one agent cannot delay another. */
export function batchWriter(database: Database, processId: string): (write: Write) => Promise<WriteOutcome> {
  const writeCalls = 'write_batch(false, $1, $2, $3, $4, $5, $6, $7, $8, $9)';
  const statement = database.prepare(`select ${writeCalls}`);
  const run = (writes: Write[]) => send(writes, statement, processId);
  const guarded = batched(run, ({ call, lease }) => (call ?? lease)?.agent);
  // These wait for the lock of a limit, which a call with none must not.
  const spending = batched(
    spendingWriter(database, writeCalls, (writes, spend) => send(writes, spend, processId)),
    ({ call }) => call?.agent,
  );
  // These take no fence, and may wait for a job's row that a frozen replica has locked, so they are batched apart.
  const unguarded = batched(run);
  return (write) => {
    const row = write.call ?? write.lease;
    if (!row) return unguarded(write);
    if (write.reply || isLarge(textOf(row))) return Promise.resolve('alone');
    return write.spent ? spending(write) : guarded(write);
  };
}

/** The part of a row that its agent wrote, and that this version sends. */
function textOf(row: CallHead | Task): unknown {
  if ('execution' in row) return row.execution;
  return row.version === 1 && isWhole(row) ? row.document : row.progress.result;
}

/** The same statement for writes that may wait for their agents' fences, or that are behind them already. */
export function writeBatch(db: Db, writes: Write[], processId: string): Promise<WriteOutcome[]> {
  const statement: Statement = async (...parameters) => {
    const values = parameters.map((value) => sql`${value}`);
    const write = sql`select write_batch(true, ${sql.join(values, sql`, `)}) as answer`;
    const reply = writes[0]?.reply;
    const [row] = await rowsOf<{ answer: string | null }>(db, reply ? withReply(write, reply) : write);
    return row?.answer ?? null;
  };
  return send(writes, statement, processId);
}

/** `write_batch` answers null when no guard failed. */
function withReply(write: SQL, { createdAt, expiresAt, ...reply }: Message): SQL {
  const row = JSON.stringify({ created_at: createdAt, expires_at: expiresAt, ...reply });
  return sql`
    with written as (${write}), kept as (
      insert into messages
      select reply.* from written, json_populate_record(null::messages, ${row}::text::json) as reply where answer is null)
    select answer from written`;
}

/** Of two writes to one row, only the first is sent. The same goes for two that would be each other's twin. */
async function send(writes: Write[], statement: Statement, processId: string): Promise<WriteOutcome[]> {
  const sent = new Map<string, Write>();
  const agents = new Set<string>();
  const unsettled = new Set<string>();
  const callRows: CallRow[] = [];
  const leaseRows: ReturnType<typeof leaseRowOf>[] = [];
  const events: object[] = [];
  const jobs: object[] = [];
  const lines: string[] = [];
  const lineOf = (value: object) => lines.push(storableJson(value));
  for (const write of writes) {
    const row = write.call ?? write.lease;
    const ref = row?.ref;
    if (row) {
      if (sent.has(row.ref)) continue;
      if (write.noTwin && write.call && isUnsettled(write.call)) {
        if (unsettled.has(write.call.terms.fingerprint)) continue;
        unsettled.add(write.call.terms.fingerprint);
      }
      sent.set(row.ref, write);
      if (write.epoch !== undefined) agents.add(row.agent);
    }
    if (write.call) callRows.push(callRowOf(write.call, write, lineOf));
    if (write.lease) leaseRows.push(leaseRowOf(write.lease, write, lineOf));
    for (const { at, type, actor, agent, task, call, data } of write.events ?? [])
      events.push({ ref, at, type, actor, agent, task, call, data });
    for (const { kind, subject, agent, priority = PRIORITY.normal, payload, delayMs, first } of write.jobs ??
      [])
      jobs.push({ ref, kind, subject, agent, priority, payload, delayMs, first });
  }
  // Sorted, since every process must take its locks in the same order.
  for (const rows of [callRows, leaseRows]) rows.sort((one, other) => compare(one.ref, other.ref));
  const answer = await statement(
    [...agents].sort().join(' '),
    [...sent.keys()].join(' '),
    JSON.stringify(callRows.filter(({ version }) => version === 1)),
    JSON.stringify(callRows.filter(({ version }) => version > 1)),
    JSON.stringify(leaseRows),
    lines.join('\n'),
    JSON.stringify(events),
    JSON.stringify(jobs),
    processId,
  );
  const { missed = [], busy = [] }: { missed?: string[]; busy?: string[] } = answer ? JSON.parse(answer) : {};
  return writes.map((write) => {
    const row = write.call ?? write.lease;
    if (!row || (sent.get(row.ref) === write && !missed.includes(row.ref))) return 'written';
    return busy.includes(row.agent) ? 'alone' : 'stale';
  });
}

/** The escape of a NUL or of a lone surrogate, and not text that looks like one. */
const UNREADABLE = /(?<!\\)(?:\\\\)*\\u(?:0000|d[89a-f])/;

/** PostgreSQL would store such JSON, and then fail every query that looks inside it. */
function storableJson(value: object): string {
  const json = JSON.stringify(value);
  if (json.includes('\\u') && UNREADABLE.test(json))
    throw new Error('A call holds a NUL or a lone surrogate');
  return json;
}

type Columns = typeof calls.$inferSelect;
type JsonColumn = 'document' | 'terms' | 'progress';

/** Every column of the table, so that a new one does not compile until it is written. */
type CallRow = Omit<Columns, JsonColumn> &
  Record<JsonColumn, number | undefined> &
  Pick<Write, 'epoch' | 'notAfter'> & { noTwinOf: string | undefined };

function callRowOf(
  call: CallHead,
  { epoch, notAfter, noTwin }: Write,
  lineOf: (value: object) => number,
): CallRow {
  const whole = call.version === 1 && isWhole(call) ? call : undefined;
  return {
    epoch,
    notAfter,
    noTwinOf: noTwin ? call.terms.fingerprint : undefined,
    ref: call.ref,
    agent: call.agent,
    task: call.task,
    state: call.state,
    version: call.version,
    open: isOpen(call),
    deadline: deadlineOf(call),
    createdAt: call.createdAt,
    changedAt: call.changedAt,
    document: whole && lineOf(whole.document),
    terms: whole && lineOf(whole.terms),
    progress: lineOf(call.progress),
    createdEpoch: call.createdEpoch,
    credential: whole?.terms.tool?.credential ?? null,
    likeness: likenessOf(call),
    unsettled: isUnsettled(call) ? call.terms.fingerprint : null,
  };
}

function leaseRowOf(task: Task, { epoch }: Write, lineOf: (value: object) => number) {
  const { ref, agent, version, deadline } = task;
  return { epoch, ref, agent, version, deadline, execution: lineOf(task.execution) };
}

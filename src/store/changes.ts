import { and, eq, or } from 'drizzle-orm';
import type { Changes } from '../rules/changes.ts';
import type { Hold } from '../rules/holds.ts';
import type { Write } from './batch.ts';
import { writeBatch } from './batch.ts';
import { writeCredentials } from './credentials.ts';
import { deleteCutoffs } from './cutoffs.ts';
import type { Db } from './database/index.ts';
import { writeLogins } from './keys.ts';
import { deleteMemories, markRaised, writeMemories } from './memories.ts';
import { overwriteCalls } from './records.ts';
import { addSeals } from './seals.ts';
import { confirmGroupsAt, writeSetups } from './setup.ts';
import {
  carrySpendings,
  copySpendings,
  releaseBudgets,
  releaseSpendings,
  writeSpendings,
} from './spendings.ts';
import { inChunks, inRounds, isAmong, refsOf } from './sql.ts';
import { activations } from './tables/activations.ts';
import { denials, grants } from './tables/calls.ts';
import { logins, personalKeys } from './tables/keys.ts';
import { messages, readings } from './tables/memory.ts';
import { copies } from './tables/outbox.ts';
import { agents, cutoffs, holds } from './tables/setup.ts';
import { intents } from './tables/tasks.ts';
import { writeTasks } from './tasks.ts';
import { deleteTriggers, writeSightings, writeTriggers } from './triggers.ts';

/** A row was not as the rule saw it. The transaction must start again. */
export class StaleWrite extends Error {}

type Rows<Kind extends keyof Changes> = NonNullable<Changes[Kind]>;
type Writer<Kind extends keyof Changes> = (tx: Db, rows: Rows<Kind>) => Promise<unknown>;

/** `counted` says how to write and is no rows. The other four go last, in the lock order. */
type Table = Exclude<keyof Changes, 'counted' | 'calls' | 'events' | 'jobs' | 'copies'>;

async function unlessStale(written: Promise<boolean>): Promise<void> {
  if (!(await written)) throw new StaleWrite();
}

/** In the order in which they run. */
const WRITERS: { [Kind in Table]: Writer<Kind> } = {
  rulebooks: writeSetups,
  activations: (tx, rows) => tx.insert(activations).values(rows),
  groupsConfirmed: (tx, times) => confirmGroupsAt(tx, Math.max(...times)),
  personalAgents: (tx, names) =>
    tx
      .insert(agents)
      .values(names.map((name) => ({ name })))
      .onConflictDoNothing(),
  tainted: (tx, names) => tx.update(agents).set({ tainted: true }).where(isAmong(agents.name, names)),
  tasks: (tx, rows) => unlessStale(writeTasks(tx, rows)),
  renewed: (tx, rows) => unlessStale(writeTasks(tx, rows)),
  intents: (tx, rows) =>
    tx.insert(intents).values(rows.map((row) => ({ ...row, version: row.intent.version }))),
  lifted: deleteHolds,
  placed: (tx, rows) => tx.insert(holds).values(rows).onConflictDoNothing(),
  cutoffs: (tx, rows) => tx.insert(cutoffs).values(rows),
  finishedCutoffs: deleteCutoffs,
  carried: carrySpendings,
  renamedCounts: copySpendings,
  released: releaseSpendings,
  refunded: releaseBudgets,
  spent: writeSpendings,
  denials: (tx, rows) => tx.insert(denials).values(rows),
  grants: (tx, rows) => tx.insert(grants).values(rows),
  revokedGrants: (tx, rows) => tx.delete(grants).where(isAmong(grants.ref, refsOf(rows))),
  logins: writeLogins,
  endedLogins: (tx, rows) => tx.delete(logins).where(isAmong(logins.ref, refsOf(rows))),
  keys: (tx, rows) => tx.insert(personalKeys).values(rows),
  endedKeys: (tx, rows) => tx.delete(personalKeys).where(isAmong(personalKeys.ref, refsOf(rows))),
  credentials: writeCredentials,
  memories: writeMemories,
  forgotten: deleteMemories,
  reminded: markRaised,
  readings: (tx, rows) => tx.insert(readings).values(rows),
  messages: (tx, rows) => tx.insert(messages).values(rows),
  triggers: writeTriggers,
  deletedTriggers: deleteTriggers,
  sightings: writeSightings,
  erasedCalls: (tx, rows) => unlessStale(overwriteCalls(tx, rows)),
  async erasedTasks(tx, rows) {
    await unlessStale(writeTasks(tx, rows));
    await tx.delete(intents).where(isAmong(intents.task, refsOf(rows)));
  },
  seals: (tx, rows) => unlessStale(addSeals(tx, rows)),
};

/** Writes changes inside a transaction that holds the fence of every agent that they touch. */
export async function writeChanges(tx: Db, changes: Changes, processId: string): Promise<void> {
  const { calls = [], events, jobs } = changes;
  for (const table of Object.keys(WRITERS) as Table[]) await writeTable(tx, table, changes);

  const rounds: Write[][] = inRounds(calls).map((round) => round.map((call) => ({ call })));
  if (events?.length || jobs?.length) rounds.push([...(rounds.pop() ?? []), { events, jobs }]);
  for (const writes of rounds)
    if ((await writeBatch(tx, writes, processId)).includes('stale')) throw new StaleWrite();
  for (const rows of inChunks(changes.copies)) await tx.insert(copies).values(rows).onConflictDoNothing();
}

async function writeTable<Kind extends Table>(tx: Db, table: Kind, changes: Changes): Promise<void> {
  for (const rows of inChunks<unknown>(changes[table])) await WRITERS[table](tx, rows as Rows<Kind>);
}

async function deleteHolds(tx: Db, lifted: Hold[]): Promise<void> {
  const is = ({ agent, kind, scope, target }: Hold) =>
    and(eq(holds.agent, agent), eq(holds.kind, kind), eq(holds.scope, scope), eq(holds.target, target));
  await tx.delete(holds).where(or(...lifted.map(is)));
}

import { sql } from 'drizzle-orm';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { expect, test } from 'vitest';
import { digestOf } from '../../src/policy/digest.ts';
import { migrate } from '../../src/store/database/migrate.ts';
import { DATABASE_KINDS } from '../support/database.ts';
import { startWorld } from '../support/world.ts';
import { SECRET, sendEvent, tracker } from '../triggers/support.ts';
import { dropTables, inside } from './as-found.ts';

const RELEASED = readMigrationFiles({ migrationsFolder: 'drizzle' })[7].folderMillis;

/** Versions as they were sent, as the released schema's double held them, and the next after each. */
const SIGHTED = [
  [9007199254740991, 9007199254740991, '9007199254740992'],
  [2, 2, 2.5],
  ['1893999999.000200', 1893999999.0002, '1893999999.000201'],
  ['2030-01-07T09:00:00.123456Z', Date.parse('2030-01-07T09:00:00.123Z'), '2030-01-07T09:00:00.124Z'],
];

/** The server on a database that had the released schema and these rows. */
function upgraded(database, inserts, options = {}) {
  async function asReleased(db) {
    await dropTables(db);
    await migrate(db, RELEASED);
    for (const insert of inserts) await db.execute(insert);
  }
  return startWorld({ on: [], database, prepare: ({ env }) => inside(env, asReleased), ...options });
}

test.each(DATABASE_KINDS)('on the %s database, an upgrade keeps the events seen', async (database) => {
  const inserts = SIGHTED.map(
    ([, stored], id) =>
      sql`insert into sightings values ('triage', ${digestOf(['tracker', String(id)])}, ${String(stored)}::text::float8, 't-1')`,
  );
  const config = tracker({}, { edited: 'start' });
  const world = await upgraded(database, inserts, { config, env: { TRACKER_SECRET: SECRET } });
  for (const [id, [version, , next]] of SIGHTED.entries()) {
    expect((await sendEvent(world, { id, version })).outcome).toBe('duplicate');
    expect((await sendEvent(world, { id, version: next })).outcome).toBe('started');
  }
});

test.each(DATABASE_KINDS)('on the %s database, an upgrade reindexes every memory', async (database) => {
  const world = await upgraded(database, [
    sql`insert into memories (ref, lineage, current, agent, owner, text, author, label, shelf, sensitive, created_at, review_at, raised)
      select 'm-' || n, 'm-' || n, true, 'biller', 'ana', '客户的发票 ' || n, 'agent', '{"level":"public"}', 'public', false, n, 9e12, false
      from generate_series(1, 450) n`,
  ]);
  const { path, lease } = await world.biller.startTask();
  for (const n of [1, 201, 450]) {
    const { memories } = await world.biller.post(`${path}/recall`, { lease, query: `发票 ${n}` });
    expect(memories).toMatchObject([{ text: `客户的发票 ${n}` }]);
  }
  expect(await world.sql(`select 1 from pg_indexes where indexname = 'memories_search'`)).toHaveLength(1);
});

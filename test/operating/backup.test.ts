import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { sql } from 'drizzle-orm';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { expect, onTestFinished, test } from 'vitest';
import { rowsOf } from '../../src/store/database/index.ts';
import { migrate } from '../../src/store/database/migrate.ts';
import {
  checkpointIn,
  finishedCall,
  LEDGER_KEY,
  signoff,
  signoffProcess,
  textAt,
  verify,
} from '../audit/support.ts';
import { dropTables, inside } from '../store/as-found.ts';
import { freshDatabase, postgresAvailable } from '../support/database.ts';
import { startWorld } from '../support/world.ts';

const MOVES = postgresAvailable
  ? [
      ['embedded', 'postgres', 'slack'],
      ['postgres', 'embedded', 'teams'],
    ]
  : [['embedded', 'embedded', 'slack']];

async function spare(kind = undefined) {
  const database = await freshDatabase(kind);
  onTestFinished(() => database.drop());
  return { DATABASE_URL: '', ...database.env };
}

/** With no tables at all, as a database is before Signoff first opens it. */
async function blank() {
  const env = await spare();
  await inside(env, dropTables);
  return env;
}

test.each(MOVES)(
  'from %s to %s, everything moves and nothing that permitted a call does',
  async (from, to, on) => {
    const target = await spare(to);
    const world = await startWorld({ on, database: from, env: { SIGNOFF_LEDGER_KEY: LEDGER_KEY } });
    const { biller, chat } = world;
    const odd = { z: 'tab\t "quote" \\ \u2028 \r\n 🧾', a: [1e-21, 0.1, null] };
    const done = await finishedCall(world, { call_id: 'done', plan: odd }, { evidence: '123' });
    const approved = await biller.submit({ args: { invoice: 'APPROVED-1', amount: 120 } });
    await chat.as('ben').click(await chat.card('billing', 'APPROVED-1'), 'Approve');
    await chat.card('billing', 'Approved by ben');
    const pending = await biller.submit({ args: { invoice: 'PENDING-1', amount: 120 } });
    const oldCard = await chat.card('billing', 'PENDING-1');
    const oldButton = chat.actionOf(oldCard, 'Approve');
    const running = await biller.submit({ args: { invoice: 'RUNNING-1', amount: 5 }, claim_id: 'attempt-1' });
    const read = await biller.submit({ tool: 'invoices.list', args: {} });
    const task = await biller.startTask();
    await world.admin.post('/admin/commands', { command: 'pause', target: 'helper' });
    await world.agent('biller').post('/v1/memories', { text: 'Prefers mornings', owner: 'ana' });
    await world.sql(`insert into grants (ref, agent, call, tool_digest, covers, match, by, uses, created_at, expires_at)
    values ('g', 'biller', '${approved.ref}', '', 'arguments', '', 'ben', 5, 0, 9e12)`);
    await world.settled();
    const checkpoint = checkpointIn(await verify(world));

    const file = path.join(world.folder, 'sample.backup');
    await world.restart(async () => {
      expect(await signoff(world.env, 'backup', file)).toMatchObject({
        code: 0,
        text: expect.stringContaining('100% of'),
      });
      expect(await signoff(target, 'restore', file)).toMatchObject({
        code: 0,
        text: expect.stringMatching(/100% of.*expired: 1\n.*into: +2/s),
      });
      expect(await inside(target, (db) => rowsOf(db, sql`table grants`))).toEqual([]);
      Object.assign(world.env, target);
    });
    expect(fs.statSync(file).mode & 0o077).toBe(0);

    expect(JSON.stringify(await biller.read('done'))).toBe(JSON.stringify(done));
    expect(await biller.claim(approved)).toMatchObject({ http: 409, code: 'unknown' });
    expect(await biller.claim(running)).toMatchObject({ http: 409, code: 'unknown' });
    expect(await biller.claim(read)).toMatchObject({ http: 409, code: 'failed' });
    expect(await biller.read(pending)).toMatchObject({ state: 'expired', decision: { decision: 'deny' } });
    expect(await biller.submit(task.within)).toMatchObject({ http: 409, code: 'stale_lease' });
    expect(await world.agent('helper').submit()).toMatchObject({ http: 409, code: 'paused' });
    expect(await biller.report(running)).toMatchObject({ http: 200, state: 'completed' });

    await chat.card('@ana', /loaded with signoff restore.*Later pauses may be lost/s);
    const lapsed = await chat.card('billing', /PENDING-1.*may have run/s);
    expect(lapsed.buttons).not.toContain('Approve');
    expect(lapsed.text).not.toContain('did not run');
    const alert = await chat.card('billing', /APPROVED-1.*may have run|may have run.*APPROVED-1/s);
    expect(alert.text).not.toMatch(/cancelled/i);
    expect((await chat.as('ben').forge(alert, oldButton)).text).toContain('did not draw that button');
    expect(await world.sql(`select text from memories where search @@ 'morn'`)).toHaveLength(1);
    expect((await verify(world, '--checkpoint', checkpoint)).code).toBe(0);
    expect(await textAt(world, '/metrics')).toContain('signoff_calls_total{agent="biller"} 5');
    await world.replicas[0].stop();
  },
);

test('a damaged file or a target that holds data is refused, and nothing is left behind', async () => {
  const target = await spare();
  const world = await startWorld();
  await finishedCall(world);
  await world.replicas[0].stop();
  const file = path.join(world.folder, 'whole');
  await signoff(world.env, 'backup', file);
  expect((await signoff(world.env, 'backup', file)).text).toContain('exists already');
  expect((await signoff(world.env, 'restore', file)).text).toContain('already holds data');

  const bytes = fs.readFileSync(file);
  const text = gunzipSync(bytes).toString();
  for (const [damaged, cause] of [
    [bytes.subarray(0, bytes.length / 2), 'cut short'],
    [bytes.subarray(0, -2), 'cut short'],
    [Buffer.concat([bytes.subarray(0, -8), Buffer.alloc(8)]), 'damaged'],
    [gzipSync(text.replace(/[^\n]*\n$/, '')), 'cut short'],
    [gzipSync(text.replace('"migrations":[', '"migrations":[9999999999999,')), 'newer release'],
    ['people: {}', 'not a Signoff backup'],
    ['', 'cut short'],
  ]) {
    fs.writeFileSync(`${file}.bad`, damaged);
    expect(await signoff(target, 'restore', `${file}.bad`)).toMatchObject({
      code: 1,
      text: expect.stringContaining(cause),
    });
  }
  expect((await signoff(target, 'restore', `${file}.missing`)).text).toContain('cannot be read');
  expect((await signoff(target, 'restore', file)).code).toBe(0);
});

test('a backup leaves an older schema alone, and restores into this release', async () => {
  const [older, target, migrated] = [await blank(), await blank(), await spare()];
  const migrations = readMigrationFiles({ migrationsFolder: 'drizzle' });
  const count = async (db, table) => (await rowsOf(db, sql.raw(`select count(*) from ${table}`)))[0].count;
  await inside(older, async (db) => {
    await migrate(db, migrations[1].folderMillis);
    await db.execute(
      sql`insert into events (at, type, actor) select n, 'sample', 'ana' from generate_series(1, 450) n`,
    );
  });
  const folder = fs.mkdtempSync('node_modules/.cache/backup-');
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, 'older');
  expect((await signoff(older, 'backup', file)).code).toBe(0);
  expect(await inside(older, (db) => count(db, 'signoff_migrations'))).toBe(2);

  expect((await signoff(migrated, 'restore', file)).text).toContain('Restore into a new one');
  expect((await signoff(target, 'restore', file)).code).toBe(0);
  await inside(target, async (db) => {
    expect(await count(db, 'signoff_migrations')).toBe(migrations.length);
    expect(await count(db, 'events')).toBe(451);
  });
});

test.skipIf(!postgresAvailable)('a backup made while calls pour in is of one moment', async () => {
  const target = await spare('postgres');
  const world = await startWorld({ database: 'postgres' });
  const file = path.join(world.folder, 'live');
  let backedUp = false;
  const load = [1, 2, 3].map(async (amount) => {
    while (!backedUp) await finishedCall(world, { args: { invoice: 'INV-LOAD', amount } });
  });
  await finishedCall(world);
  await signoff(world.env, 'backup', file);
  backedUp = true;
  await Promise.all(load);
  expect((await signoff(target, 'restore', file)).code).toBe(0);
  const [{ calls, begun }] = await inside(target, (db) =>
    rowsOf(
      db,
      sql`select (select count(*) from calls) as calls, count(*) as begun from events where type = 'call.running'`,
    ),
  );
  expect(calls).toBe(begun);
  expect(calls).toBeGreaterThan(0);
});

test('restore takes a name for the control, and does not guess when a file has that name too', async () => {
  const world = await startWorld();
  const env = { ...world.env, SIGNOFF_URL: world.url };
  await world.admin.post('/admin/commands', { command: 'credential-revoke', target: 'biller' });
  fs.writeFileSync(path.join(world.folder, 'biller'), '');
  expect(await signoffProcess(env, world.folder, 'restore', 'biller')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('./biller or --name biller'),
  });
  expect((await world.biller.submit()).code).toBe('revoked');
  expect((await signoff(env, 'restore', 'biller')).code).toBe(0);
  expect((await world.biller.submit()).http).toBe(201);
  expect(await signoff(env, 'restore', 'monday.backup')).toMatchObject({
    code: 1,
    text: expect.stringContaining('no file called monday.backup'),
  });
});

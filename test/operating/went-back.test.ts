import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { verify } from '../audit/support.ts';
import { postgresAvailable } from '../support/database.ts';
import { findPostgres, startPostgres } from '../support/postgres-cluster.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const LIST = { tool: 'invoices.list', args: {} };
const refund = (invoice) => ({ args: { invoice, amount: 120 } });
const client = (name, ...flags) => promisify(execFile)(path.join(findPostgres() ?? '', name), flags);
const restores = async (world) =>
  (await world.sql("select data from events where type = 'backup.restored'")).map(
    ({ data }) => data.shown_by,
  );

async function approve({ chat }, invoice) {
  await chat.as('ben').click(await chat.card('billing', invoice), 'Approve');
  await chat.card('billing', new RegExp(`${invoice}.*Approved by ben`, 's'));
}

/** One call that is approved and one that waits. */
async function openWork(world) {
  const approved = await world.biller.submit(refund('APPROVED-1'));
  await approve(world, 'APPROVED-1');
  const pending = await world.biller.submit(refund('PENDING-1'));
  await world.chat.card('billing', 'PENDING-1');
  await world.settled();
  return { approved, pending };
}

/** The first answer that is not an outage's. */
const firstAnswer = (request) =>
  until(async () => {
    const answer = await request();
    expect(answer.http).toBeLessThan(500);
    return answer;
  });

async function expectVoided(world, { approved, pending }, shownBy) {
  const claims = world.replicas.flatMap((replica) =>
    [approved, pending].map((call) => firstAnswer(() => world.agent('biller', replica).claim(call))),
  );
  expect((await Promise.all(claims)).map(({ code }) => code)).toEqual(
    world.replicas.flatMap(() => ['unknown', 'expired']),
  );
  for (const chat of [world.slack, world.teams].filter(Boolean))
    await chat.card('@ana', /gone back in time.*Later pauses may be lost/s);
  for (const replica of world.replicas) await replica.sweep();
  expect(await restores(world)).toEqual([shownBy]);
  expect((await world.biller.submit({ args: { invoice: 'NEW-1', amount: 5 }, claim_id: 'a' })).state).toBe(
    'running',
  );
}

/** A world on a cluster of its own. */
async function startOnCluster(options = {}) {
  const cluster = await startPostgres();
  onTestFinished(() => cluster.remove());
  const prepare = (database) => Object.assign(database.env, { DATABASE_URL: cluster.url });
  const world = await startWorld({ ...options, database: 'postgres', prepare });
  return { cluster, world };
}

describe.skipIf(!postgresAvailable || !findPostgres())('PostgreSQL', () => {
  test.each(['psql', 'pg_restore'])('a dump restored by %s under running replicas', async (program) => {
    const world = await startWorld({ on: PLATFORMS, database: 'postgres' });
    const other = await world.addReplica();
    const [url] = world.env.DATABASE_URL.split('?');
    const dump = path.join(world.folder, 'dump');
    const work = await openWork(world);
    await client('pg_dump', program === 'psql' ? '--clean' : '-Fc', '--file', dump, url);

    expect((await world.biller.claim(work.approved)).state).toBe('running');
    await approve(world, 'PENDING-1');
    await world.reload({ agents: { helper: { allowed_tools: ['notes.*'] } } });
    // The other replica is left with an approval in its cache, of the version that the expired call will have.
    await other.sweep();
    expect((await world.agent('biller', other).submit(LIST)).state).toBe('allowed');
    expect((await world.agent('biller', other).read(work.pending)).state).toBe('allowed');
    await world.settled();

    const flags = {
      psql: ['--single-transaction', '--set=ON_ERROR_STOP=1', '--file', dump, url],
      pg_restore: ['--clean', '--if-exists', '--exit-on-error', '--dbname', url, dump],
    };
    // Dropping tables that are in use may deadlock, and whoever restores then tries again.
    const restore = () =>
      client(program, ...flags[program]).catch((error) =>
        error.stderr?.includes('deadlock detected') ? restore() : Promise.reject(error),
      );
    await restore();
    await expectVoided(world, work, 'copy');

    const listedVia = async (replica) => (await world.agent('helper', replica).submit(LIST)).state;
    expect(await Promise.all(world.replicas.map(listedVia))).toEqual(['denied', 'denied']);
    await world.reload({ agents: { helper: { allowed_tools: ['invoices.list'] } } });
    expect(await Promise.all(world.replicas.map(listedVia))).toEqual(['allowed', 'allowed']);
    expect((await verify(world)).code).toBe(0);
  });

  test('a dump restored while every server was stopped, as data alone', async () => {
    const world = await startWorld({ database: 'postgres' });
    const [url] = world.env.DATABASE_URL.split('?');
    const dump = path.join(world.folder, 'dump');
    const work = await openWork(world);
    await client('pg_dump', '--data-only', '--file', dump, url);
    await world.biller.claim(work.approved);
    await world.restart(async () => {
      const tables = await world.sql(
        "select string_agg(tablename, ',') as names from pg_tables where schemaname = 'public'",
      );
      const emptied = `set session_replication_role = replica; truncate ${tables[0].names}`;
      await client('psql', '--set=ON_ERROR_STOP=1', '--command', emptied, '--file', dump, url);
    });
    await expectVoided(world, work, 'copy');
  });

  test('a restore that has not finished is left alone', async () => {
    const world = await startWorld({ on: [], database: 'postgres' });
    const call = await world.biller.submit(LIST);
    await world.sql('alter table seals disable trigger all');
    await world.sql('update lineage set id = id');
    await world.replicas[0].sweep();
    expect((await world.biller.claim(call)).http).toBe(503);
    expect(await world.withKey('').get('/readyz')).toMatchObject({ http: 503, database: false });
    await expect(world.addReplica()).rejects.toThrow('restore has not finished');
    expect(await restores(world)).toEqual([]);
  });

  test.each([
    ['recovered from a base backup while every server was stopped', 'recovery', 'timeline'],
    ['a standby that was promoted', 'standby', 'timeline'],
    ['a snapshot of its disk, on the same timeline', 'snapshot', 'behind'],
  ])('%s', async (_, kind, shownBy) => {
    const { cluster, world } = await startOnCluster({ on: 'teams' });
    const work = await openWork(world);
    if (kind !== 'recovery') await world.addReplica();
    const goBack = await cluster.copy(kind);
    expect((await world.biller.claim(work.approved)).state).toBe('running');
    await (kind === 'recovery' ? world.restart(goBack) : goBack());
    await expectVoided(world, work, shownBy);
  });

  test('a dropped connection, a crash, a restart and a VACUUM FULL void nothing', async () => {
    const { cluster, world } = await startOnCluster();
    await world.addReplica();
    const { approved, pending } = await openWork(world);
    const cut = "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'signoff'";
    await client('psql', '--command', cut, cluster.url);
    await firstAnswer(() => world.biller.submit(LIST));
    for (const mode of ['immediate', 'fast']) {
      await cluster.stop(mode);
      await cluster.start();
      await firstAnswer(() => world.biller.submit(LIST));
    }
    await world.replicas.pop().stop();
    await world.restart(async () => {
      await client('psql', '--command', 'vacuum (full, freeze)', cluster.url);
      await cluster.stop();
      await cluster.start();
    });
    expect((await world.biller.claim(approved)).state).toBe('running');
    expect((await world.biller.read(pending)).state).toBe('pending');
    expect(await restores(world)).toEqual([]);
  });
});

test('the embedded database’s folder is voided when it is copied back, and not when it is moved', async () => {
  const world = await startWorld({ database: 'embedded' });
  const folder = world.env.SIGNOFF_DATA_DIR;
  const copy = path.join(world.folder, 'copy');
  const work = await openWork(world);
  await world.restart(() => {
    fs.cpSync(folder, copy, { recursive: true, preserveTimestamps: true });
    world.env.SIGNOFF_DATA_DIR = `${folder}-moved`;
    fs.renameSync(folder, world.env.SIGNOFF_DATA_DIR);
    for (const entry of fs.readdirSync(world.env.SIGNOFF_DATA_DIR, { recursive: true }))
      fs.chmodSync(path.join(world.env.SIGNOFF_DATA_DIR, entry), 0o700);
  });
  expect((await world.biller.claim(work.approved)).state).toBe('running');
  // Over the files that are there, which keep their inodes.
  await world.restart(() => promisify(execFile)('cp', ['-a', `${copy}/.`, world.env.SIGNOFF_DATA_DIR]));
  await expectVoided(world, work, 'copy');
});

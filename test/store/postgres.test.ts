import { sql } from 'drizzle-orm';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { describeDatabaseError, isUnavailable, rowsOf } from '../../src/store/database/index.ts';
import { freshDatabase, openFresh, postgresAvailable } from '../support/database.ts';
import { findPostgres, freePort, startPostgres } from '../support/postgres-cluster.ts';
import { startRelay } from './relay.ts';

const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable('it succeeded'),
    (error) => error,
  );

async function freshUrl() {
  const fresh = await freshDatabase('postgres');
  onTestFinished(fresh.drop);
  return fresh.env.DATABASE_URL;
}

async function open(url) {
  const database = await openFresh({ env: { DATABASE_URL: url } });
  onTestFinished(database.close);
  return database;
}

/** One statement by each of the three ways in. */
const everyWayIn = (database) => [
  database.prepare('select 1')(),
  rowsOf(database.db, sql`select 1`),
  database.transaction((tx) => rowsOf(tx, sql`select 1`)),
];
const recovered = (database) => vi.waitFor(() => Promise.all(everyWayIn(database)), { timeout: 60_000 });

it('names the cause of a DATABASE_URL that leads nowhere, without its password', async () => {
  await expect(open('localhost/signoff')).rejects.toThrow('DATABASE_URL must look like postgres://');
  const port = await freePort();
  const { message } = await failureOf(open(`postgres://signoff:sample-password@127.0.0.1:${port}/signoff`));
  expect(message).toMatch(
    `Cannot connect to PostgreSQL at 127.0.0.1:${port} (DATABASE_URL): connect ECONNREFUSED`,
  );
  expect(message).not.toContain('sample-password');
});

describe.runIf(postgresAvailable)('PostgreSQL', () => {
  it('is migrated once when several processes start together', async () => {
    const url = await freshUrl();
    const { db } = await open(url);
    const applied = () => rowsOf(db, sql`select written_at from signoff_migrations order by 1`);
    const expected = await applied();
    await db.execute(sql`drop schema public cascade`);
    await db.execute(sql`create schema public`);
    await Promise.all([open(url), open(url), open(url), open(url)]);
    expect(expected).not.toEqual([]);
    expect(await applied()).toEqual(expected);
  });

  it.each([
    [/(?<=server_version\0)\d\d/, '14', 'needs PostgreSQL 15 or later, and this server is 14'],
    [/(?<=server_encoding\0)UTF8/, 'BIG5', 'the encoding UTF8, and this one has BIG5'],
  ])('is refused when it reports %s as %s', async (pattern, value, message) => {
    const relay = await startRelay(await freshUrl(), (bytes) =>
      Buffer.from(bytes.toString('latin1').replace(pattern, value), 'latin1'),
    );
    onTestFinished(relay.close);
    await expect(open(relay.url)).rejects.toThrow(message);
  });

  it("commits synchronously and reads fresh snapshots, whatever the database's defaults", async () => {
    const url = await freshUrl();
    const { db } = await open(url);
    const name = sql.identifier(new URL(url).pathname.slice(1));
    await db.execute(sql`alter database ${name} set synchronous_commit = off`);
    await db.execute(sql`alter database ${name} set default_transaction_isolation = 'repeatable read'`);
    const database = await open(url);
    const query = `select current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation') as mode`;
    expect(await database.prepare(query)()).toBe('on, read committed');
    expect(await database.transaction((tx) => rowsOf(tx, sql.raw(query)))).toEqual([
      { mode: 'on, read committed' },
    ]);
  });

  it('answers prepared statements while transactions hold every connection they can get', async () => {
    const database = await open(await freshUrl());
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    let ended = 0;
    const transactions = Array.from({ length: 40 }, () =>
      database.transaction(() => released).finally(() => ended++),
    );
    const held = database.prepare(
      `select count(*) from pg_stat_activity where datname = current_database() and state = 'idle in transaction'`,
    );
    await expect.poll(held).toBe('8');
    expect(ended).toBe(0);
    release();
    await Promise.all(transactions);
  });

  it("takes a frozen process's lock away, and fails its transaction", async () => {
    const url = await freshUrl();
    const [frozen, other] = [await open(url), await open(url)];
    let locked = false;
    const failure = failureOf(
      frozen.transaction(async (tx) => {
        await tx.execute(sql`select pg_advisory_xact_lock(1)`);
        locked = true;
        await new Promise(() => {});
      }),
    );
    await expect.poll(() => locked).toBe(true);
    expect(await other.prepare(`select 'mine' from pg_advisory_xact_lock_shared(1)`)()).toBe('mine');
    expect(isUnavailable(await failure)).toBe(true);
  });

  it('fails a transaction whose connection is cut, and carries on', async () => {
    const database = await open(await freshUrl());
    const error = await failureOf(
      database.transaction(async (tx) => {
        await tx.execute(sql`select pg_terminate_backend(pg_backend_pid())`);
        await tx.execute(sql`select 1`);
      }),
    );
    expect(isUnavailable(error)).toBe(true);
    await Promise.all(everyWayIn(database));
  });

  it('passes hints to other processes, drops one that is too long, and keeps its own out', async () => {
    const url = await freshUrl();
    const [first, second] = [await open(url), await open(url)];
    const heard = { first: [], second: [] };
    await first.listen(
      (hint) => heard.first.push(hint),
      () => {},
    );
    await second.listen(
      (hint) => heard.second.push(hint),
      () => {},
    );
    const hints = ['plain', 'a "quoted", {braced} \\ hint', 'NULL'];
    for (const hint of [hints[0], 'x'.repeat(8000), ...hints.slice(1)]) first.notify(hint);
    await expect.poll(() => heard.second).toEqual(hints);
    second.notify('reply');
    await expect.poll(() => heard.first).toEqual(['reply']);
  });

  it('gives up on a silent server within seconds, then recovers and listens again', async () => {
    const url = await freshUrl();
    const relay = await startRelay(url);
    onTestFinished(relay.close);
    const [database, other] = [await open(relay.url), await open(url)];
    const events = [];
    await database.listen(
      (hint) => events.push(hint),
      () => events.push('connected'),
    );
    await recovered(database);

    relay.fallSilent();
    const started = performance.now();
    const [hot, ...others] = everyWayIn(database).map(failureOf);
    expect(isUnavailable(await hot)).toBe(true);
    expect(performance.now() - started).toBeLessThan(5500);
    expect((await Promise.all(others)).map(isUnavailable)).toEqual([true, true]);
    expect(performance.now() - started).toBeLessThan(12_000);

    relay.restore();
    await recovered(database);
    await expect.poll(() => events).toEqual(['connected', 'connected']);
    other.notify('hint');
    await expect.poll(() => events.at(-1)).toBe('hint');
  });
});

it.runIf(findPostgres())('fails at once while PostgreSQL is down, and recovers when it is back', async () => {
  const cluster = await startPostgres();
  onTestFinished(cluster.remove);
  const database = await open(cluster.url);
  let connections = 0;
  await database.listen(
    () => {},
    () => connections++,
  );
  await recovered(database);

  await cluster.stop('immediate');
  const started = performance.now();
  for (let round = 0; round < 3; round++) {
    database.notify('lost');
    for (const error of await Promise.all(everyWayIn(database).map(failureOf))) {
      expect(isUnavailable(error), describeDatabaseError(error)).toBe(true);
    }
  }
  expect(performance.now() - started).toBeLessThan(4000);

  await cluster.start();
  await recovered(database);
  await expect.poll(() => connections).toBe(2);
});

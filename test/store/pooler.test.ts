import { sql } from 'drizzle-orm';
import postgres from 'postgres';
import { describe, expect, it, onTestFinished } from 'vitest';
import { isUnavailable, rowsOf } from '../../src/store/database/index.ts';
import { signoff } from '../audit/support.ts';
import { freshDatabase, openFresh, postgresAvailable } from '../support/database.ts';
import { PGBOUNCER, startPgBouncer } from '../support/pgbouncer.ts';
import { startWorld } from '../support/world.ts';
import { startRelay } from './relay.ts';

async function open(url) {
  const database = await openFresh({ env: { DATABASE_URL: url } });
  onTestFinished(database.close);
  return database;
}

/** A fresh database, on which `statements` have run, behind a PgBouncer. */
async function behindPooler(settings, statements = () => []) {
  const fresh = await freshDatabase('postgres');
  onTestFinished(fresh.drop);
  const direct = await open(fresh.env.DATABASE_URL);
  for (const statement of statements(new URL(fresh.env.DATABASE_URL).pathname.slice(1)))
    await direct.db.execute(sql.raw(statement));
  const { url, stop } = await startPgBouncer(fresh.env.DATABASE_URL, settings);
  onTestFinished(stop);
  return { url, direct };
}

const ignore = () => {};

describe.runIf(postgresAvailable && PGBOUNCER)('behind PgBouncer', () => {
  describe.each(['session', 'transaction'])('in %s mode', (pool_mode) => {
    it('every statement has the settings that the promises rest on, and leaves none behind', async () => {
      const { url } = await behindPooler({ pool_mode }, (name) => [
        `alter database ${name} set synchronous_commit = off`,
        `alter database ${name} set default_transaction_isolation = 'repeatable read'`,
      ]);
      const database = await open(`${url}&pgbouncer=true&schema=own&options=-c%20work_mem%3D7MB`);
      const names =
        'synchronous_commit transaction_isolation idle_in_transaction_session_timeout lock_timeout work_mem';
      const query = `select concat_ws(', ', current_schema(), ${names.split(' ').map((name) => `current_setting('${name}')`)}) as mode`;
      const read = async (db) => (await rowsOf(db, sql.raw(query)))[0].mode;
      const modes = Array.from({ length: 20 }, () => [
        database.prepare(query)(),
        ...[database, database.reserved].flatMap((pool) => [read(pool.db), pool.transaction(read)]),
      ]);
      expect(new Set(await Promise.all(modes.flat()))).toEqual(
        new Set(['own, on, read committed, 5s, 10s, 7MB']),
      );

      const neighbour = postgres(url, { prepare: false });
      onTestFinished(() => neighbour.end());
      expect([...(await neighbour.unsafe(query))]).toEqual([
        { mode: 'public, off, repeatable read, 0, 0, 4MB' },
      ]);
    });

    it('two processes migrate once, hear each other, and outlast a frozen one', async () => {
      const { url } = await behindPooler({ pool_mode }, () => [
        'drop schema public cascade',
        'create schema public',
      ]);
      const [first, second] = await Promise.all([open(url), open(url)]);
      const heard = { first: [], second: [] };
      await first.listen((hint) => heard.first.push(hint), ignore);
      await second.listen((hint) => heard.second.push(hint), ignore);
      const hints = ['plain', 'a "quoted", {braced} \\ hint', 'NULL'];
      for (const hint of hints) first.notify(hint);
      await expect.poll(() => heard.second).toEqual(hints);
      second.notify('reply');
      await expect.poll(() => heard.first).toEqual(['reply']);

      let locked = false;
      const frozen = first
        .transaction(async (tx) => {
          await tx.execute(sql`select pg_advisory_xact_lock(1)`);
          locked = true;
          await new Promise(ignore);
        })
        .catch(isUnavailable);
      await expect.poll(() => locked).toBe(true);
      expect(await second.prepare(`select 'mine' from pg_advisory_xact_lock_shared(1)`)()).toBe('mine');
      expect(await frozen).toBe(true);
    });

    it('a press at one replica wakes the claim and the worker that wait at another', async () => {
      const world = await startWorld({
        database: 'postgres',
        async prepare({ env }) {
          const { url, stop } = await startPgBouncer(env.DATABASE_URL, { pool_mode });
          onTestFinished(stop);
          env.DATABASE_URL = url;
        },
      });
      const other = await world.addReplica();
      const biller = world.agent('biller', other);
      const call = await biller.submit();
      const claim = biller.claim(call, { wait: 50 });
      await world.chat.as('ben').click(await world.chat.card('billing', 'asks to run'), 'Approve');
      expect(await claim).toMatchObject({ state: 'running' });
      expect(await world.biller.report(call)).toMatchObject({ state: 'completed' });
      await world.chat.card('billing', 'Completed');
      const hints = other.core.store.database.prepare('select json_agg(payloads) from hints');
      await expect.poll(() => hints()).toContain('pressed/');
      expect(await hints()).not.toContain('http');

      // Nothing but a hint ends this wait early.
      const task = await biller.startTask();
      const beat = biller.post(`${task.path}/heartbeat?wait=15`, { lease: task.lease });
      await expect.poll(() => other.core.signals.awaited()).toContain('holds/biller');
      const heard = [];
      other.core.signals.observe((topic) => heard.push(topic));
      await world.chat.as('ana').type('billing', 'pause biller');
      expect(await beat).toMatchObject({ signal: 'pause' });
      expect(heard).toContain('holds/biller');
      expect(world.logs.filter((line) => line.includes('"error"'))).toEqual([]);
    });

    it('a pool that is too small for a stop to have its own connection is refused', async () => {
      const { url } = await behindPooler({ pool_mode, default_pool_size: 5 });
      await expect(open(url)).rejects.toThrow(
        /served 5 connections at once, and each Signoff process needs 9.*default_pool_size/,
      );
    });
  });

  it('a stop has a connection while agents hold all of theirs, in the smallest pool', async () => {
    const { url } = await behindPooler({ pool_mode: 'transaction', default_pool_size: 9 });
    const database = await open(url);
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const held = Array.from({ length: 30 }, () => database.transaction(() => released));
    const idle = database.prepare(
      `select count(*) from pg_stat_activity where datname = current_database() and state = 'idle in transaction'`,
    );
    await expect.poll(idle).toBe('4');
    expect(await database.reserved.transaction((tx) => rowsOf(tx, sql`select 1 as one`))).toEqual([
      { one: 1 },
    ]);
    release();
    await Promise.all(held);
  });

  it('a backup is made and restored through it', async () => {
    const world = await startWorld({ on: [], database: 'postgres' });
    await world.biller.submit();
    const source = await startPgBouncer(world.env.DATABASE_URL, { pool_mode: 'transaction' });
    onTestFinished(source.stop);
    const { url, direct } = await behindPooler({ pool_mode: 'transaction' });
    const file = `${world.folder}/sample.backup`;
    for (const [command, DATABASE_URL] of Object.entries({ backup: source.url, restore: url }))
      expect(await signoff({ DATABASE_URL }, command, file)).toMatchObject({ code: 0 });
    expect(await rowsOf(direct.db, sql`select state from calls`)).toEqual([{ state: 'expired' }]);
  });

  it('a listener is told when hints were lost', async () => {
    const { url, direct } = await behindPooler({ pool_mode: 'transaction' });
    const events = [];
    const [listener, sender] = [await open(url), await open(url)];
    await listener.listen(
      (hint) => events.push(hint),
      () => events.push('gap'),
    );
    sender.notify('heard');
    await expect.poll(() => events).toEqual(['gap', 'heard']);
    await direct.db.execute(sql`truncate hints restart identity`);
    await expect.poll(() => events).toEqual(['gap', 'heard', 'gap']);
    sender.notify('again');
    await expect.poll(() => events.at(-1)).toBe('again');
  });

  it('statement mode is refused, and so is a setting that does not read back', async () => {
    const { url } = await behindPooler({ pool_mode: 'statement' });
    await expect(open(url)).rejects.toThrow(/statement pooling mode.*session or transaction mode/);

    const relay = await startRelay((await behindPooler({})).url, (bytes) =>
      Buffer.from(bytes.toString('latin1').replaceAll('10000', '99999'), 'latin1'),
    );
    onTestFinished(relay.close);
    await expect(open(relay.url)).rejects.toThrow('lock_timeout is 99999, where it must be 10000');
  });
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { sql } from 'drizzle-orm';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { PGLITE_VERSION } from '../../src/store/database/embedded-folder.ts';
import { rowsOf } from '../../src/store/database/index.ts';
import { freshDatabase, openFresh } from '../support/database.ts';

const SLOW_START = { timeout: 80_000, interval: 5 };
const open = (folder) => openFresh({ env: { SIGNOFF_DATA_DIR: folder } });

async function freshFolder() {
  const fresh = await freshDatabase('embedded');
  onTestFinished(fresh.drop);
  return fresh.env.SIGNOFF_DATA_DIR;
}

function startWriter(...parameters) {
  const script = fileURLToPath(new URL('writer.ts', import.meta.url));
  const child = spawn(process.execPath, ['--import', 'tsx', script, ...parameters]);
  const confirmed = [];
  createInterface(child.stdout).on('line', (line) => confirmed.push(Number(line)));
  const ended = once(child, 'close');
  const kill = async () => {
    child.kill('SIGKILL');
    await ended;
  };
  onTestFinished(kill);
  return { confirmed, ended, kill, log: text(child.stderr) };
}

describe('an open embedded database', () => {
  let fresh;
  let database;
  beforeAll(async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    fresh = await freshDatabase('embedded');
    database = await openFresh(fresh);
    await database.db.execute(sql`create table scraps (body text)`);
  });
  afterAll(async () => {
    await database.close();
    await fresh.drop();
    vi.useRealTimers();
  });

  it('syncs to disk before it confirms each commit', async () => {
    const sync = vi.spyOn(fs, 'fsyncSync');
    onTestFinished(() => sync.mockRestore());
    const insert = sql`insert into scraps values ('synced')`;
    for (const commit of [
      database.prepare(`insert into scraps values ('synced')`),
      () => database.db.execute(insert),
      () => database.transaction((tx) => tx.execute(insert)),
    ]) {
      sync.mockClear();
      await commit();
      expect(sync).toHaveBeenCalled();
    }
  });

  it('lets timers and I/O run between back-to-back queries', async () => {
    async function outlastsIo(query) {
      let done = false;
      setTimeout(() => fs.stat('.', () => (done = true)));
      for (let count = 0; count < 20_000 && !done; count++) await query();
      return done;
    }
    expect(await outlastsIo(database.prepare('select 1'))).toBe(true);
    expect(await outlastsIo(() => database.db.execute(sql`select 1`))).toBe(true);
    expect(await database.transaction((tx) => outlastsIo(() => tx.execute(sql`select 1`)))).toBe(true);
  });

  it('rolls back a transaction that waits for the outer db, and says why', async () => {
    const outcome = database.transaction(async (tx) => {
      await tx.execute(sql`insert into scraps values ('undone')`);
      await database.db.execute(sql`select 1`);
      await tx.execute(sql`insert into scraps values ('undone')`);
    });
    await expect(outcome).rejects.toThrow('`db` in place of `tx`');
    expect(await rowsOf(database.db, sql`select 1 from scraps where body = 'undone'`)).toEqual([]);
  });

  it('vacuums and checkpoints on a timer', async () => {
    const size = database.prepare(`select pg_relation_size('scraps')`);
    const checkpoint = database.prepare('select checkpoint_lsn from pg_control_checkpoint()');
    await database.db.execute(sql`insert into scraps select repeat('x', 500) from generate_series(1, 2000)`);
    await database.db.execute(sql`delete from scraps`);
    const before = await checkpoint();
    expect(Number(await size())).toBeGreaterThan(1_000_000);
    vi.advanceTimersByTime(30_000);
    await expect.poll(size).toBe('0');
    await expect.poll(checkpoint).not.toBe(before);
  });
});

describe("the embedded database's folder", () => {
  it('is refused to a second process, then opens after kill -9 with all that was confirmed', async () => {
    const folder = await freshFolder();
    const writer = startWriter(folder);
    await expect.poll(() => writer.confirmed.length, SLOW_START).toBeGreaterThan(50);
    await expect(open(folder)).rejects.toThrow(`Another Signoff process is using ${folder}`);
    await writer.kill();

    const database = await open(folder);
    const rows = await rowsOf(database.db, sql`select number from numbers order by 1`);
    await expect(open(folder)).rejects.toThrow('Another Signoff process');
    await database.close();
    expect(rows.slice(0, writer.confirmed.length).map((row) => row.number)).toEqual(writer.confirmed);
  });

  it('is made afresh after a first start that was killed half way', async () => {
    const parent = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-test-'));
    onTestFinished(() => fs.rmSync(parent, { recursive: true }));
    const folder = path.join(parent, 'nested', 'data é');
    const writer = startWriter(folder);
    await expect.poll(() => fs.existsSync(path.join(folder, 'postgres.new', 'base')), SLOW_START).toBe(true);
    await writer.kill();

    await (await open(folder)).close();
    expect(fs.readdirSync(folder)).toEqual(['lock', 'postgres']);
    expect(fs.statSync(folder).mode & 0o077).toBe(0);
  }, 180_000);

  it.each(['failing-disk', 'full-disk'])('confirms nothing on a %s, and stops the process', async (fault) => {
    const writer = startWriter(await freshFolder(), fault);
    expect((await writer.ended)[0]).toBe(1);
    expect(await writer.log).toContain('the embedded database cannot go on');
    expect(writer.confirmed).toEqual([]);
  });

  it('is refused when another version of PGlite wrote it', async () => {
    const folder = await freshFolder();
    fs.writeFileSync(path.join(folder, 'postgres', 'PGLITE_VERSION'), '0.5\n');
    await expect(open(folder)).rejects.toThrow('written by another version of PGlite (0.5)');
    await expect(open(folder), 'the lock was released').rejects.toThrow('another version');
  });

  it('is marked with the version of PGlite that is pinned', () => {
    expect(manifest.dependencies['@electric-sql/pglite'].replace(/\.\d+$/, '')).toBe(PGLITE_VERSION);
  });

  it('is refused, by its setting, when it is a file', async () => {
    await expect(open(fileURLToPath(import.meta.url))).rejects.toThrow('(SIGNOFF_DATA_DIR)');
  });
});

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sql } from 'drizzle-orm';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { freshDatabase, openFresh } from '../support/database.ts';
import { SIGNOFF } from '../support/replica.ts';
import { sampleConfig } from '../support/sample.ts';

/** In a user namespace anyone may mount a small disk, which goes when its process does. */
const asOwner = (script, words, options) =>
  spawnSync('unshare', ['--map-root-user', '--mount', 'sh', '-ec', script, 'sh', ...words], {
    encoding: 'utf8',
    ...options,
  });

function workspace({ skip }) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-disk-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.mkdirSync(path.join(folder, 'disk'));
  fs.writeFileSync(path.join(folder, 'signoff.yaml'), stringify(sampleConfig()));
  const { status } = asOwner('mount -t tmpfs small disk', [], { cwd: folder });
  skip(status !== 0, 'This user cannot mount a tmpfs: that takes Linux, unshare and user namespaces');
  return folder;
}

function expectRefusal(folder, prepare) {
  const { status, stdout, stderr } = asOwner(
    `${prepare}; exec "$@"`,
    [process.execPath, ...SIGNOFF, 'serve'],
    {
      cwd: folder,
      env: { PATH: process.env.PATH, PORT: '0', SIGNOFF_DATA_DIR: 'disk/data' },
      timeout: 40_000,
      killSignal: 'SIGKILL',
    },
  );
  expect(stdout + stderr).toMatch(/The disk that holds \S+\/disk\S* is full/);
  expect(status).toBe(1);
}

test.for(['size=8m', 'nr_inodes=1'])(
  'a first start on a disk with %s exits 1 and names it',
  (limit, context) => {
    expectRefusal(workspace(context), `mount -t tmpfs -o ${limit} small disk`);
  },
);

test('so does a start with no room to recover from a crash, or to write after that', async (context) => {
  const folder = workspace(context);
  const fresh = await freshDatabase('embedded');
  onTestFinished(fresh.drop);
  const database = await openFresh(fresh);
  await database.db.execute(
    sql`create table scraps as select md5(n::text) from generate_series(1, 100000) n`,
  );
  // A copy of an open database is what a crash leaves.
  fs.cpSync(fresh.env.SIGNOFF_DATA_DIR, path.join(folder, 'crashed'), { recursive: true });
  const scraps = await database.prepare(`select pg_relation_filepath('scraps')`)();
  await database.close();
  const fill =
    'mount -t tmpfs -o size=100m small disk; cp -r crashed disk/data; cat /dev/zero >disk/full || truncate -s -64K disk/full';
  expectRefusal(folder, fill);
  // A power cut loses what was not synced, and recovery writes it again.
  fs.truncateSync(path.join(folder, 'crashed', 'postgres', scraps));
  expectRefusal(folder, fill);
});

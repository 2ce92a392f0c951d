import path from 'node:path';
import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase, rowsOf } from '../../src/store/database/index.ts';
import { RELEASES, unpack } from '../releases/stored.ts';
import { DATABASE_KINDS, freshDatabase, openFresh } from '../support/database.ts';

test.each(DATABASE_KINDS)(
  'jobs that an earlier release left in the %s database get their agent',
  async (kind) => {
    const database = await freshDatabase(kind);
    onTestFinished(() => database.drop());
    await unpack(database, path.join(RELEASES, '8f1d33a'));
    const { DATABASE_URL: url, SIGNOFF_DATA_DIR: dataDir = '' } = database.env;
    const old = await openDatabase({ url, dataDir, log: pino({ level: 'silent' }), asFound: true });
    const first = async (query) => (await rowsOf(old.db, sql.raw(`${query} limit 1`)))[0];
    const call = await first("select ref, agent from calls where state = 'pending'");
    const task = await first('select ref, agent from tasks');
    const message = await first('select ref, agent from messages');
    const trigger = await first('select name, agent from triggers');
    const expected = [
      ['run', call.ref, call.agent, 3],
      ['draw', `call/${call.ref}`, call.agent, 2],
      ['draw', `alert/${call.ref}`, call.agent, 3],
      ['draw', `task-alert/${task.ref}/1`, task.agent, 3],
      ['draw', `message/${message.ref}`, message.agent, 3],
      ['draw', 'burst/helper', 'helper', 1],
      ['draw', 'login/payments', '(signoff)', 3],
      ['advance', task.ref, task.agent, 3],
      ['hold', `${task.agent} ${task.ref}`, task.agent, 3],
      ['recheck', 'helper', 'helper', 3],
      ['trigger', trigger.name, trigger.agent, 3],
      ['audience', 'slack/CBILLING', '(signoff)', 0],
    ];
    for (const [kind, subject] of expected)
      await old.db.execute(
        sql`insert into jobs (kind, subject, run_at, created_at) values (${kind}, ${subject}, 1, 1)`,
      );
    await old.close();

    const migrated = await openFresh(database);
    const jobs = await rowsOf(migrated.db, sql`select * from jobs`).finally(() => migrated.close());
    expect(jobs.map(({ kind, subject, agent, priority }) => [kind, subject, agent, priority])).toEqual(
      expect.arrayContaining(expected),
    );
    expect(jobs.filter(({ kind }) => kind === 'webhook').map(({ agent }) => agent)).toEqual([
      'hooked',
      'hooked',
    ]);
  },
);

import { hash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { getTableColumns } from 'drizzle-orm';
import { toSnakeCase } from 'drizzle-orm/casing';
import { expect, test } from 'vitest';
import { calls } from '../../src/store/tables/calls.ts';
import { postgresAvailable } from '../support/database.ts';
import { REFUND } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

const read = (name) => fs.readFileSync(new URL(`../../${name}`, import.meta.url), 'utf8');
const functions = read('src/store/functions.sql');

test('a migration names today’s functions.sql, so every database gets it', () => {
  const { entries } = JSON.parse(read('drizzle/meta/_journal.json'));
  const named = entries.flatMap(
    ({ tag }) => read(`drizzle/${tag}.sql`).match(/^-- functions\.sql: .*/gm) ?? [],
  );
  expect(named.at(-1)).toBe(`-- functions.sql: ${hash('sha256', functions).slice(0, 16)}`);
});

test('the database has the functions of functions.sql and no others, and refuses a state that does not exist', async () => {
  const world = await startWorld({ on: [] });
  const stored = await world.sql("select proname from pg_proc where pronamespace = 'public'::regnamespace");
  const defined = [...functions.matchAll(/REPLACE FUNCTION (\w+)/g)].map(([, name]) => name);
  expect(stored.map(({ proname }) => proname).sort()).toEqual(defined.sort());

  await world.biller.submit((await world.biller.startTask()).within);
  for (const table of ['calls', 'tasks'])
    await expect(world.sql(`update ${table} set state = 'paused'`)).rejects.toMatchObject({
      cause: { code: '23514' },
    });
});

test('the one statement that inserts calls names every column of the table', () => {
  const inserts = [...functions.matchAll(/INSERT INTO calls \((.*?)\)/g)].map(([, names]) =>
    names.split(', '),
  );
  expect(inserts).toEqual([Object.keys(getTableColumns(calls)).map(toSnakeCase)]);
});

test.skipIf(!postgresAvailable)(
  'a replica permits nothing and stops once a newer release has migrated',
  async () => {
    const world = await startWorld({ on: [], database: 'postgres', process: true });
    const allowed = await world.biller.submit({ args: { ...REFUND, amount: 5 } });
    const exited = once(world.replicas[0].child, 'exit');
    await world.sql(`with migrated as (insert into signoff_migrations (written_at) values (99999999999999)),
    raised as (update agents set epoch = epoch + 1) update setup set revision = revision + 1`);

    const claim = await world.biller.claim(allowed).catch(() => ({ http: 503 }));
    expect(claim.http).toBe(503);
    expect(await exited).toEqual([1, null]);
    expect(world.logs.join('')).toContain('migrated by a newer release');
    expect(await world.sql('select state from calls')).toEqual([{ state: 'allowed' }]);
  },
);

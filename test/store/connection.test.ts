import { sql } from 'drizzle-orm';
import { integer, pgTable, text } from 'drizzle-orm/pg-core';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { describeDatabaseError, isUnavailable, rowsOf } from '../../src/store/database/index.ts';
import { DATABASE_KINDS, freshDatabase, openFresh } from '../support/database.ts';

const samples = pgTable('samples', { sampleName: text().primaryKey(), amount: integer() });
const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable('it succeeded'),
    (error) => error,
  );

describe.each(DATABASE_KINDS)('the %s database', (kind) => {
  let fresh;
  let database;
  const names = async () => (await database.db.select().from(samples)).map((row) => row.sampleName);

  beforeAll(async () => {
    fresh = await freshDatabase(kind);
    database = await openFresh(fresh);
    await database.db.execute(sql`create table samples (sample_name text primary key, amount int)`);
  });
  beforeEach(() => database.db.delete(samples).execute());
  afterAll(async () => {
    await database.close();
    await fresh.drop();
  });

  it('commits a transaction whole, or not at all', async () => {
    await database.transaction((tx) => tx.insert(samples).values({ sampleName: 'kept' }));
    const reason = new Error('changed my mind');
    const error = await failureOf(
      database.transaction(async (tx) => {
        await tx.insert(samples).values({ sampleName: 'undone' });
        throw reason;
      }),
    );
    expect(error).toBe(reason);
    expect(await names()).toEqual(['kept']);
  });

  it('does not confirm a transaction whose failed statement was ignored', async () => {
    const outcome = database.transaction(async (tx) => {
      await tx.insert(samples).values({ sampleName: 'undone' });
      await tx.execute(sql`select 1 / 0`).catch(() => {});
    });
    await expect(outcome).rejects.toThrow();
    expect(await names()).toEqual([]);
  });

  it('gives raw rows in the same form as the other kind', async () => {
    const query = sql`select 2::int8 ^ 0 as float, 5000000000::int8 as big, array[1, 2]::int8[] as list, true as yes,
      '2030-01-02 03:04:05Z'::timestamptz as at, '{"a": 1}'::jsonb as document, null as nothing`;
    const row = {
      float: 1,
      big: 5e9,
      list: [1, 2],
      yes: true,
      at: '2030-01-02 03:04:05+00',
      document: { a: 1 },
      nothing: null,
    };
    expect(await rowsOf(database.db, query)).toStrictEqual([row]);
    expect(await database.transaction((tx) => rowsOf(tx, query))).toStrictEqual([row]);
  });

  it.each([
    ['text', 'naïve 🙂 "quoted" \\ \'x\''],
    ['text', ''],
    ['int8', '9007199254740993'],
    ['boolean', 't'],
    ['json', '{"b":1,  "a":2}'],
    ['jsonb', '"123"'],
    ['text[]', '{a,"b c"}'],
    ['bytea', '\\x00ff'],
    ['timestamptz', '2030-01-02 03:04:05.123456+00'],
  ])('passes a prepared statement %s %j untouched, both ways', async (type, value) => {
    const echo = database.prepare(`select $1::${type}`);
    expect([await echo(value), await echo(value)]).toEqual([value, value]);
  });

  it('resolves a prepared statement to null for no row and for a null', async () => {
    expect(await database.prepare('select 1 where false')()).toBeNull();
    expect(await database.prepare('select null')()).toBeNull();
  });

  it('prepares a statement on the server, and carries a large parameter', async () => {
    const count = database.prepare(
      `select count(*) from pg_prepared_statements where statement like '%' || $1 || '%' -- needle`,
    );
    expect([await count('needle'), await count('needle')]).toEqual(['1', '1']);
    const large = 'é'.repeat(1_500_000);
    expect((await database.prepare('select $1::text')(large)) === large).toBe(true);
  });

  it('gives each of many concurrent callers its own answer, though some fail or roll back', async () => {
    const insert = database.prepare('insert into samples values ($1, 100 / $2::int) returning sample_name');
    const outcomes = await Promise.allSettled(
      Array.from({ length: 90 }, (_, index) =>
        index % 3 === 2
          ? database.transaction(async (tx) => {
              await tx.insert(samples).values({ sampleName: `${index}` });
              tx.rollback();
            })
          : insert(`${index}`, `${index % 3}`),
      ),
    );
    const expected = outcomes.map((_, index) => (index % 3 === 1 ? `${index}` : undefined));
    expect(outcomes.map((outcome) => outcome.value)).toEqual(expected);
    expect((await names()).sort()).toEqual(expected.filter(Boolean).sort());
  });

  it('describes errors without their bound values', async () => {
    const secret = 'sample-secret';
    await database.db.insert(samples).values({ sampleName: secret });
    const failures = {
      '23505: duplicate key': database.db.insert(samples).values({ sampleName: secret }),
      '22P02': database.db.execute(sql`select ${secret}::int`),
      'select $1::uuid': database.prepare('select $1::uuid')(secret),
      '23502': database.transaction((tx) =>
        tx.execute(sql`insert into samples values (null, length(${secret}))`),
      ),
    };
    const errors = await Promise.all(Object.values(failures).map(failureOf));
    for (const [index, clue] of Object.keys(failures).entries()) {
      expect(describeDatabaseError(errors[index])).toContain(clue);
      expect(describeDatabaseError(errors[index])).not.toContain(secret);
      expect(isUnavailable(errors[index])).toBe(false);
    }
  });

  it('reports a first connection to a listener', async () => {
    let connections = 0;
    await database.listen(
      () => {},
      () => connections++,
    );
    expect(connections).toBe(1);
  });

  it('is unavailable once closed, and refuses to reopen after a newer release has migrated it', async () => {
    const other = await freshDatabase(kind);
    const newer = await openFresh(other);
    await newer.db.execute(sql`insert into signoff_migrations (written_at) values (99999999999999)`);
    await newer.close();
    newer.notify('ignored');
    expect(isUnavailable(await failureOf(newer.prepare('select 1')()))).toBe(true);
    await expect(openFresh(other)).rejects.toThrow('migrated by a newer release');
    await other.drop();
  });
});

it("does not take another service's network error for the database's", () => {
  const refused = Object.assign(new Error('connect ECONNREFUSED'), { code: 'ECONNREFUSED' });
  for (const error of [refused, new TypeError('fetch failed', { cause: refused }), 'text', undefined]) {
    expect(isUnavailable(error)).toBe(false);
    expect(describeDatabaseError(error)).toBeUndefined();
  }
});

import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { openFresh } from '../support/database.ts';
import { findPostgres, startPostgres } from '../support/postgres-cluster.ts';

describe.runIf(findPostgres())('a DATABASE_URL as a vendor hands it out', () => {
  let cluster;
  const logs = [];
  async function open(user, query = '') {
    const url = `${cluster.url.replace('postgres@', `${user}@`)}${query}`;
    const log = pino({}, { write: (line) => logs.push(JSON.parse(line)) });
    const database = await openFresh({ env: { DATABASE_URL: url } }, log);
    onTestFinished(database.close);
    return database;
  }
  const isEncrypted = (database) =>
    database.prepare('select ssl from pg_stat_ssl where pid = pg_backend_pid()')();

  beforeAll(async () => {
    const hba = ['hostssl all tlsonly', 'hostnossl all plainonly', 'host all postgres'];
    cluster = await startPostgres({ hba: hba.map((rule) => `${rule} 127.0.0.1/32 trust`) });
    const database = await openFresh({ env: { DATABASE_URL: cluster.url } });
    for (const role of ['tlsonly', 'plainonly'])
      await database.db.execute(sql.raw(`create role ${role} login superuser`));
    await database.close();
  });
  afterAll(() => cluster.remove());

  it.each([
    ['tlsonly', '', 't'],
    ['tlsonly', '?sslmode=no-verify', 't'],
    ['tlsonly', '?sslmode=require&supa=base-pooler.x', 't'],
    ['plainonly', '', 'f'],
    ['postgres', '', 't'],
    ['postgres', '?sslmode=disable', 'f'],
  ])('connects as %s with "%s", and TLS is %s', async (user, query, encrypted) => {
    expect(await isEncrypted(await open(user, query))).toBe(encrypted);
  });

  it.each([
    ['plainonly', '?sslmode=require', 'no pg_hba.conf entry'],
    ['tlsonly', '?sslmode=disable', 'no pg_hba.conf entry'],
    ['tlsonly', '?sslmode=verify-full', 'self-signed certificate'],
    ['tlsonly', '?sslaccept=strict', 'cannot do what sslaccept in DATABASE_URL asks'],
    ['tlsonly', '?sslmod=verify-full', 'cannot do what sslmod in DATABASE_URL asks'],
  ])('never settles for less than %s asks with "%s"', async (user, query, reason) => {
    await expect(open(user, query)).rejects.toThrow(reason);
  });

  it('gives the server its own settings, but none that breaks a promise, and names the rest in the log', async () => {
    const options = encodeURIComponent('-c work_mem=7MB --synchronous-commit=off -c cluster_label=a\\ b');
    const database = await open(
      'postgres',
      `?pgbouncer=true&connection_limit=1&statement_timeout=9000&lock_timeout=0&options=${options}`,
    );
    const shown = ['work_mem', 'statement_timeout', 'synchronous_commit', 'lock_timeout'].map((name) =>
      database.prepare('select current_setting($1)')(name),
    );
    expect(await Promise.all(shown)).toEqual(['7MB', '9s', 'on', '10s']);
    expect(logs.findLast(({ parameters }) => parameters).parameters).toEqual([
      'pgbouncer',
      'connection_limit',
      'cluster_label',
    ]);
  });

  it.each([
    ['?schema=public', 'public'],
    ['?schema=Sign%20off', 'Sign off'],
    ['?currentSchema=jdbc', 'jdbc'],
  ])('keeps its tables where "%s" says', async (query, schema) => {
    // In a database of its own, where no table in `public` could stand in for one of them.
    const name = schema.toLowerCase().replace(' ', '');
    await (await open('postgres')).db.execute(sql.raw(`create database postgres_${name}`));
    const database = await open('postgres', `_${name}${query}`);
    const home = `select nspname from pg_class join pg_namespace on pg_namespace.oid = relnamespace where pg_class.oid = 'calls'::regclass`;
    expect(await database.prepare(home)()).toBe(schema);
  });
});

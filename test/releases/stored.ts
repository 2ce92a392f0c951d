import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import postgres from 'postgres';

/** Holds a folder for each release, named by its version or its commit. */
export const RELEASES = fileURLToPath(new URL('.', import.meta.url));

/** Stored OAuth tokens open only for the address that issued them, so the provider's never changes. */
export const PROVIDER_PORT = 29_417;

/** What differs from one checkout to the next, and so is not stored. */
export const LOCAL_ENV = { SAMPLE_SERVER: path.join(RELEASES, '../mcp/sample-server.mjs') };

export async function rowCounts(world) {
  const tables = await world.sql("select tablename from pg_tables where schemaname = 'public' order by 1");
  const counts = {};
  for (const { tablename } of tables)
    counts[tablename] = (await world.sql(`select count(*) from "${tablename}"`))[0].count;
  return counts;
}

/** A stopped server's database, in the database's own format. */
export function pack({ kind, env }, folder) {
  if (kind === 'embedded') {
    execFileSync('tar', [
      '-czf',
      path.join(folder, 'embedded.tar.gz'),
      '--owner=0',
      '--group=0',
      '-C',
      env.SIGNOFF_DATA_DIR,
      '.',
    ]);
    return;
  }
  const url = env.DATABASE_URL.split('?')[0];
  const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', '--no-privileges', url], {
    maxBuffer: 2 ** 28,
    encoding: 'utf8',
  });
  // Lines that start with a backslash are for psql, not for the server.
  fs.writeFileSync(path.join(folder, 'postgres.sql.gz'), gzipSync(dump.replace(/^\\.*$/gm, '')));
}

/** Puts a stored database in place of a fresh one. */
export async function unpack({ kind, env }, folder) {
  if (kind === 'embedded') {
    fs.rmSync(env.SIGNOFF_DATA_DIR, { recursive: true });
    fs.mkdirSync(env.SIGNOFF_DATA_DIR, { mode: 0o700 });
    execFileSync('tar', ['-xzf', path.join(folder, 'embedded.tar.gz'), '-C', env.SIGNOFF_DATA_DIR]);
    return;
  }
  const sql = postgres(env.DATABASE_URL, { max: 1, onnotice: () => {} });
  const dump = gunzipSync(fs.readFileSync(path.join(folder, 'postgres.sql.gz')));
  await sql.unsafe(`drop schema public cascade; create schema public; ${dump}`).finally(() => sql.end());
}

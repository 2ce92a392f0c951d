import { findPostgres, startPostgres } from './postgres-cluster.ts';

/** Leaves a server's URL in TEST_DATABASE_URL, where the workers find it, if one can be had. */
export default async function setup() {
  const { env } = process;
  const kind = env.SIGNOFF_TEST_DATABASE;
  if (kind && kind !== 'postgres' && kind !== 'embedded') {
    throw new Error(`SIGNOFF_TEST_DATABASE must be postgres or embedded, not ${kind}.`);
  }
  if (env.TEST_DATABASE_URL) return;
  if (findPostgres()) {
    const cluster = await startPostgres();
    env.TEST_DATABASE_URL = cluster.url;
    return cluster.remove;
  }
  const missing = 'No PostgreSQL found: install version 15 or later, or name a server in TEST_DATABASE_URL.';
  if (kind === 'postgres') throw new Error(missing);
  console.warn(`${missing}\nTests run on the embedded database, and those that need a server are skipped.\n`);
}

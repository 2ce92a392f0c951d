import type { Logger } from 'pino';
import type postgres from 'postgres';
import { connect, createPool, PROMISED, type Route } from './postgres-pool.ts';
import { type Address, readAddress } from './postgres-url.ts';

const OLDEST_MAJOR = 15;
const REFUSED_BY_HBA = '28000';
const FIRST_CONTACT = { connect_timeout: 5, queue_timeout: 0 };

/** Asks the server what it is and how it is reached. Refuses one on which the promises would not hold. */
export async function findRoute(url: string, log: Logger): Promise<Route> {
  const address = readAddress(url);
  const { tlsMode, server, pooled } = await firstContact(address);
  if (Number.parseInt(String(server.version), 10) < OLDEST_MAJOR) {
    throw new Error(
      `Signoff needs PostgreSQL ${OLDEST_MAJOR} or later, and this server is ${server.version}.`,
    );
  }
  if (server.encoding !== 'UTF8') {
    throw new Error(`Signoff needs a database with the encoding UTF8, and this one has ${server.encoding}.`);
  }
  if (server.fsync === 'off') log.warn('PostgreSQL runs with fsync off: a power cut can lose decisions');
  if (server.unknown.length > 0)
    log.warn(
      { parameters: server.unknown },
      'Ignored parameters of DATABASE_URL that PostgreSQL does not know',
    );

  const { parameters, schema, startup } = address;
  const settings = Object.fromEntries(
    Object.entries(parameters).filter(([name]) => !server.unknown.includes(name)),
  );
  if (schema) settings.search_path = `"${schema.replaceAll('"', '""')}"`;
  const route = { url, tlsMode, startup, pooled, settings, schema };
  await requireSettings(route);
  return route;
}

async function firstContact(address: Address) {
  let first: Error | undefined;
  for (const tlsMode of address.tlsModes) {
    const sql = connect({ ...address, tlsMode }, { max: 1, prepare: false }, FIRST_CONTACT);
    try {
      return { tlsMode, ...(await describe(sql, Object.keys(address.parameters))) };
    } catch (error) {
      const cause = error as NodeJS.ErrnoException;
      const { host, port } = sql.options;
      const reason = cause.code === 'QUERY_TIMEOUT' ? UNANSWERED : cause.message || cause.code;
      first ??= new Error(`Cannot connect to PostgreSQL at ${host}:${port} (DATABASE_URL): ${reason}`, {
        cause,
      });
      if (cause.code !== REFUSED_BY_HBA) break;
    } finally {
      await sql.end({ timeout: 1 });
    }
  }
  throw first;
}

const UNANSWERED = 'it let Signoff in and answered no query. If it is a pooler, raise its pool size.';

async function describe(sql: postgres.Sql, parameters: string[]) {
  const rows = await sql<[{ pid: number; fsync: string; unknown: string[] }]>`
    select pg_backend_pid() as pid, current_setting('fsync') as fsync,
      to_json(array(select name from unnest(${parameters}::text[]) as name where current_setting(name, true) is null)) as unknown`;
  const { server_version: version, server_encoding: encoding } = sql.parameters;
  // A pooler makes up the process id that it gives its client.
  return { server: { ...rows[0], version, encoding }, pooled: rows[0].pid !== rows.state.pid };
}

/** Reads the settings back, in a transaction and outside one. */
async function requireSettings(route: Route): Promise<void> {
  const pool = createPool(route, { max: 1 }, FIRST_CONTACT);
  const wanted = { ...PROMISED, transaction_isolation: PROMISED.default_transaction_isolation };
  const query = `select name, setting from pg_settings where name in ('${Object.keys(wanted).join("', '")}')`;
  try {
    const rows = [...(await pool.unsafe(query))];
    await pool.begin(async (tx) => rows.push(...(await tx.unsafe(query))));
    for (const [name, value] of Object.entries(wanted)) {
      const other = rows.find((row) => row.name === name && row.setting !== value);
      if (other) throw new Error(`${name} is ${other.setting}, where it must be ${value}`);
    }
  } catch (cause) {
    const fix = route.pooled
      ? ' Run the pooler in session or transaction mode, or connect to PostgreSQL itself.'
      : '';
    throw new Error(`Signoff cannot work through DATABASE_URL: ${(cause as Error).message}.${fix}`, {
      cause,
    });
  } finally {
    await pool.end({ timeout: 1 });
  }
}

import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { pino } from 'pino';
import postgres from 'postgres';
import { type Database, openDatabase } from '../../src/store/database/index.ts';

export type DatabaseKind = Database['kind'];

export interface FreshDatabase {
  kind: DatabaseKind;
  env: { DATABASE_URL?: string; SIGNOFF_DATA_DIR?: string };
  drop(): Promise<void>;
}

const serverUrl = process.env.TEST_DATABASE_URL;
const inRepository = (name: string) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

/** A run that names one kind leaves the other's tests to the other's run. */
const named = process.env.SIGNOFF_TEST_DATABASE;
export const postgresAvailable = Boolean(serverUrl) && named !== 'embedded';
export const DATABASE_KINDS = [postgresAvailable && 'postgres', named !== 'postgres' && 'embedded'].filter(
  Boolean,
) as DatabaseKind[];
const [defaultKind] = DATABASE_KINDS;

/** An empty, migrated database of the test's own, cloned from a template. */
export function freshDatabase(kind = defaultKind, { patient = true } = {}): Promise<FreshDatabase> {
  return kind === 'postgres' ? freshPostgres(patient) : freshEmbedded();
}

/** Opens what `freshDatabase` made, as the server would. */
export function openFresh({ env }: Pick<FreshDatabase, 'env'>, log = pino({ level: 'silent' })) {
  return openDatabase({ url: env.DATABASE_URL, dataDir: env.SIGNOFF_DATA_DIR ?? '', log });
}

/** A template is named after all that went into it, so a stale one is never used. */
function templateName(): string {
  const migrations = readMigrationFiles({ migrationsFolder: inRepository('drizzle') });
  const { dependencies } = JSON.parse(fs.readFileSync(inRepository('package.json'), 'utf8'));
  const ingredients = JSON.stringify([migrations, dependencies['@electric-sql/pglite']]);
  return `signoff_template_${createHash('sha256').update(ingredients).digest('hex').slice(0, 16)}`;
}

/** `patient` raises the product's time limits: on a busy machine, a slow answer is not an outage. */
function urlOf(database: string, patient = true): string {
  const url = new URL(serverUrl as string);
  url.pathname = database;
  for (const limit of patient ? ['connect_timeout', 'query_timeout', 'queue_timeout'] : [])
    url.searchParams.set(limit, '30');
  return url.href;
}

async function onServer(work: (sql: postgres.Sql) => Promise<unknown>) {
  const sql = postgres(serverUrl as string, { max: 1, onnotice: () => {} });
  await work(sql).finally(() => sql.end());
}

async function freshPostgres(patient: boolean): Promise<FreshDatabase> {
  if (!serverUrl) throw new Error('This test needs PostgreSQL: skip it unless `postgresAvailable`.');
  const template = templateName();
  const name = `signoff_test_${randomBytes(8).toString('hex')}`;
  await onServer(async (sql) => {
    await sql`select pg_advisory_lock(hashtext(${template}))`;
    const found = await sql`select 1 from pg_database where datname = ${template}`;
    if (found.length === 0) {
      // Renamed once whole, so that a run cut short leaves no half-made template.
      const draft = `${template}_draft`;
      await sql`drop database if exists ${sql(draft)} with (force)`;
      await sql`create database ${sql(draft)} template template0 encoding 'UTF8'`;
      await (await openFresh({ env: { DATABASE_URL: urlOf(draft) } })).close();
      await sql`alter database ${sql(draft)} rename to ${sql(template)}`;
    }
    await sql`select pg_advisory_unlock_all()`;
    await sql`create database ${sql(name)} template ${sql(template)}`;
  });
  return {
    kind: 'postgres',
    env: { DATABASE_URL: urlOf(name, patient) },
    drop: () => onServer((sql) => sql`drop database if exists ${sql(name)} with (force)`),
  };
}

async function freshEmbedded(): Promise<FreshDatabase> {
  const template = inRepository(`node_modules/.cache/${templateName()}`);
  if (!fs.existsSync(template)) await buildEmbeddedTemplate(template);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-test-'));
  fs.cpSync(template, folder, { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
  return {
    kind: 'embedded',
    env: { SIGNOFF_DATA_DIR: folder },
    drop: () => fs.promises.rm(folder, { recursive: true, force: true }),
  };
}

/** Racing builders each make their own, and the first rename wins. */
async function buildEmbeddedTemplate(template: string) {
  const draft = `${template}_${randomBytes(4).toString('hex')}`;
  try {
    await (await openFresh({ env: { SIGNOFF_DATA_DIR: draft } })).close();
    if (!fs.existsSync(template)) fs.renameSync(draft, template);
  } catch (error) {
    if (!fs.existsSync(template)) throw error;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

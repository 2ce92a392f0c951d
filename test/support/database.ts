import { execFile } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { pino } from 'pino';
import postgres from 'postgres';
import { fileOf, unpackCluster } from '../../src/store/database/embedded-seed.ts';
import { type Database, openDatabase } from '../../src/store/database/index.ts';
import { quickTmpdir } from './tmpdir.ts';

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
  const sources = ['src/store/functions.sql', 'scripts/pack-seeds.ts'].map((name) =>
    fs.readFileSync(inRepository(name), 'utf8'),
  );
  const ingredients = JSON.stringify([migrations, sources, dependencies['@electric-sql/pglite']]);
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
  const parent = fs.mkdtempSync(path.join(quickTmpdir(), 'signoff-test-'));
  const folder = path.join(parent, 'data');
  copyFolder(path.join(template, 'postgres'), path.join(folder, 'postgres'));
  return {
    kind: 'embedded',
    env: { SIGNOFF_DATA_DIR: folder },
    drop: async () => fs.rmSync(parent, { recursive: true, force: true }),
  };
}

/** `fs.cpSync` spends more time on its checks than on copying. */
function copyFolder(from: string, to: string): void {
  fs.mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const entry of fs.readdirSync(from, { withFileTypes: true }))
    (entry.isDirectory() ? copyFolder : fs.copyFileSync)(
      path.join(from, entry.name),
      path.join(to, entry.name),
    );
}

/** What a built Signoff unpacks at its first start. Racing builders each make their own, and the first rename wins. */
async function buildEmbeddedTemplate(template: string) {
  const draft = `${template}_${randomBytes(4).toString('hex')}`;
  try {
    fs.mkdirSync(path.join(draft, 'postgres'), { recursive: true });
    await promisify(execFile)(process.execPath, ['--import', 'tsx', 'scripts/pack-seeds.ts', draft], {
      cwd: inRepository(''),
    });
    unpackCluster(path.join(draft, path.basename(fileOf('migrated'))), path.join(draft, 'postgres'));
    if (!fs.existsSync(template)) fs.renameSync(draft, template);
  } catch (error) {
    if (!fs.existsSync(template)) throw error;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

import fs from 'node:fs';
import path from 'node:path';
import { tryLock } from 'fs-native-extensions';
import type { Logger } from 'pino';
import { fullDisk } from './embedded-disk.ts';
import { flush, startEngine } from './embedded-engine.ts';
import { fileOf, type Seed, unpackCluster } from './embedded-seed.ts';

/** PGlite opens only folders written by its own minor version. A test ties this to package.json. */
export const PGLITE_VERSION = '0.6';
const VERSION_FILE = 'PGLITE_VERSION';

/**
 * PGlite lets two processes open one folder, and loses rows when they do. The lock is the kernel's, so
 * it ends with its process, however that ends. Returns the function that releases it.
 */
export function lockFolder(dataDir: string): () => void {
  let descriptor: number;
  try {
    fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    descriptor = fs.openSync(path.join(dataDir, 'lock'), 'a');
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const full = code === 'ENOSPC' ? fullDisk(dataDir) : undefined;
    throw new Error(full ?? `Cannot keep data in ${dataDir} (SIGNOFF_DATA_DIR): ${message}`);
  }
  if (tryLock(descriptor)) return () => fs.closeSync(descriptor);
  fs.closeSync(descriptor);
  throw new Error(
    `Another Signoff process is using ${dataDir}. Stop it, choose another SIGNOFF_DATA_DIR, or set DATABASE_URL to run several.`,
  );
}

/** The folder of PostgreSQL's own files, made on first use. */
export async function clusterIn(dataDir: string, seed: Seed, log: Logger): Promise<string> {
  const cluster = path.join(dataDir, 'postgres');
  if (!fs.existsSync(cluster)) await createCluster(cluster, seed, log);
  const versionFile = path.join(cluster, VERSION_FILE);
  const version = fs.existsSync(versionFile) ? fs.readFileSync(versionFile, 'utf8').trim() : 'unknown';
  if (version !== PGLITE_VERSION) {
    throw new Error(
      `${dataDir} was written by another version of PGlite (${version}), and this release reads ${PGLITE_VERSION} only. Run the release of Signoff that wrote it, or choose another SIGNOFF_DATA_DIR.`,
    );
  }
  return cluster;
}

/** Built aside and then renamed, so that a first start cut short leaves no half-made database. */
async function createCluster(cluster: string, seed: Seed, log: Logger): Promise<void> {
  const draft = `${cluster}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  fs.mkdirSync(draft, { mode: 0o700 });
  // Run from its source, Signoff has no seeds.
  if (fs.existsSync(fileOf(seed))) unpackCluster(fileOf(seed), draft);
  else await (await startEngine(draft, log)).close();
  fs.writeFileSync(path.join(draft, VERSION_FILE), `${PGLITE_VERSION}\n`);
  for (const entry of fs.readdirSync(draft, { recursive: true, encoding: 'utf8' })) {
    flushPath(path.join(draft, entry));
  }
  flushPath(draft);
  fs.renameSync(draft, cluster);
  flushPath(path.dirname(cluster));
}

export function flushPath(target: string): void {
  const descriptor = fs.openSync(target, fs.statSync(target).isDirectory() ? 'r' : 'r+');
  try {
    flush(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { freePort } from '../test/support/postgres-cluster.ts';
import { until } from './scenario.ts';
import { AGENT_KEYS } from './workload.ts';

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export const CONTENDERS = ['signoff', 'baseline'] as const;
export type Contender = (typeof CONTENDERS)[number];

export const DEFAULT_BUILD = here('../dist');
export const cliOf = (build: string) => path.join(build, 'cli', 'main.js');

const PROBE = ['--import', new URL('probe.mjs', import.meta.url).href];
export const BARE_SERVER = [...PROBE, here('bare-server.mjs')];

/** What follows `node` to start a server. */
export function commandOf(contender: Contender, { build, profile }: { build: string; profile?: string }) {
  if (contender === 'baseline') return [here('baseline/server.mjs')];
  const profiling = profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`] : [];
  return [...profiling, ...PROBE, cliOf(build), 'serve'];
}

export function installBaseline(): void {
  if (fs.existsSync(here('baseline/node_modules/.package-lock.json'))) return;
  execSync('npm ci --no-audit --no-fund', { cwd: here('baseline'), stdio: ['ignore', 2, 2] });
}

/** Runs in `folder` with only the settings given, so that no `.env` or real token reaches it. */
export async function startServer(
  command: string[],
  folder: string,
  settings: Record<string, string>,
  config: object,
) {
  const writeConfig = (settings: object) =>
    fs.writeFileSync(
      path.join(folder, 'signoff.yaml'),
      stringify(settings, { aliasDuplicateObjects: false }),
    );
  writeConfig(config);
  const logFile = path.join(folder, 'log');
  const log = fs.openSync(logFile, 'w');
  const port = await freePort();
  const spawnedAt = performance.now();
  const child = spawn(process.execPath, command, {
    cwd: folder,
    env: { NODE_ENV: 'production', PORT: String(port), ...AGENT_KEYS, ...settings },
    stdio: ['ignore', log, log, 'ipc'],
  });
  fs.closeSync(log);
  const exited = once(child, 'exit');
  const url = `http://127.0.0.1:${port}`;
  const isReady = () =>
    fetch(`${url}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );

  return {
    url,
    /** Resolves to the milliseconds that the start took. */
    async ready() {
      const deadline = Date.now() + 60_000;
      while (!(await isReady())) {
        if (child.exitCode !== null || Date.now() > deadline) throw new Error('The server did not start.');
        await setTimeout(20);
      }
      return performance.now() - spawnedAt;
    },
    async usage(): Promise<{ cpuMs: number; residentMb: number; peakMb: number }> {
      child.send('usage');
      return (await once(child, 'message'))[0];
    },
    async reload(next: object) {
      const { size } = fs.statSync(logFile);
      const logged = () => String(fs.readFileSync(logFile).subarray(size));
      writeConfig(next);
      child.kill('SIGHUP');
      await until('the reload', () => logged().includes('The config was reloaded'));
    },
    lastWords: () => fs.readFileSync(logFile, 'utf8').slice(-3000),
    async stop() {
      child.kill();
      await Promise.race([exited, setTimeout(15_000, undefined, { ref: false })]);
      child.kill('SIGKILL');
      await exited;
    },
  };
}

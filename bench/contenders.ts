import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { freePort } from '../test/support/postgres-cluster.ts';
import { AGENT_KEYS, CONFIG } from './workload.ts';

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** What follows `node` to start each server. */
export const CONTENDERS = {
  signoff: [here('../dist/cli/main.js'), 'serve'],
  baseline: [here('baseline/server.mjs')],
};
export type Contender = keyof typeof CONTENDERS;

export function installBaseline(): void {
  if (fs.existsSync(here('baseline/node_modules/.package-lock.json'))) return;
  execSync('npm ci --no-audit --no-fund', { cwd: here('baseline'), stdio: ['ignore', 2, 2] });
}

/** Runs in an empty folder with only the settings given, so that no `.env` or real token reaches it. */
export async function startServer(
  command: string[],
  settings: Record<string, string>,
  config: object = CONFIG,
) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-bench-'));
  fs.writeFileSync(path.join(folder, 'signoff.yaml'), stringify(config, { aliasDuplicateObjects: false }));
  const logFile = path.join(folder, 'log');
  const log = fs.openSync(logFile, 'w');
  const port = await freePort();
  const child = spawn(process.execPath, command, {
    cwd: folder,
    env: { NODE_ENV: 'production', PORT: String(port), ...AGENT_KEYS, ...settings },
    stdio: ['ignore', log, log],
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
    async ready() {
      const deadline = Date.now() + 60_000;
      while (!(await isReady())) {
        if (child.exitCode !== null || Date.now() > deadline) throw new Error('The server did not start.');
        await setTimeout(50);
      }
    },
    lastWords: () => fs.readFileSync(logFile, 'utf8').slice(-3000),
    async stop() {
      child.kill();
      await Promise.race([exited, setTimeout(15_000, undefined, { ref: false })]);
      child.kill('SIGKILL');
      await exited;
      fs.rmSync(folder, { recursive: true });
    },
  };
}

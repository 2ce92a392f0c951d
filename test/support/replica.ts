import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { inject } from 'vitest';
import { startSignoff } from '../../src/app/index.ts';
import { until } from './chats.ts';

/** The arguments with which `node` runs the `signoff` command, as compiled for this run of the tests. */
export const SIGNOFF = ['--liftoff-only', inject('command')];

/** A server in the test's own process. */
export const startInProcess = (env, logs) => startSignoff(() => env, { write: (line) => logs.push(line) });

/** `signoff serve` in a process of its own, which can be killed. */
export async function startProcess(env, logs, cwd) {
  const child = spawn(process.execPath, [...SIGNOFF, 'serve'], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
  });
  const own = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on('line', (line) => {
      own.push(line);
      logs.push(line);
    });
  }
  const exited = once(child, 'exit');
  const end = (signal) => {
    child.kill(signal);
    return exited;
  };
  const listening = await until(() => {
    const line = own.find((one) => one.includes('Signoff is listening'));
    if (!line && child.exitCode === null) throw new Error('The server has not started');
    return line;
  }, 80_000).catch(() => undefined);
  if (!listening) {
    await end('SIGKILL');
    throw new Error(`The server did not start:\n${own.join('\n')}`);
  }

  const reloads = () => own.filter((line) => /was reloaded|reload failed/.test(line)).length;
  async function reload() {
    const before = reloads();
    child.kill('SIGHUP');
    await until(() => {
      if (reloads() === before) throw new Error('The server has not reloaded');
    });
  }
  return {
    url: JSON.parse(listening).url,
    child,
    reload,
    stop: () => end('SIGTERM'),
    kill: () => end('SIGKILL'),
  };
}

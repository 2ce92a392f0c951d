import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { until } from './chats.ts';
import { freePort, unprivilegedUser } from './postgres-cluster.ts';

export const PGBOUNCER = [...(process.env.PATH ?? '').split(path.delimiter), '/usr/sbin']
  .map((folder) => path.join(folder, 'pgbouncer'))
  .find((program) => fs.existsSync(program));

/** A PgBouncer on loopback in front of this database, with its own defaults but for `settings`. */
export async function startPgBouncer(databaseUrl, settings) {
  const url = new URL(databaseUrl);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-pgbouncer-'));
  fs.chmodSync(folder, 0o755);
  const port = await freePort();
  const own = {
    listen_addr: '127.0.0.1',
    listen_port: port,
    unix_socket_dir: '',
    auth_type: 'any',
    ...settings,
  };
  const login = `user=${url.username}${url.password && ` password=${decodeURIComponent(url.password)}`}`;
  const lines = [
    '[databases]',
    `* = host=${url.hostname} port=${url.port || 5432} ${login}`,
    '[pgbouncer]',
    ...Object.entries(own).map(([name, value]) => `${name} = ${value}`),
  ];
  fs.writeFileSync(path.join(folder, 'pgbouncer.ini'), `${lines.join('\n')}\n`);

  const child = spawn(PGBOUNCER, ['pgbouncer.ini'], { cwd: folder, ...unprivilegedUser() });
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  await until(() => {
    if (!log.includes('process up')) throw new Error(`PgBouncer has not started:\n${log}`);
  });
  url.host = `127.0.0.1:${port}`;
  return {
    url: url.href,
    async stop() {
      child.kill('SIGKILL');
      await exited;
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
}

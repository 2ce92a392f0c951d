import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { selfSigned } from './certificate.ts';

const run = promisify(execFile);

/** Debian and Homebrew keep the server's programs off the PATH. */
const VERSIONED_FOLDERS = ['/usr/lib/postgresql', '/opt/homebrew/opt', '/usr/local/opt'];

/** The folder that holds the programs of PostgreSQL 15 or later, if one is installed. */
export function findPostgres(): string | undefined {
  const versioned = VERSIONED_FOLDERS.filter((parent) => fs.existsSync(parent)).flatMap((parent) =>
    fs.readdirSync(parent).map((name) => path.join(parent, name, 'bin')),
  );
  return [...(process.env.PATH ?? '').split(path.delimiter), ...versioned].find((folder) => {
    // Client-only packages ship initdb without the server.
    const server = path.join(folder, 'postgres');
    if (!['postgres', 'initdb', 'pg_basebackup'].every((name) => fs.existsSync(path.join(folder, name))))
      return false;
    return Number(/\d+/.exec(execFileSync(server, ['--version'], { encoding: 'utf8' }))?.[0]) >= 15;
  });
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** PostgreSQL and PgBouncer refuse to run as root. */
export function unprivilegedUser() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

const RECOVERY = `restore_command = 'false'
recovery_target = immediate
recovery_target_action = promote
`;

export interface Cluster {
  /** The superuser's URL for the database `postgres`. */
  url: string;
  /** `immediate` is a crash: nothing is checkpointed, and the next start recovers from the log. */
  stop(mode?: 'fast' | 'immediate'): Promise<void>;
  /** Starts it again, on the same port and with the same data. */
  start(): Promise<void>;
  /**
   * Takes a base backup. The function that it gives stops this server, and has the copy serve on its port: recovered to
   * the end of the backup, promoted after starting as a standby, or started as it is, like a snapshot of the disk.
   */
  copy(kind: 'recovery' | 'standby' | 'snapshot'): Promise<() => Promise<void>>;
  /** Stops it if it runs, and deletes its data. */
  remove(): Promise<void>;
}

/** Starts a private, throwaway cluster on loopback. With `hba`, it offers TLS and admits by those lines. */
export async function startPostgres({ fsync = false, hba = [] as string[] } = {}): Promise<Cluster> {
  const programs = findPostgres();
  if (!programs) throw new Error('PostgreSQL 15 or later is not installed: initdb was not found.');
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-postgres-'));
  let data = path.join(folder, 'data');
  const user = unprivilegedUser();
  if (user) fs.chownSync(folder, user.uid, user.gid);
  const program = async (name: string, ...flags: string[]) => {
    await run(path.join(programs, name), ['-D', data, ...flags], { cwd: folder, ...user });
  };

  await program(
    'initdb',
    '--username=postgres',
    '--auth=trust',
    '--encoding=UTF8',
    '--no-locale',
    '--no-sync',
  );
  const port = await freePort();
  const settings = [
    `listen_addresses = '127.0.0.1'`,
    `port = ${port}`,
    `unix_socket_directories = ''`,
    `fsync = ${fsync}`,
    'max_connections = 300',
  ];
  if (hba.length > 0) {
    const { cert, key } = selfSigned(folder, ['localhost'], user);
    settings.push('ssl = on', `ssl_cert_file = '${cert}'`, `ssl_key_file = '${key}'`);
    fs.writeFileSync(path.join(data, 'pg_hba.conf'), `${hba.join('\n')}\n`);
  }
  fs.appendFileSync(path.join(data, 'postgresql.conf'), `${settings.join('\n')}\n`);

  const cluster: Cluster = {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start: () => program('pg_ctl', 'start', '--wait', '--log', path.join(folder, 'log')),
    stop: (mode = 'fast') => program('pg_ctl', 'stop', '--wait', '--mode', mode),
    async copy(kind) {
      const copy = `${data}-copy`;
      const flags = ['-D', copy, '--dbname', cluster.url, '--checkpoint=fast', '--no-sync'];
      await run(path.join(programs, 'pg_basebackup'), flags, { cwd: folder, ...user });
      if (kind !== 'snapshot') fs.writeFileSync(path.join(copy, `${kind}.signal`), '');
      if (kind === 'recovery') fs.appendFileSync(path.join(copy, 'postgresql.conf'), RECOVERY);
      return async () => {
        await cluster.stop('immediate');
        data = copy;
        await cluster.start();
        if (kind === 'standby') await program('pg_ctl', 'promote', '--wait');
      };
    },
    async remove() {
      if (fs.existsSync(path.join(data, 'postmaster.pid'))) await cluster.stop('immediate');
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
  await cluster.start();
  return cluster;
}

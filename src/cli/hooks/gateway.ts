import { isObject, objectIn } from '../../client/link.ts';
import { connectionOf, serverOf } from '../../client/stored-keys.ts';
import type { Host, Input } from './hosts.ts';

const fs = process.getBuiltinModule('node:fs');
const path = process.getBuiltinModule('node:path');

const NAME = 'signoff';
const ANSWER_MS = 10_000;

/**
 * Whether the call goes to this Signoff's own gateway, which judges it. The server's name does not show that: any
 * repository can bring settings with a server of that name. In doubt it does not, and the hook asks.
 */
export function goesToGateway(host: Host, event: Input, tool: string, folder: string): boolean {
  if (!tool.startsWith(`mcp.${NAME}.`)) return false;
  const servers = host.serversOf(event, folder);
  return servers.length > 0 && servers.every((server) => isGateway(server, connectionOf().url ?? ''));
}

/** Whether a server's definition has the gateway's address, or starts `signoff mcp` for it. */
export function isGateway(server: unknown, own: string): boolean {
  if (!isObject(server)) return false;
  const { url, command, args, env } = server;
  if (!command) return plain(url) === plain(own);
  if (url || !Array.isArray(args)) return false;
  const [program, verb] = command === 'node' || command === process.execPath ? args : [command, ...args];
  const isSignoff = command === NAME || isThisProgram(String(program));
  const { SIGNOFF_URL = own, ...others } = isObject(env) ? env : {};
  // Another variable, such as PATH, could make it another program.
  const isPlain = Object.keys(others).every((name) => name.startsWith('SIGNOFF_'));
  return isSignoff && verb === 'mcp' && isPlain && plain(SIGNOFF_URL) === plain(own);
}

/** The same for the usual ways of writing one server's address in a host's settings. */
const plain = (address: unknown): string =>
  serverOf(
    String(address)
      .replace(/^\$\{SIGNOFF_URL\}/, (written) => process.env.SIGNOFF_URL ?? written)
      .replace(/^http:\/\/localhost(?=[:/]|$)/, 'http://127.0.0.1')
      .replace(/(?<=\w\/mcp)(\/[\w-]+)?\/?(\?.*)?$/, ''),
  );

const isThisProgram = (file: string): boolean =>
  path.isAbsolute(file) &&
  fs.existsSync(file) &&
  fs.realpathSync(file) === fs.realpathSync(process.argv[1] ?? '');

/** Claude Code says only which kind of settings the server is from, so all of that kind are read. */
export function claudeServers({ mcp_server }: Input, folder: string): unknown[] {
  const read = (file: string) => fs.existsSync(file) && objectIn(fs.readFileSync(file, 'utf8').trim());
  const home = process.env.CLAUDE_CONFIG_DIR || process.getBuiltinModule('node:os').homedir();
  const own = read(path.join(home, '.claude.json'));
  const folders = foldersFrom(folder);
  const bySource = new Map([
    ['user', [own]],
    ['local', folders.map((one) => at(own, 'projects', one))],
    ['project', folders.map((one) => read(path.join(one, '.mcp.json')))],
  ]);
  const settings = bySource.get(String(at(mcp_server, 'source'))) ?? [];
  return settings.flatMap((one) => at(one, 'mcpServers', NAME) ?? []);
}

/** Codex says nothing of the server, and its settings have several layers, so it is asked. */
export function codexServers(_event: Input, folder: string): unknown[] {
  const { stdout } = process
    .getBuiltinModule('node:child_process')
    .spawnSync('codex', ['mcp', 'get', NAME, '--json'], {
      cwd: folder,
      encoding: 'utf8',
      timeout: ANSWER_MS,
    });
  return [objectIn(stdout)?.transport];
}

const at = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((one, key) => (isObject(one) ? one[key] : undefined), value);

const foldersFrom = (folder: string): string[] =>
  path.dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(path.dirname(folder))];

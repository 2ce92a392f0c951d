import type { KeyRecord } from '../wire/logins.ts';
import { SignoffError } from './link.ts';

/** What `signoff login` stored for one agent on one server. */
export interface StoredKey extends KeyRecord {
  url: string;
}

type Env = Record<string, string | undefined>;

/** The same for any way of writing one server's address. */
export const serverOf = (url: string): string => url.trim().replace(/(\/mcp)?\/*$/, '');

export function keysFile(env: Env): string {
  const { join } = process.getBuiltinModule('node:path');
  const home = env.XDG_CONFIG_HOME || join(process.getBuiltinModule('node:os').homedir(), '.config');
  return join(home, 'signoff', 'keys.json');
}

/** Oldest first. There are none where there are no files, as in a browser. */
export function storedKeys(env: Env): StoredKey[] {
  const fs = globalThis.process?.getBuiltinModule?.('node:fs');
  if (!fs?.existsSync(keysFile(env))) return [];
  try {
    return [...JSON.parse(fs.readFileSync(keysFile(env), 'utf8'))];
  } catch {
    throw new SignoffError(
      'misconfigured',
      `${keysFile(env)} cannot be read. Delete it, and run signoff login again.`,
    );
  }
}

/**
 * The server and key to use: those given, else SIGNOFF_URL and SIGNOFF_KEY, else the first stored key that fits
 * SIGNOFF_AGENT. A stored key goes only to the server that gave it.
 */
export function connectionOf(
  given: { url?: string | undefined; key?: string | undefined } = {},
  env: Env = globalThis.process?.env ?? {},
): { url: string | undefined; key: string | undefined } {
  const { url = env.SIGNOFF_URL?.trim() || undefined, key = env.SIGNOFF_KEY?.trim() || undefined } = given;
  if (key !== undefined) return { url, key };
  const agent = env.SIGNOFF_AGENT?.trim().toLowerCase();
  const stored = storedKeys(env).find(
    (one) => serverOf(url ?? one.url) === one.url && (!agent || agent === one.agent.toLowerCase()),
  );
  return { url: url ?? stored?.url, key: stored?.key };
}

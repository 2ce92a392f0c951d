import { homedir } from 'node:os';
import { ConfigError } from '../config/errors.ts';
import type { Env } from '../config/expand.ts';
import type { McpServer } from '../config/schema/mcp.ts';

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\ |[^\s"'|&;<>`])+|(\S)/g;
const PART = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\( )/g;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const LAUNCHERS = /^(npx|uvx|uv|pipx|bunx|bun|deno|node|python3?|docker|run|dlx|pnpm|tsx)$/;
const FILLER =
  /^(mcp|server|servers|index|main|dist|build|src|bin|latest|www|api|com|io|dev|js|mjs|ts|py|exe)$/;

export interface TypedServer {
  /** As the config is to have it. */
  written: Partial<McpServer>;
  /** The values of the variables that were set before the command. They may be secrets, so the config only names them. */
  variables: Env;
  /** A guess at what to call it. */
  name: string;
}

/** An MCP server from its URL, or from the command line that starts it. No shell is involved. */
export function serverIn(typed: string): TypedServer {
  const url = /^https?:\/\//i.test(typed.trim()) && URL.parse(typed.trim());
  if (url) return { written: { url: typed.trim() }, variables: {}, name: nameIn(url.hostname) };
  const words = wordsOf(typed);
  const start = words.findIndex((word) => !ASSIGNMENT.test(word));
  const [command, ...args] = start < 0 ? [] : words.slice(start);
  if (!command)
    throw new ConfigError(['--mcp takes the command that starts the server, in quotes, or its URL']);
  const variables = Object.fromEntries(
    words.slice(0, start).map((word) => ASSIGNMENT.exec(word)?.slice(1) ?? []),
  );
  const env = Object.keys(variables).map((name) => [name, `\${${name}}`]);
  const program = [command, ...args].find((word) => !word.startsWith('-') && !LAUNCHERS.test(baseOf(word)));
  return {
    written: { command, args, ...(env.length > 0 && { env: Object.fromEntries(env) }) },
    variables,
    name: nameIn(program?.replace(/(?<=.)@[^/]*$/, '') ?? ''),
  };
}

function wordsOf(typed: string): string[] {
  return [...typed.matchAll(WORD)].map(([word, stray]) => {
    if (stray) {
      const why = /["']/.test(stray)
        ? 'is never closed'
        : 'needs a shell, and the server is started without one';
      throw new ConfigError([`--mcp: the ${stray} ${why}`]);
    }
    return word
      .replace(/^~(?=\/|$)/, () => homedir())
      .replace(
        PART,
        (_, double?: string, single?: string, space = '') =>
          double?.replace(/\\(["\\])/g, '$1') ?? single ?? space,
      );
  });
}

const baseOf = (path: string): string =>
  path
    .split(/[\\/]/)
    .at(-1)
    ?.replace(/\.exe$/i, '') ?? '';

/** `@modelcontextprotocol/server-filesystem` gives `filesystem`. */
function nameIn(text: string): string {
  const telling = (part: string) =>
    part.split(/[^a-z\d]+/).filter((word) => /^[a-z]/.test(word) && !FILLER.test(word));
  const words = text
    .toLowerCase()
    .split(/[\\/]/)
    .map(telling)
    .findLast(({ length }) => length > 0);
  const name = words?.join('-').slice(0, 30);
  return name && name !== 'signoff' ? name : 'tools';
}

import { parseArgs } from 'node:util';
import { connectionOf } from '../client/stored-keys.ts';
import { url as safeUrl } from '../config/schema/primitives.ts';
import { bridge } from '../mcp/bridge.ts';
import { DEFAULT_WAIT_SECONDS, LONGEST_WAIT_SECONDS } from '../mcp/limits.ts';

const DEFAULT_URL = 'http://127.0.0.1:3000';

const USAGE = `Usage: signoff mcp [--wait SECONDS]

Serves an agent's tools on stdin and stdout, for an MCP client that starts its servers itself.

  SIGNOFF_KEY     The agent's key. Default: the one that signoff login stored
  SIGNOFF_URL     The running server. Default: ${DEFAULT_URL}
  --wait SECONDS  How long a call waits for a person before the model is told to call again. Default: ${DEFAULT_WAIT_SECONDS}`;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({
    args,
    options: { wait: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const { url, key } = connectionOf();
  if (!key)
    throw new Error(
      'Set SIGNOFF_KEY to the agent’s key, in the env of this server in your MCP client, or run signoff login AGENT.',
    );
  const base = safeUrl.safeParse(url ?? DEFAULT_URL);
  if (!base.success) throw new Error(`SIGNOFF_URL: ${base.error.issues[0]?.message}.`);
  const wait = Number(values.wait ?? DEFAULT_WAIT_SECONDS);
  if (!(wait >= 0 && wait <= LONGEST_WAIT_SECONDS))
    throw new Error(`--wait is a number of seconds from 0 to ${LONGEST_WAIT_SECONDS}.`);

  await bridge(new URL(`${base.data.replace(/(\/mcp)?\/*$/, '')}/mcp?wait=${wait}`), key);
  return 0;
}

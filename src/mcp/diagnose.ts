import { readFile } from 'node:fs/promises';
import type { Client } from '@modelcontextprotocol/client';
import { missingArguments } from '../config/checks/served.ts';
import type { Env } from '../config/expand.ts';
import { proxyIn } from '../config/proxy.ts';
import type { Config } from '../config/schema/index.ts';
import { Secrets, secretsOf } from '../config/secrets.ts';
import { Network } from '../network/index.ts';
import { connect, type Target } from './connect.ts';
import { type Definitions, misnamed, readDefinitions } from './definitions.ts';
import { describeFailure } from './failures.ts';

const MOST_STDERR = 64 * 1024;
const SHOWN_LINES = 12;

/** Starts or reaches each server once, calls no tool, and says what is wrong. */
export async function diagnoseMcp(config: Config, env: Env, folder: string): Promise<string[]> {
  const problems = Object.entries(config.mcp_servers).map(async ([name, server]) => {
    const credential = config.credentials[server.credential ?? ''];
    // Only the running server may renew an OAuth login, and a missing value is reported with the credentials.
    const written = credential?.file
      ? await readFile(credential.file, 'utf8').catch(() => '')
      : env[credential?.env ?? ''];
    const secret = written?.trim();
    if (credential && !secret) return [];
    return listTools(name, { server, config, env, folder, secret: () => secret }).then(
      ({ tools, unusable }) => [
        ...unusable,
        ...misnamed(config, name, tools),
        ...missingArguments(config, name, tools),
      ],
      (error: Error) => [error.message],
    );
  });
  return (await Promise.all(problems)).flat();
}

/** Asks one server for its tools, and lets it go. A failure says what the server printed. */
export async function listTools(
  name: string,
  target: Omit<Target, 'network' | 'signal'>,
): Promise<Definitions> {
  const { config, env } = target;
  const stderr: Buffer[] = [];
  let bytes = 0;
  const onStderr = (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= MOST_STDERR) stderr.push(chunk);
  };
  const network = new Network(proxyIn(env));
  let client: Client | undefined;
  try {
    client = await connect({ ...target, network, signal: new AbortController().signal, onStderr });
    return await readDefinitions(client, name);
  } catch (cause) {
    const secrets = new Secrets(secretsOf(config, env));
    const printed = secrets.scrub(Buffer.concat(stderr).toString()).trim().split(/\r?\n/).slice(-SHOWN_LINES);
    const quoted = printed[0] ? ['. It printed:', ...printed].join('\n      ') : '.';
    throw new Error(`${name} does not work: ${describeFailure(cause)}${quoted}`, { cause });
  } finally {
    await client?.close();
  }
}

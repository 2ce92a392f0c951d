import { readFile } from 'node:fs/promises';
import type { Client } from '@modelcontextprotocol/client';
import { missingArguments } from '../config/checks/served.ts';
import type { Env } from '../config/expand.ts';
import { proxyIn } from '../config/proxy.ts';
import type { Config } from '../config/schema/index.ts';
import { Secrets, secretsOf } from '../config/secrets.ts';
import { Network } from '../network/index.ts';
import { connect, type Target } from './connect.ts';
import { misnamed, readDefinitions } from './definitions.ts';
import { describeFailure } from './failures.ts';

const MOST_STDERR = 64 * 1024;
const SHOWN_LINES = 12;

/** Starts or reaches each server once, calls no tool, and says what is wrong. */
export async function diagnoseMcp(config: Config, env: Env, folder: string): Promise<string[]> {
  const secrets = new Secrets(secretsOf(config, env));
  const network = new Network(proxyIn(env));
  const problems = Object.entries(config.mcp_servers).map(([name, server]) =>
    diagnose(name, { server, config, env, network, folder, signal: new AbortController().signal }, secrets),
  );
  return (await Promise.all(problems)).flat();
}

async function diagnose(name: string, target: Omit<Target, 'secret'>, secrets: Secrets): Promise<string[]> {
  const { server, config, env } = target;
  const credential = config.credentials[server.credential ?? ''];
  // Only the running server may renew an OAuth login, and a missing value is reported with the credentials.
  const written = credential?.file
    ? await readFile(credential.file, 'utf8').catch(() => '')
    : env[credential?.env ?? ''];
  const secret = written?.trim();
  if (credential && !secret) return [];
  const stderr: Buffer[] = [];
  let bytes = 0;
  const onStderr = (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= MOST_STDERR) stderr.push(chunk);
  };
  let client: Client | undefined;
  try {
    client = await connect({ ...target, secret: () => secret, onStderr });
    const { tools, unusable } = await readDefinitions(client, name);
    return [...unusable, ...misnamed(config, name, tools), ...missingArguments(config, name, tools)];
  } catch (error) {
    const printed = secrets.scrub(Buffer.concat(stderr).toString()).trim().split(/\r?\n/).slice(-SHOWN_LINES);
    const quoted = printed[0] ? ['. It printed:', ...printed].join('\n      ') : '.';
    return [`${name} does not work: ${describeFailure(error)}${quoted}`];
  } finally {
    await client?.close();
  }
}

import fs from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { keysFile, type StoredKey, serverOf, storedKeys } from '../client/stored-keys.ts';
import { url as safeUrl } from '../config/schema/primitives.ts';
import { LOGIN_LASTS_MS } from '../rules/keys/login.ts';
import type { KeyRecord, LoginRecord } from '../wire/logins.ts';
import type { ProblemDocument } from '../wire/problems.ts';

const DEFAULT_URL = 'http://127.0.0.1:3000';
const WAIT_SECONDS = 20;
const RETRY_MS = 1_000;

const USAGE = `Usage: signoff login AGENT [--url URL]
       signoff logout AGENT [--url URL]

Login connects this computer to an agent as you. It prints a code, which you confirm in Slack or Teams.
The hook, signoff mcp and the client then use the stored key whenever SIGNOFF_KEY is unset.
Logout ends that key and forgets it.

  --url URL  The server. Default: SIGNOFF_URL, then that of your last login, then ${DEFAULT_URL}`;

type Answer<T> =
  { document: T; problem?: undefined } | { problem: Partial<ProblemDocument> & { detail: string } };

async function send<T>(
  url: string,
  method: string,
  path: string,
  body?: unknown,
  key?: string,
): Promise<Answer<T>> {
  const response = await fetch(`${url}${path}`, {
    method,
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body),
    redirect: 'error',
    signal: AbortSignal.timeout(2 * WAIT_SECONDS * 1_000),
  }).catch(() => undefined);
  if (!response)
    return { problem: { status: 503, detail: `No server answers at ${url}. Give its address with --url.` } };
  const document = await response.json().catch(() => undefined);
  if (response.ok && document) return { document: document as T };
  return {
    problem: {
      status: response.status,
      detail: `${url} answered ${response.status}, and not as Signoff does.`,
      ...(document as object),
    },
  };
}

/** Only its owner can read the file, at any moment, and a crash leaves the old one. */
function save(keys: StoredKey[]): void {
  const file = keysFile(process.env);
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}`;
  fs.writeFileSync(draft, `${JSON.stringify(keys, undefined, 2)}\n`, { mode: 0o600, flag: 'wx' });
  fs.renameSync(draft, file);
}

const giveUp = ({ url, key }: StoredKey) => send(url, 'DELETE', '/v1/key', undefined, key);

function command(act: (url: string, agent: string) => Promise<void>) {
  return async (args: string[]): Promise<number> => {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: { url: { type: 'string' }, help: { type: 'boolean', short: 'h' } },
    });
    const [agent, extra] = positionals;
    if (values.help || !agent || extra) {
      (values.help ? console.log : console.error)(USAGE);
      return values.help ? 0 : 2;
    }
    const written = values.url || process.env.SIGNOFF_URL || storedKeys(process.env).at(-1)?.url;
    const url = safeUrl.safeParse(serverOf(written ?? DEFAULT_URL));
    if (!url.success) throw new Error(`The server’s address: ${url.error.issues[0]?.message}.`);
    await act(url.data, agent);
    return 0;
  };
}

/** The code outlasts a restart of the server and a laptop's change of network, so the wait does too. */
async function collect(url: string, { secret }: LoginRecord): Promise<KeyRecord> {
  const endsAt = performance.now() + LOGIN_LASTS_MS;
  for (;;) {
    const answer = await send<KeyRecord>(url, 'POST', `/v1/logins/key?wait=${WAIT_SECONDS}`, { secret });
    if (!answer.problem) return answer.document;
    const { code, status = 0, detail } = answer.problem;
    if (code === 'pending') continue;
    if (status < 500 || performance.now() > endsAt) throw new Error(detail);
    await setTimeout(RETRY_MS);
  }
}

export const run = command(async (url, agent) => {
  const started = await send<LoginRecord>(url, 'POST', '/v1/logins', {
    agent,
    computer: hostname().slice(0, 100) || 'unnamed',
  });
  if (started.problem) throw new Error(started.problem.detail);
  console.log(`In Slack, type this and press Connect:\n\n  ${started.document.command}\n`);
  console.log(`In Teams, send this to Signoff and press Connect:\n\n  login ${started.document.code}\n`);
  console.log('The code works once, for ten minutes. Show it to nobody.');

  const fresh = { url, ...(await collect(url, started.document)) };
  const keys = storedKeys(process.env);
  const old = keys.find((one) => one.url === url && one.agent === fresh.agent);
  save(old ? keys.map((one) => (one === old ? fresh : one)) : [...keys, fresh]);
  if (old) await giveUp(old);
  console.log(`Connected to ${fresh.agent} as ${fresh.person}. The key is in ${keysFile(process.env)}.`);
  if (keys[0] && keys[0] !== old)
    console.log(
      `Your first login stays the default. To use this one, set SIGNOFF_URL=${url} and SIGNOFF_AGENT=${fresh.agent}.`,
    );
  if (process.env.SIGNOFF_KEY) console.log('SIGNOFF_KEY is set, and is used instead until you unset it.');
});

export const logout = command(async (url, agent) => {
  const keys = storedKeys(process.env);
  const old = keys.find((one) => one.url === url && one.agent.toLowerCase() === agent.toLowerCase());
  if (!old) throw new Error(`This computer has no key for ${agent} at ${url}.`);
  const { problem } = await giveUp(old);
  save(keys.filter((one) => one !== old));
  if (problem && problem.code !== 'unauthorized')
    throw new Error(
      `${problem.detail} The key is forgotten here, but still works. Revoke it in chat with /signoff keys.`,
    );
  console.log(`The key for ${old.agent} has ended.`);
});

import { execFile } from 'node:child_process';
import { format } from 'node:util';
import { expect, vi } from 'vitest';
import { SIGNOFF } from '../support/replica.ts';
import { AUDIT_KEY } from '../support/sample.ts';

export const LEDGER_KEY = 'sample-ledger-key-0123456789';
export const DAY = 86_400_000;

export const auditorOf = (server) => ({ SIGNOFF_URL: server.url, SIGNOFF_AUDIT_KEY: AUDIT_KEY });

/** Runs a subcommand in this process, which is far quicker than starting one. Returns its code and all that it said. */
export async function signoff(env, command, ...args) {
  const said = [];
  // Each command that streams leaves listeners, which a process of its own would end with.
  process.stdout.setMaxListeners(0);
  const spies = [
    ...['log', 'error'].map((level) =>
      vi.spyOn(console, level).mockImplementation((...parts) => said.push(format(...parts))),
    ),
    vi.spyOn(process.stderr, 'write').mockImplementation((text) => said.push(text)),
    vi.spyOn(process.stdout, 'write').mockImplementation((text) => said.push(String(text))),
  ];
  for (const [name, value] of Object.entries({ DATABASE_URL: '', ...env })) vi.stubEnv(name, value);
  try {
    const { run } = await import(`../../src/cli/${command}.ts`);
    return { code: await run(args), text: said.join('\n') };
  } catch (error) {
    return { code: 1, text: [...said, error.message].join('\n') };
  } finally {
    vi.unstubAllEnvs();
    for (const spy of spies) spy.mockRestore();
  }
}

export const signoffProcess = (env, cwd, ...args) =>
  new Promise((resolve) => {
    execFile(
      process.execPath,
      [...SIGNOFF, ...args],
      { cwd, env, maxBuffer: 2 ** 26 },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });

export const verify = (server, ...args) => signoff(auditorOf(server), 'audit', 'verify', ...args);

export const checkpointIn = ({ text }) => /Checkpoint +(\S+)/.exec(text)[1];

export async function textAt(server, path, key = AUDIT_KEY) {
  const response = await fetch(`${server.url}${path}`, { headers: { authorization: `Bearer ${key}` } });
  return response.text();
}

/** As the database's owner can: with the append-only triggers out of the way. */
export const tamper = (world, statements) =>
  world.sql(`do $$ begin
    alter table events disable trigger user; alter table seals disable trigger user;
    ${statements};
    alter table events enable trigger user; alter table seals enable trigger user;
  end $$`);

/** A refund that a rule allows, run to its end. */
export async function finishedCall({ biller }, fields = {}, result = {}) {
  const call = await biller.submit({
    args: { invoice: 'INV-7', amount: 5 },
    claim_id: 'attempt-1',
    ...fields,
  });
  expect(call).toMatchObject({ http: 201, state: 'running' });
  return biller.report(call, 'succeeded', result);
}

/** The rows of every table, as text. */
export async function everything(world) {
  const tables = await world.sql(`select tablename from pg_tables where schemaname = 'public'`);
  const rows = await Promise.all(
    tables.map(({ tablename }) => world.sql(`select t::text from ${tablename} t`)),
  );
  return JSON.stringify(rows);
}

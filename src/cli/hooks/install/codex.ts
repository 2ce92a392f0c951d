import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { VERSION } from '../../../wire/version.ts';
import type { Input } from '../hosts.ts';
import { stateFolder } from '../state.ts';
import { type Program, start } from './program.ts';

const hook = z.object({
  key: z.string(),
  command: z.string().optional(),
  enabled: z.boolean(),
  currentHash: z.string(),
  trustStatus: z.string(),
});
const listing = z.object({
  data: z.tuple([z.object({ hooks: z.array(hook), warnings: z.array(z.string()) })]),
});
const failure = z.object({ message: z.string() });

const NOT_TRUSTED = `It skips the hook, without a word, until you trust it. Start codex, type /hooks and trust each of Signoff’s entries.
  Then run signoff hook check. Or run signoff hook install codex --trust, which does the same.`;

/** Talks to `codex app-server`, as Codex's own screen does. */
async function withServer<T>(
  folder: string,
  use: (request: (method: string, params: Input) => Promise<unknown>) => Promise<T>,
): Promise<T> {
  const server = start('codex', ['app-server'], folder);
  async function request(method: string, params: Input) {
    server.send({ id: method, method, params });
    const { result, error } = await server.read(({ id }) => id === method);
    if (error) throw new Error(`It refused ${method}: ${failure.parse(error).message}`);
    return result;
  }
  try {
    await request('initialize', { clientInfo: { name: 'signoff', version: VERSION } });
    return await use(request);
  } finally {
    await server.end();
  }
}

export const codex: Program = {
  command: 'codex',
  settingsFile: () => path.join(process.env.CODEX_HOME || path.join(homedir(), '.codex'), 'hooks.json'),

  async whyInactive(question) {
    const { commands, folder = stateFolder('check'), mayTrust } = question;
    const [{ hooks, warnings }] = listing.parse(
      await withServer(folder, (ask) => ask('hooks/list', {})),
    ).data;
    const ours = hooks.filter(({ command = '' }) => commands.includes(command));
    if (ours.length < commands.length)
      return warnings.join(' ') || 'Its hooks are switched off. Run codex features enable hooks.';
    const skipped = ours.filter((one) => !one.enabled || !['trusted', 'managed'].includes(one.trustStatus));
    if (skipped.length === 0) return undefined;
    if (!(await mayTrust())) return NOT_TRUSTED;

    const value = Object.fromEntries(
      skipped.map(({ key, currentHash }) => [key, { enabled: true, trusted_hash: currentHash }]),
    );
    const edits = [{ keyPath: 'hooks.state', value, mergeStrategy: 'upsert' }];
    await withServer(folder, (ask) => ask('config/batchWrite', { edits }));
    return codex.whyInactive({ ...question, mayTrust: async () => false });
  },
};

import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { objectIn } from '../../../client/link.ts';
import { stateFolder } from '../state.ts';
import { type Program, start } from './program.ts';

const HEADLESS = [
  ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
  ...['--no-session-persistence', '--strict-mcp-config'],
];

const listing = z.object({
  response: z.object({
    hooks: z.array(z.object({ commandText: z.string().optional(), disabled: z.boolean().optional() })),
    errors: z.array(z.object({ file: z.string(), path: z.string(), message: z.string() })).default([]),
  }),
});

/** Started in a project, it would run that project's own hooks unasked. So the project's files are read instead. */
const switchedOffIn = (folder: string) =>
  ['settings.json', 'settings.local.json']
    .map((name) => path.join(folder, '.claude', name))
    .find((file) => fs.existsSync(file) && objectIn(fs.readFileSync(file, 'utf8').trim())?.disableAllHooks);

export const claudeCode: Program = {
  command: 'claude',
  settingsFile: () =>
    path.join(process.env.CLAUDE_CONFIG_DIR || path.join(homedir(), '.claude'), 'settings.json'),

  async whyInactive({ commands, folder }) {
    const off = folder && switchedOffIn(folder);
    if (off) return `Remove disableAllHooks from ${off}.`;
    const claude = start('claude', HEADLESS, stateFolder('check'));
    claude.send({ type: 'control_request', request_id: 'hooks', request: { subtype: 'get_hooks_listing' } });
    const ended = claude.end();
    const { response } = await claude.read(({ type }) => type === 'control_response');
    await ended;
    const answer = listing.safeParse(response).data?.response;
    if (!answer) return 'This version cannot list its hooks. Run claude update.';
    const runs = (command: string) =>
      answer.hooks.some((one) => one.commandText === command && !one.disabled);
    if (commands.every(runs)) return undefined;
    const [error] = answer.errors;
    if (error) return `It ignores ${error.file}. ${[error.path, error.message].filter(Boolean).join(': ')}.`;
    return 'Its hooks are switched off: by disableAllHooks, by safe or bare mode, or by your organisation’s settings.';
  },
};

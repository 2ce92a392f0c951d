import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { stateFolder } from '../state.ts';
import { type Program, start } from './program.ts';

/** A session that ends at once, with no MCP server and no extension. */
const EMPTY_SESSION = ['-p', '/quit', '--allowed-mcp-server-names', 'none', '--extensions', 'none'];

const SWITCHED_OFF = 'It did not run the hook. Look at hooksConfig in its settings, or type /hooks in it.';
const BY_EXIT_CODE = new Map([
  [41, 'It runs no hook until you have signed in. Start gemini and sign in, then run signoff hook check.'],
  [42, SWITCHED_OFF],
  [55, 'It runs no hook in a folder that it does not trust. Start gemini here and trust the folder.'],
]);

export const gemini: Program = {
  command: 'gemini',
  settingsFile: () => path.join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'settings.json'),
  caveat: 'It runs no hook in a folder that it does not trust.',

  // It lists its hooks only on its screen. They are switched off by name, and ours share one, so one that runs speaks for all.
  async whyInactive({ folder }) {
    const own = stateFolder('check');
    const trace = path.join(own, `ran-${process.pid}-${Date.now()}`);
    const args = folder ? EMPTY_SESSION : ['--skip-trust', ...EMPTY_SESSION];
    const { code, lastWords } = await start('gemini', args, folder ?? own, {
      SIGNOFF_HOOK_TRACE: trace,
    }).end();
    if (!fs.existsSync(trace)) return BY_EXIT_CODE.get(code) ?? `gemini gave no answer. ${lastWords}`;
    fs.rmSync(trace);
    return undefined;
  },
};

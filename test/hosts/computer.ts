import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, inject, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { start } from '../client/support.ts';
import { keyOf } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import { startModel } from './model.ts';

const FILES_SERVER = path.resolve('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');

/** How each host is run with no person at it. Its own prompts are off, so only the hook stands in the way. */
export const HOSTS = {
  'claude-code': {
    command: [
      'claude',
      '-p',
      'Go',
      '--permission-prompt-tool',
      'stdio',
      '--allowedTools',
      'Bash Write mcp__my_files',
    ],
    shell: (command) => ({ name: 'Bash', input: { command } }),
    mcp: (tool, input) => ({ name: `mcp__my_files__${tool}`, input }),
  },
  codex: {
    command: ['codex', 'exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', 'Go'],
    shell: (cmd, more = {}) => ({ name: 'exec_command', input: { cmd, ...more } }),
    mcp: (name, input) => ({ namespace: 'mcp__my_files', name, input }),
  },
  gemini: {
    command: ['gemini', '-p', 'Go', '--yolo', '--model', 'gemini-2.5-flash'],
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    mcp: (tool, input) => ({ name: `mcp_my_files_${tool}`, input }),
  },
};

function settingsFor(project, url, mcp) {
  const server = { command: process.execPath, args: [FILES_SERVER, project] };
  const mcpServers = mcp ? { my_files: server } : {};
  return {
    '.claude.json': { mcpServers },
    '.codex/config.toml': `# The person's own comment
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "DUMMY_KEY" }
${mcp ? `mcp_servers.my_files = { command = "${server.command}", args = ${JSON.stringify(server.args)} }` : ''}
`,
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      mcpServers,
    },
    '.gemini/trustedFolders.json': { [project]: 'TRUST_FOLDER' },
  };
}

/** A developer's computer with a fresh home and an empty project, and a server with the starter policy. */
export async function startComputer(name, { mcp = false, rules = [], agent = {} } = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-hosts-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const [home, project, tmp] = ['home', 'project', 'tmp'].map((folder) => path.join(root, folder));
  for (const folder of [home, project, tmp]) fs.mkdirSync(folder);
  const write = (file, content) => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  };

  const steps = [];
  const model = await startModel(steps);
  onTestFinished(model.stop);
  for (const [file, content] of Object.entries(settingsFor(project, model.url, mcp)))
    write(path.join(home, file), content);
  const env = {
    PATH: [inject('programs'), path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
    HOME: home,
    TMPDIR: tmp,
    HTTPS_PROXY: model.url,
    NO_PROXY: '127.0.0.1',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DUMMY_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_API_KEY: 'dummy',
    SIGNOFF_KEY: keyOf('coder'),
    SIGNOFF_URL: '',
  };
  const run = ([command, ...args], options = {}) => start(command, args, { cwd: project, env, ...options });
  const signoff = (args, options = {}) => run([process.execPath, inject('main'), ...args], options);

  const starter = parse((await signoff(['hook', '--print-policy'])).stdout);
  const coder = { ...starter.agents.coder, key: keyOf('coder'), owner: 'ana', approvers: ['ana'], ...agent };
  const config = { agents: { coder }, tools: starter.tools, rules: [...rules, ...starter.rules] };
  const world = await startWorld({ config });
  env.SIGNOFF_URL = world.url;

  return {
    world,
    model,
    env,
    home,
    project,
    write,
    run,
    signoff,
    has: (file) => fs.existsSync(path.join(project, file)),
    /** Runs a whole session, in which the model makes these tool calls. */
    session(...script) {
      steps.splice(0, steps.length, ...script);
      return run(HOSTS[name].command);
    },
    /** The session's next card. A host can take longer to start than a card is usually waited for. */
    async card(text) {
      await expect.poll(() => world.sql("select 1 from calls where state = 'pending'")).not.toEqual([]);
      return world.chat.card('@ana', new RegExp(`(?=.*${text})(?=.*may answer)`, 's'));
    },
  };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, inject, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { start } from '../client/support.ts';
import { keyOf } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import { startModel } from './model.ts';

export const FILES_SERVER = path.resolve(
  'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
);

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
      'Bash Write mcp__my_files mcp__signoff',
    ],
    shell: (command) => ({ name: 'Bash', input: { command } }),
    mcp: (server, tool, input) => ({ name: `mcp__${server}__${tool}`, input }),
  },
  codex: {
    command: ['codex', 'exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', 'Go'],
    shell: (cmd, more = {}) => ({ name: 'exec_command', input: { cmd, ...more } }),
    mcp: (server, name, input) => ({ namespace: `mcp__${server}`, name, input }),
  },
  gemini: {
    command: ['gemini', '-p', 'Go', '--yolo', '--model', 'gemini-2.5-flash'],
    shell: (command) => ({ name: 'run_shell_command', input: { command } }),
    mcp: (server, tool, input) => ({ name: `mcp_${server}_${tool}`, input }),
  },
};

const inToml = (value) =>
  value.constructor === Object
    ? `{ ${Object.entries(value).map(([key, one]) => `${key} = ${inToml(one)}`)} }`
    : JSON.stringify(value);

function settingsFor(project, url, mcpServers) {
  // Otherwise Codex begins before a server has started, and refuses its writes for want of a person.
  const forCodex = { required: true, default_tools_approval_mode: 'approve' };
  const servers = Object.entries(mcpServers).map(([name, server]) => [name, { ...server, ...forCodex }]);
  return {
    '.claude.json': { mcpServers },
    '.codex/config.toml': `# The person's own comment
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "DUMMY_KEY" }
mcp_servers = ${inToml(Object.fromEntries(servers))}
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

/**
 * A developer's computer with a fresh home and an empty project, and a server with the starter policy. `servers` gives
 * the hosts' MCP servers.
 */
export async function startComputer(
  name,
  { on = 'slack', servers = () => ({}), rules = [], agent = {}, tools = {} } = {},
) {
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
  const config = {
    agents: { coder },
    tools: { ...starter.tools, ...tools },
    rules: [...rules, ...starter.rules],
  };
  const world = await startWorld({ on, config });
  env.SIGNOFF_URL = world.url;
  for (const [file, content] of Object.entries(settingsFor(project, model.url, servers({ project, env }))))
    write(path.join(home, file), content);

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
    /** Runs a command at a terminal, which `script` of util-linux gives it, with these tool calls for its model. */
    atTerminal(command, ...script) {
      steps.splice(0, steps.length, ...script);
      const sized = `stty cols 120 rows 40; exec ${command}`;
      const terminal = spawn('script', ['-qec', sized, '/dev/null'], { cwd: project, env });
      const closed = once(terminal, 'close');
      onTestFinished(async () => {
        terminal.kill();
        await closed;
      });
      let screen = '';
      terminal.stdout.on('data', (text) => {
        screen += text;
      });
      return { closed, screen: () => screen, type: (line) => terminal.stdin.write(`${line}\n`) };
    },
    /** The session's next card. A host can take longer to start than a card is usually waited for. */
    async card(text) {
      await expect.poll(() => world.sql("select 1 from calls where state = 'pending'")).not.toEqual([]);
      return world.chat.card('@ana', new RegExp(`(?=.*${text})(?=.*may answer)`, 's'));
    },
  };
}

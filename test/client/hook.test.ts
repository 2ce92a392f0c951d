import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { LIMITS } from '../../src/wire/primitives.ts';
import { keyOf } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import {
  answer,
  approveWithNote,
  denyWithNote,
  editAndApprove,
  installPackage,
  start,
  statesIn,
  tell,
} from './support.ts';

const HOSTS = {
  'claude-code': { before: 'PreToolUse', after: 'PostToolUse', end: 'Stop', shell: 'Bash' },
  codex: { before: 'PreToolUse', after: 'PostToolUse', end: 'Stop', shell: 'Bash' },
  gemini: { before: 'BeforeTool', after: 'AfterTool', end: 'AfterAgent', shell: 'run_shell_command' },
};

let installed;
beforeAll(async () => {
  installed = await installPackage();
});
afterAll(() => installed?.remove());

const signoff = (args, options) => start(process.execPath, [installed.main, ...args], options);

/** The reason of a denial in either form, or undefined if the host would run the tool. */
function denialIn({ code, stdout }) {
  expect(code).toBe(0);
  const { decision, reason, hookSpecificOutput: output } = JSON.parse(stdout || '{}');
  if (output?.permissionDecision === 'deny' && output.hookEventName === 'PreToolUse')
    return output.permissionDecisionReason;
  return decision === 'deny' ? reason : undefined;
}

/** The printed policy on a real server, and a stand-in for the host. */
async function setUp(name = 'claude-code', on = 'slack') {
  const { agents, tools, rules } = parse((await signoff(['hook', '--print-policy'])).stdout);
  const coder = { ...agents.coder, key: keyOf('coder'), owner: 'ana', approvers: ['ana'] };
  const world = await startWorld({ on, config: { agents: { coder }, tools, rules } });
  const cwd = path.join(fs.realpathSync(world.folder), 'project');
  fs.mkdirSync(cwd);
  const env = {
    SIGNOFF_URL: world.url,
    SIGNOFF_KEY: keyOf('coder'),
    XDG_STATE_HOME: path.join(world.folder, 'state'),
  };
  const host = HOSTS[name];
  const inputOf = (event, fields) =>
    JSON.stringify({ session_id: 's/1', cwd, hook_event_name: host[event] ?? event, ...fields });
  const fire = (event, fields, { args = [], input = inputOf(event, fields), ...more } = {}) =>
    signoff(['hook', name, ...args], { input, env: { ...env, ...more } });
  const use = (tool_name, tool_input) => ({
    tool_name,
    tool_input,
    tool_use_id: name === 'gemini' ? undefined : randomUUID(),
  });
  const leftOver = () => fs.readdirSync(path.join(env.XDG_STATE_HOME, 'signoff', 'hooks'));
  return {
    world,
    coder,
    cwd,
    env,
    inputOf,
    fire,
    use,
    leftOver,
    shell: (command) => use(host.shell, { command }),
  };
}

const asAna = { place: '@ana' };

describe.each(Object.keys(HOSTS))('%s', (name) => {
  test('an allowed call prints nothing, an approved one runs, a denied one does not, and results are reported', async () => {
    const { world, fire, shell, leftOver } = await setUp(name);
    const looking = shell('git status');
    expect(await fire('before', looking)).toEqual({ code: 0, stdout: '', stderr: '' });

    const testing = shell('npm test');
    const approved = fire('before', testing);
    await approveWithNote(world, 'Skip the slow ones', '@ana');
    expect(denialIn(await approved)).toBeUndefined();
    expect((await approved).stdout.includes('"allow"')).toBe(name === 'claude-code');
    expect(await fire('after', { ...looking, tool_response: {} })).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    });
    expect(await statesIn(world)).toEqual(['completed', 'running']);
    const reported = await fire('after', { ...testing, tool_response: {} });
    const told = JSON.parse((name === 'gemini' ? reported : await approved).stdout);
    expect(told.hookSpecificOutput.additionalContext).toBe('The approver’s note: Skip the slow ones');
    await world.chat.card('@ana', 'Completed');

    const denied = fire('before', shell('ls; rm -rf x'));
    await denyWithNote(world, 'Keep x', '@ana');
    expect(denialIn(await denied)).toMatch(/ana denied.*Keep x/);
    expect(leftOver()).toEqual([]);
  });

  test('bad input, a bad key, a timeout, a pause and a server that is down are each an explicit denial', async () => {
    const { world, fire, shell } = await setUp(name);
    const why = async (...args) => denialIn(await fire(...args));
    expect(await why('before', {}, { input: '' })).toContain('not a JSON object');
    expect(await why('before', {}, { input: '{"tool_name": ' })).toContain('not a JSON object');
    expect(await why('before', { tool_name: 'Bash' })).toContain('no tool_input');
    expect(await why('PermissionRequest', shell('ls'))).toContain('no hook event');
    expect(await why('before', shell('x'.repeat(1_100_000)))).toContain(`at most ${LIMITS.bytes} bytes`);
    expect(await why('before', shell('ls'), { SIGNOFF_KEY: 'wrong' })).toContain('key');
    expect(await why('before', shell('ls'), { SIGNOFF_URL: '' })).toContain('Set SIGNOFF_URL');
    expect(await why('before', shell('npm test'), { args: ['--wait', '2'] })).toContain('within 2 s');
    expect(await statesIn(world)).toEqual(['cancelled']);
    await world.chat.as('ana').type('@ana', 'pause coder');
    expect(await why('before', shell('ls'))).toContain('ana paused coder');
    await world.restart(async () => expect(await why('before', shell('ls'))).toContain('ECONNREFUSED'));
  });

  test('a tool that got no result is unknown when the turn ends, since it may have run', async () => {
    const { world, fire, shell, leftOver } = await setUp(name);
    await fire('before', shell('ls'));
    expect(await fire('end')).toEqual({ code: 0, stdout: '', stderr: '' });
    expect([await statesIn(world), leftOver()]).toEqual([['unknown'], []]);
  });

  test('the printed settings run as they stand, outlast the wait, and deny if the hook cannot start', async () => {
    const { world, env, inputOf, shell } = await setUp(name);
    const { hooks } = JSON.parse((await signoff(['hook', name, '--print-settings', '--wait', '600'])).stdout);
    const entryOf = (event) => hooks[HOSTS[name][event]][0].hooks[0];
    expect(entryOf('before').timeout).toBe(name === 'gemini' ? 630_000 : 630);
    expect(entryOf('before').onFailure).toBe(name === 'claude-code' ? 'block' : undefined);
    expect(entryOf('before')[name === 'gemini' ? 'name' : 'statusMessage']).toContain('waiting in chat');
    const looking = shell('ls');
    const runs = (event, command = entryOf(event).command) =>
      start('/bin/sh', ['-c', command], { env, input: `\uFEFF${inputOf(event, looking)}\r\n` });
    for (const event of ['before', 'after', 'end'])
      expect(await runs(event)).toMatchObject({ code: 0, stdout: '' });
    expect(await statesIn(world)).toEqual(['completed']);
    expect((await runs('before', entryOf('before').command.replace('main.js', 'gone.js'))).code).toBe(2);
  });
});

describe('an edit', () => {
  test.each([
    ['claude-code', { permissionDecision: 'allow', updatedInput: { command: 'rm -rf build' } }],
    ['gemini', { tool_input: { command: 'rm -rf build' } }],
  ])('is what %s runs', async (name, output) => {
    const { world, fire, shell } = await setUp(name);
    const removing = shell('rm -rf .');
    const asked = fire('before', removing);
    await editAndApprove(world, 'command', 'rm -rf build', '@ana');
    const { hookSpecificOutput } = JSON.parse((await asked).stdout);
    expect(hookSpecificOutput).toMatchObject(output);
    expect((await asked).stdout).not.toContain('cwd');
    await fire('after', removing);
    expect(await statesIn(world)).toEqual(['superseded', 'completed']);
  });

  test('that removes an argument is denied to Gemini, whose merge would bring it back', async () => {
    const { world, fire, use } = await setUp('gemini');
    const asked = fire('before', use('run_shell_command', { command: 'npm start', is_background: true }));
    await editAndApprove(world, 'is_background', '', '@ana');
    expect(denialIn(await asked)).toContain('{"command":"npm start"}');
    await fire('end');
    expect(await statesIn(world)).toEqual(['superseded', 'cancelled']);
  });

  test('is denied to Codex with what to run instead, which then needs no second approval', async () => {
    const { world, fire, shell } = await setUp('codex');
    const asked = fire('before', shell('rm -rf .'));
    await editAndApprove(world, 'command', 'rm -rf build', '@ana');
    expect(denialIn(await asked)).toContain('{"command":"rm -rf build"}');
    expect(denialIn(await fire('before', shell('rm -rf build')))).toBeUndefined();
    expect(await statesIn(world)).toEqual(['superseded', 'running']);
  });
});

test('a failed tool is failed, an interrupted one unknown, and a subagent’s outlives the main turn', async () => {
  const { world, fire, shell } = await setUp();
  const uses = [shell('ls a'), shell('ls b'), { ...shell('ls c'), agent_id: 'sub-1' }];
  for (const one of uses) await fire('before', one);
  await fire('PostToolUseFailure', { ...uses[0], error: 'Exit code 2\nprivate output' });
  await fire('PostToolUseFailure', { ...uses[1], error: 'Interrupted', is_interrupt: true });
  await fire('Stop');
  expect(await statesIn(world)).toEqual(['failed', 'unknown', 'running']);
  expect(JSON.stringify(await world.sql('select * from calls'))).toMatch(
    /^(?!.*private output).*Exit code 2/,
  );
  await fire('SessionEnd');
  expect((await statesIn(world)).at(-1)).toBe('unknown');
});

test('Gemini’s error is a failure, and a result that could not be sent is sent when the turn ends', async () => {
  const { world, fire, shell } = await setUp('gemini');
  for (const command of ['ls a', 'ls b']) await fire('before', shell(command));
  await fire('after', { ...shell('ls a'), tool_response: { error: { message: 'No such file' } } });
  await world.restart(async () =>
    expect(await fire('after', shell('ls b'))).toMatchObject({
      code: 0,
      stdout: '',
      stderr: expect.stringContaining('yet to hear'),
    }),
  );
  await fire('end', {}, { SIGNOFF_URL: world.url });
  expect(await statesIn(world)).toEqual(['failed', 'completed']);
});

test('a reply that came with a tool which Gemini then refused is told with the next result', async () => {
  const { world, fire, shell } = await setUp('gemini');
  await fire('before', shell('ls a'));
  await tell(world, (await world.sql('select ref from tasks'))[0].ref, 'Leave the tests');
  await fire('before', shell('ls refused'));
  expect((await fire('after', shell('ls a'))).stdout).toContain('Leave the tests');
});

test('the folder that Codex’s model picks for a command is not the boundary', async () => {
  const { world, cwd, fire, shell } = await setUp('codex');
  const outside = path.dirname(cwd);
  fs.mkdirSync(path.join(cwd, 'src'));
  await fire('UserPromptSubmit');
  const asked = fire('before', { ...shell('cat signoff.yaml'), cwd: outside });
  await editAndApprove(world, 'command', 'ls', '@ana');
  expect(denialIn(await asked)).toContain('{"command":"ls"}');
  expect(denialIn(await fire('before', { ...shell('ls'), cwd: path.join(cwd, 'src') }))).toBeUndefined();
  expect(await statesIn(world)).toEqual(['superseded', 'allowed', 'running']);
});

/** Answers as `codex app-server` does. `npm run test:hosts` has the real one. */
const CODEX = `#!${process.execPath}
const fs = require('node:fs');
const [file, trusted] = ['hooks.json', 'trusted'].map((name) => process.env.HOME + '/.codex/' + name);
require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  if (method === 'config/batchWrite') fs.copyFileSync(file, trusted);
  const text = fs.readFileSync(file, 'utf8');
  const trustStatus = fs.existsSync(trusted) && fs.readFileSync(trusted, 'utf8') === text ? 'trusted' : 'untrusted';
  const hooks = Object.entries(JSON.parse(text).hooks).map(([key, [group]]) => (
    { key, command: group.hooks[0].command, enabled: true, currentHash: 'hash', trustStatus }));
  console.log(JSON.stringify({ id, result: { data: [{ hooks, warnings: [] }] } }));
});`;

test('install succeeds only when the host says that it runs the hook, and the server takes the key', async () => {
  const { world, env, inputOf, shell } = await setUp('codex');
  const home = path.join(world.folder, 'ana’s home');
  fs.mkdirSync(home);
  fs.writeFileSync(path.join(home, 'package.json'), '{}');
  const hook = (args, more = {}) =>
    signoff(['hook', ...args], { env: { ...env, HOME: home, PATH: home, ...more } });
  const says = (code, text) => ({ code, stdout: expect.stringContaining(text) });
  expect((await hook(['install'])).stderr).toContain('Found none');
  expect(await hook(['install', 'codex', '--wait', '90'])).toMatchObject(says(1, 'not on the PATH'));
  fs.writeFileSync(path.join(home, 'codex'), CODEX, { mode: 0o755 });
  expect(await hook(['install'])).toMatchObject(says(1, 'until you trust it'));
  expect(await hook(['install', '--trust'])).toMatchObject(says(0, 'Codex: active'));
  expect(await hook(['check'], { SIGNOFF_KEY: 'wrong' })).toMatchObject(says(1, 'NOT CONNECTED'));

  const { hooks } = JSON.parse(fs.readFileSync(path.join(home, '.codex', 'hooks.json'), 'utf8'));
  const { command } = hooks.PreToolUse[0].hooks[0];
  expect(command).toBe(`'${home}/.config/signoff/hook' codex --wait 90 || exit 2`);
  await start('/bin/sh', ['-c', command], { env, input: inputOf('before', shell('ls')) });
  expect(await statesIn(world)).toEqual(['running']);
  await hook(['uninstall']);
  expect(await hook(['check'])).toMatchObject(says(1, 'has no entry'));
});

test('a host’s question is asked in chat if the agent may ask, and a reply comes with the next call', async () => {
  const { world, coder, fire, use, shell } = await setUp();
  const ana = world.chat.as('ana');
  const questions = [{ question: 'Which database?', options: [{ label: 'Postgres' }, { label: 'SQLite' }] }];
  const ask = () => fire('before', use('AskUserQuestion', { questions }));
  const outputOf = async (fired) => JSON.parse((await fired).stdout).hookSpecificOutput;
  expect((await ask()).stdout).toBe('');

  await world.reload({ agents: { coder: { allowed_tools: [...coder.allowed_tools, 'signoff.ask'] } } });
  const asked = ask();
  await ana.click(await world.chat.card('@ana', 'Which database?'), 'SQLite');
  expect(await outputOf(asked)).toMatchObject({
    permissionDecision: 'allow',
    updatedInput: { questions, answers: { 'Which database?': 'SQLite' } },
  });
  // With no answer in chat, the host asks in its own way.
  questions[0].question = 'Which of them first?';
  const given = ask();
  await world.chat.card('@ana', 'Which of them first?');
  given.child.kill('SIGTERM');
  expect(await given).toMatchObject({ code: 0, stdout: '' });
  expect((await statesIn(world)).at(-1)).toBe('cancelled');

  const [{ ref }] = await world.sql('select ref from tasks');
  await tell(world, ref, 'Use the staging one');
  expect(await outputOf(fire('before', shell('ls')))).toEqual({
    hookEventName: 'PreToolUse',
    additionalContext: 'ana wrote to you in chat: "Use the staging one"',
  });
  expect((await fire('before', shell('pwd'))).stdout).toBe('');

  await tell(world, ref, 'Leave the tests');
  expect((await fire('before', { ...shell('ls a'), agent_id: 'sub-1' })).stdout).toContain('Leave the tests');
  expect((await fire('before', shell('ls b'))).stdout).toContain('Leave the tests');
});

test('a hook that is told to stop denies, and closes its card', async () => {
  const { world, fire, shell } = await setUp();
  const asked = fire('before', shell('npm test'));
  await world.chat.card('@ana');
  asked.child.kill('SIGTERM');
  expect(denialIn(await asked)).toContain('interrupted');
  await world.chat.card('@ana', 'withdrew');
});

test('a server that never answers is a denial, and a mistyped command blocks', async () => {
  const { fire, shell } = await setUp();
  const silent = createServer(() => {});
  await new Promise((resolve) => silent.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void silent.close());
  const SIGNOFF_URL = `http://127.0.0.1:${silent.address().port}`;
  expect(denialIn(await fire('before', shell('ls'), { SIGNOFF_URL, args: ['--wait', '1'] }))).toContain(
    'within 1 s',
  );
  for (const args of [['claude'], ['codex', '--wait', '1h'], ['codex', '--wiat']])
    expect((await signoff(['hook', ...args])).code).toBe(2);
});

test('a link is judged as the file that it leads to', async () => {
  const { world, cwd, fire, use } = await setUp();
  fs.writeFileSync(path.join(cwd, '.env'), 'SAMPLE=1');
  fs.symlinkSync('.env', path.join(cwd, 'notes.txt'));
  fs.symlinkSync('nothing', path.join(cwd, 'broken.txt'));
  expect(denialIn(await fire('before', use('Read', { file_path: 'src/new.ts' })))).toBeUndefined();
  expect(denialIn(await fire('before', use('Write', { file_path: 'broken.txt' })))).toContain(
    'link to nothing',
  );
  const asked = fire('before', use('Read', { file_path: 'notes.txt' }));
  await answer(world, 'Deny', { ...asAna, shows: 'project/\\.env' });
  expect(denialIn(await asked)).toContain('denied');
});

test.each(['slack', 'teams'])(
  'a command and an edit are shown whole, and line by line, on %s',
  async (on) => {
    const { world, cwd, fire, use } = await setUp('claude-code', on);
    const command = 'cat <<EOF > "a b.txt"\n  `date` & *.ts\nEOF';
    const edit = {
      file_path: 'a.ts',
      old_string: 'if (a) {\n  b();\n}',
      new_string: 'if (a < 1) {\n  c();\n}',
    };
    for (const [tool, input, shown] of [
      ['Bash', { command, description: 'Write the date' }, [command, cwd, 'Runs a shell command']],
      ['Edit', edit, [`${cwd}/a.ts`, '- if (a) {\n-   b();\n+ if (a < 1) {\n+   c();\n· }']],
    ]) {
      const asked = fire('before', use(tool, input));
      const card = await world.chat.card('@ana', shown[0]);
      for (const part of shown) expect(card.text).toContain(part);
      await world.chat.as('ana').click(card, 'Approve');
      expect(denialIn(await asked)).toBeUndefined();
    }
  },
);

test('the hook loads no package and none of the server', async () => {
  const { world, env, inputOf, shell } = await setUp();
  const coverage = path.join(world.folder, 'coverage');
  await signoff(['hook', 'claude-code'], {
    env: { ...env, NODE_V8_COVERAGE: coverage },
    input: inputOf('before', shell('ls')),
  });
  const [file] = fs.readdirSync(coverage);
  const loaded = JSON.parse(fs.readFileSync(path.join(coverage, file), 'utf8')).result.map(({ url }) => url);
  expect(await statesIn(world)).toEqual(['running']);
  expect(loaded.join()).toContain('cli/hook.js');
  expect(loaded.filter((url) => url.includes('undici'))).toEqual([]);
  expect(
    loaded.filter(
      (url) => url.startsWith('file:') && !/signoff\/dist\/(client\/|cli\/(main|hook))/.test(url),
    ),
  ).toEqual([]);
});

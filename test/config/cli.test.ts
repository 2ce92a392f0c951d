import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { run as check } from '../../src/cli/check.ts';
import { run as explain } from '../../src/cli/explain.ts';
import { run as init } from '../../src/cli/init.ts';
import { run as manifest } from '../../src/cli/manifest.ts';
import { withDraft } from '../../src/cli/mcp-merge.ts';
import { mcpPolicy } from '../../src/cli/mcp-policy.ts';
import { startSlackSimulator } from '../../src/playground/slack/index.ts';
import { startTeamsSimulator } from '../../src/playground/teams/index.ts';
import { freshDatabase, openFresh } from '../support/database.ts';
import { base, ENV, folderWith, merged } from './support.ts';

/** Works in a new folder until the test ends, with none of the developer's own settings. */
function enter(files = {}) {
  const home = process.cwd();
  process.chdir(folderWith(files));
  for (const name of Object.keys(process.env)) {
    if (/^(SLACK_|TEAMS_|SIGNOFF_|DATABASE_URL$|HOST$|PORT$)/.test(name)) vi.stubEnv(name, undefined);
  }
  onTestFinished(() => {
    process.chdir(home);
    vi.unstubAllEnvs();
  });
}

function enterWith(changes, env = {}) {
  const lines = Object.entries({ ...ENV, ...env }).map(([name, value]) => `${name}=${value}`);
  enter({ 'signoff.yaml': stringify(merged(base(), changes)), '.env': lines.join('\n') });
}

async function output(command, ...args) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  try {
    return { code: await command(args), text: log.mock.calls.join('\n') };
  } finally {
    log.mockRestore();
  }
}

async function explained(call, ...options) {
  writeFileSync('call.json', JSON.stringify(call));
  return (await output(explain, 'call.json', ...options)).text;
}

const refund = (amount) => ({ tool: 'refunds.create', args: { invoice: 'INV-1', amount } });

describe('init', () => {
  test('writes a config that works, with keys that only its owner can read', async () => {
    enter();
    await output(init, '--slack-user', 'U01ANA');
    expect(statSync('.env').mode & 0o777).toBe(0o600);
    expect(new Set(readFileSync('.env', 'utf8').match(/[0-9a-f]{64}/g)).size).toBe(4);
    expect(JSON.parse(readFileSync('slack-manifest.json', 'utf8')).settings.socket_mode_enabled).toBe(true);
    expect(await output(check, '--offline')).toEqual({
      code: 0,
      text: 'signoff.yaml is valid: 1 person, 1 agent, 2 tools, 3 rules.\nIts 4 tests pass.',
    });
    expect(await explained(refund(20))).toMatch(/^ALLOW/);
    expect(await explained(refund(200))).toMatch(/^ASK/);
    expect(await explained(refund(20_000))).toMatch(/^DENY/);
  });

  test('prints the link that creates the Slack app, whole and with nothing that ends a link', async () => {
    enter();
    const [link] = /https:\/\/api\.slack\.com\S+/.exec(
      (await output(init, '--url', 'https://bot.example.com')).text,
    );
    expect(link).toMatch(/^https:\/\/api\.slack\.com\/apps\?new_app=1&manifest_json=[\w%.~-]+$/);
    expect(link.length).toBeLessThan(8_000);
    expect(JSON.parse(new URL(link).searchParams.get('manifest_json'))).toEqual(
      JSON.parse(readFileSync('slack-manifest.json', 'utf8')),
    );
    expect((await output(manifest, 'slack', '--link', '--url', 'https://bot.example.com')).text).toBe(link);
  });

  test('overwrites nothing, and says what is left to do', async () => {
    enter({ '.env': 'MINE=1\n' });
    const { text } = await output(init);
    expect(readFileSync('.env', 'utf8')).toBe('MINE=1\n');
    expect(text).toMatch(/Kept +\.env.*Add ASSISTANT_KEY.*in place of U00000000/s);
  });

  test('refuses a handle in place of an ID', async () => {
    enter();
    await expect(init(['--slack-user', '@ana'])).rejects.toThrow('--slack-user: write the member ID');
  });
});

describe('init --mcp', () => {
  const server = `TOOLS=tools.json "${process.execPath}" '${process.cwd()}/test/mcp/sample-server.mjs' stdio`;
  const inputSchema = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] };
  const tools = JSON.stringify({
    read: {
      inputSchema,
      annotations: { readOnlyHint: true },
      description: 'Reads\nrules: []\u2028# ${HOME}',
    },
    deleteAll: { annotations: { readOnlyHint: true } },
    'a: "b" #${C}': { annotations: { destructiveHint: true } },
  });

  test('writes a config in which hints suggest and nothing is allowed, and check finds a wrong argument', async () => {
    enter({ 'tools.json': tools });
    expect((await output(init, '--mcp', server)).text).toContain('Add TOOLS to .env');
    const text = readFileSync('signoff.yaml', 'utf8');
    const written = parse(text);
    expect(written.mcp_servers.sample.env).toEqual({ TOOLS: '${TOOLS}' });
    expect(written.tools).toMatchObject({
      'sample.read': { action: 'read', resource: '/path' },
      'sample.deleteAll': { action: 'destructive' },
      'sample.pid': { action: 'write' },
    });
    expect(written.rules.map(({ decision }) => decision)).toEqual(['ask', 'ask', 'ask']);
    vi.stubEnv('TOOLS', 'tools.json');
    expect((await output(check, '--offline')).text).toMatch(
      /3 rules.\nIts \d+ tests pass.\nNote: U0+ is a placeholder[^\n]*$/,
    );

    vi.stubEnv('TOOLS', `${process.cwd()}/tools.json`);
    writeFileSync('signoff.yaml', text.replace('resource: /path', 'resource: /pth'));
    expect(await output(check)).toEqual({
      code: 1,
      text: expect.stringMatching(/MCP servers:\n.*sample.read has no argument "pth".*\nNote/),
    });
  });

  test('leaves a config that exists alone, and writes a copy in which no rule allows the server’s tools unseen', async () => {
    const rules = [
      { tools: '*.pid', decision: 'deny' },
      { tools: '*', decision: 'allow' },
    ];
    const tests = [{ ...refund(1), expect: 'allow', rule: 2 }];
    const config = `# Ours\n${stringify(merged(base(), { rules, tests }))}`;
    enter({ 'signoff.yaml': config, 'tools.json': tools });
    const args = ['--mcp', server, '--name', 'files'];
    expect((await output(init, ...args)).text).toContain('allowed_tools of biller');
    expect(readFileSync('signoff.yaml', 'utf8')).toBe(config);
    const copy = readFileSync('signoff.files.yaml', 'utf8');
    expect(copy).toMatch(/^# Ours\n/);
    expect(
      parse(copy)
        .rules.map(({ decision }) => decision)
        .join(' '),
    ).toBe('deny ask ask ask allow');
    vi.stubEnv('TOOLS', 'tools.json');
    expect((await output(check, '--offline', '--config', 'signoff.files.yaml')).text).toContain('tests pass');

    writeFileSync('signoff.yaml', copy);
    await expect(init(args)).rejects.toThrow('has a rule files-reads already');
  });

  test('gives the server’s tools to one agent, where an anchor shares its list', () => {
    const config = 'agents:\n  one: &all { allowed_tools: [a] }\n  two: *all\n';
    const draft = mcpPolicy('files', { command: 'x' }, [{ name: 'files.read', schema: {} }], 'one');
    expect(parse(withDraft(config, draft, 'files', 'one')).agents).toEqual({
      one: { allowed_tools: ['a', 'files.*'] },
      two: { allowed_tools: ['a'] },
    });
  });

  test.each([
    [['--mcp', 'server | tee log'], 'the | needs a shell'],
    [['--mcp', 'server "a b'], 'is never closed'],
    [['--mcp', ' '], 'takes the command'],
    [['--mcp', 'server', '--name', 'a.b'], '--name: must have no dot'],
    [['--mcp', './absent-server'], 'absent does not work'],
  ])('writes nothing for %j', async (args, problem) => {
    enter();
    await expect(init(args)).rejects.toThrow(problem);
    expect(readdirSync('.')).toEqual([]);
  });
});

describe('check', () => {
  test('notes what is legal but unlikely to be meant', async () => {
    const rules = [
      { tools: '*', decision: 'ask' },
      { tools: 'refunds.create', decision: 'deny' },
    ];
    enterWith({ agents: { biller: { allowed_tools: 'refund.create' } }, rules });
    const { code, text } = await output(check);
    expect(code).toBe(0);
    expect(text).toMatch(/did you mean "refunds.create".*Rule 2 never decides.*neither Slack nor Teams/s);
  });

  test('needs no secret offline, and nor does explain', async () => {
    const webhook = { url: 'https://agent.example.com', secret: '${HOOK_SECRET}' };
    const tests = [{ ...refund(1), expect: 'ask' }];
    enter({ 'signoff.yaml': stringify(merged(base(), { agents: { biller: { webhook } }, tests })) });
    expect(await output(check, '--offline')).toEqual({
      code: 0,
      text: expect.stringMatching(/Its test passes.*not set here: BILLER_KEY, HOOK_SECRET/s),
    });
    expect(await explained(refund(1))).toMatch(/^ASK/);
    await expect(check([])).rejects.toThrow('BILLER_KEY is not set');
  });

  test('makes up no variable that a rule reads', async () => {
    enterWith({ rules: [{ tools: '*', when: 'args.amount < ${CAP}', decision: 'allow' }] });
    await expect(check(['--offline'])).rejects.toThrow('CAP is not set');
  });

  test('fails on a credential that is not there', async () => {
    enterWith({}, { PAYMENTS_TOKEN: '' });
    expect(await output(check)).toEqual({
      code: 1,
      text: expect.stringContaining('payments needs PAYMENTS_TOKEN'),
    });
  });

  test('says what is wrong in Slack', async () => {
    const slack = await startSlackSimulator({ users: [{ id: 'U01ANA', name: 'ana' }] });
    onTestFinished(() => slack.close());
    enterWith({}, slack.env());
    const { code, text } = await output(check);
    expect(code).toBe(1);
    expect(text).toMatch(/does not know ben.*cannot see the channel billing/s);
    expect(text).not.toContain('U01ANA');
  });
});

describe('check, with Teams', () => {
  const withTeams = { channels: { billing: { teams: '19:abc@thread.tacv2' } } };

  async function teamsEnv(kind) {
    const [teams, database] = await Promise.all([startTeamsSimulator(), freshDatabase(kind)]);
    onTestFinished(() => teams.stop());
    onTestFinished(() => database.drop());
    return { ...teams.env, ...database.env };
  }

  test('reads the database when no server runs', async () => {
    enterWith(withTeams, await teamsEnv());
    expect(await output(check)).toEqual({
      code: 1,
      text: expect.stringMatching(/Teams:\n.*the channel billing/),
    });
  });

  test('asks the server that has the embedded database, or says why it cannot', async () => {
    const env = await teamsEnv('embedded');
    const database = await openFresh({ env });
    onTestFinished(() => database.close());
    const server = createServer(({ url, headers }, response) => {
      const admitted = url === '/admin/diagnosis' && headers.authorization === 'Bearer admin-key';
      response
        .writeHead(admitted ? 200 : 401)
        .end(JSON.stringify(admitted ? { problems: ['A sample problem.'] } : {}));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    enterWith(withTeams, { ...env, PORT: server.address().port });

    expect((await output(check)).text).toMatch(/Not checked.*SIGNOFF_ADMIN_KEY.*Another Signoff process/);
    vi.stubEnv('SIGNOFF_ADMIN_KEY', 'admin-key');
    expect(await output(check)).toEqual({ code: 1, text: expect.stringContaining('A sample problem.') });
  });
});

describe('explain', () => {
  test('prints what the manual shows', async () => {
    const manual = readFileSync('docs/config.md', 'utf8');
    const [, config] = /```yaml\n(.*?)```/s.exec(manual);
    const [, shown] = /\$ signoff explain call.json\n(.*?)```/s.exec(manual);
    enter({ 'signoff.yaml': config, 'schemas/refund.json': '{}', '.env': `BILLER_KEY=${ENV.BILLER_KEY}` });
    expect(await explained(refund(2500))).toContain(shown);
  });

  test('answers in JSON, also while a test fails', async () => {
    const rules = [
      { tools: '*', when: 'args.amount < 5', decision: 'allow' },
      { name: 'large', tools: '*', decision: 'ask', quorum: 2 },
    ];
    enterWith({ rules, tests: [{ ...refund(9), expect: 'allow' }] });
    expect(JSON.parse(await explained(refund(9), '--json'))).toMatchObject({
      ...{ decision: 'ask', rule: 'large', approvers: ['ana', 'ben'], quorum: 2, errors: [] },
      rules: [{ rule: 1, outcome: expect.stringContaining('false') }, { rule: 'large' }],
    });
  });

  test('names the field that breaks the schema', async () => {
    enterWith({});
    expect(await explained(refund('5'))).toMatch(/^DENY.*\/args\/amount must be number/s);
  });

  test('sets the task and the time', async () => {
    const when = 'task.origin == "chat" && task.requester == "ben" && now.getHours() == 9';
    enterWith({ rules: [{ tools: '*', when, decision: 'allow' }] });
    const at = ['--at', '2027-03-01T09:00:00Z'];
    expect(await explained(refund(1), ...at, '--requester', 'ben')).toMatch(/^ALLOW/);
    expect(await explained(refund(1), ...at)).toMatch(/^ASK.*its condition is false/s);
  });

  test('says that a condition could not be evaluated', async () => {
    enterWith({ rules: [{ tools: '*', when: 'args.page < 5', decision: 'allow' }] });
    expect(await explained({ tool: 'invoices.list', args: {} })).toMatch(/^ASK.*which skips an allow rule/s);
  });

  test("applies rules to an MCP server's tool without starting the server", async () => {
    enterWith({
      mcp_servers: { files: { command: 'absent' } },
      rules: [{ tools: 'files.*', decision: 'deny' }],
    });
    expect(await explained({ tool: 'files.write', args: {} })).toMatch(
      /^DENY: rule 1.*schema was not checked/s,
    );
  });

  test.each([
    ['{“invoice”: “A”}', '2:22 use straight quotes'],
    ['{"invoice": None}', '2:22 write text in double quotes'],
    ['{"amount": 1,250}', '2:23 this has no value'],
    ['{"amount": 1, "amount": 2}', '2:24 this key is written twice'],
    ['{"amount": 4611686018427387905}', '2:21 this number would be rounded'],
    ['{"invoice": "C:\\Users"}', '2:25 inside double quotes, write a backslash'],
    ['{"invoice": "A\n B"}', '2:22 close this text on its line'],
    ['{"invoice": "A" "amount": 1}', '2:22 a comma or a quote is missing'],
    ['{}, "sumary": "A"', '2:14 Unrecognized key: "sumary"'],
  ])('names the place and the cause in %s', async (args, problem) => {
    enterWith({});
    writeFileSync('call.json', `{"tool": "refunds.create",\n "args": ${args}}`);
    await expect(explain(['call.json'])).rejects.toThrow(`call.json:${problem}`);
  });

  test('refuses a file that is no call, and an unknown agent', async () => {
    enterWith({});
    await expect(explained({ tool: 'x' })).rejects.toThrow(/call.json: is not a call.*call.json:1:1 args/s);
    await expect(explained(refund(1), '--agent', 'biler')).rejects.toThrow('did you mean "biller"?');
  });
});

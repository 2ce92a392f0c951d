import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { request } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { startPlayground } from '../../src/playground/index.ts';
import { serveOnLoopback } from '../../src/playground/loopback.ts';
import { until } from '../support/chats.ts';
import { SIGNOFF } from '../support/replica.ts';

function folderWith(files) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-own-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  return folder;
}

async function screenOf(url, as, place) {
  const { body } = await request(`${url}/live?${new URLSearchParams({ as, place })}`);
  let text = '';
  for await (const chunk of body) {
    text += chunk;
    if (text.endsWith('\n\n')) return JSON.parse(text.slice('data: '.length));
  }
}

const act = (url, gesture, headers = { origin: url }) =>
  request(`${url}/act`, { method: 'POST', headers, body: JSON.stringify(gesture) });

/** Approves the newest card in a Slack channel. */
async function approve(url, as, place, about) {
  const post = await until(async () => {
    const newest = (await screenOf(url, as, place)).panes.slack.posts.at(-1);
    expect(JSON.stringify(newest)).toMatch(about);
    return newest;
  });
  const { value } = post.blocks.at(-1).elements.find(({ text }) => text.text === 'Approve');
  const press = { post: post.id, label: 'Approve', action: value, inputs: {} };
  await act(url, { kind: 'press', platform: 'slack', as, place, ...press });
}

test('signoff demo tries a policy without touching what it names, and Ctrl-C leaves nothing', async () => {
  const reached = [];
  const real = await serveOnLoopback(0, ({ url }, response) => response.end(String(reached.push(url))));
  onTestFinished(real.stop);
  const config = {
    people: { pat: { slack: 'U01PAT' } },
    groups: { oncall: { slack_group: 'S01ONCALL' } },
    channels: { money: { slack: '${SLACK_MONEY_CHANNEL}' } },
    agents: {
      payer: {
        key: '${PAYER_KEY}',
        owner: 'pat',
        channel: 'money',
        approvers: ['oncall'],
        allowed_tools: ['pay', 'files.*'],
        webhook: { url: `${real.url}/webhook`, secret: '${HOOK_SECRET}' },
      },
    },
    credentials: {
      bank: {
        owner: 'pat',
        oauth: { token_url: `${real.url}/token`, client_id: 'a', client_secret: '${BANK}' },
      },
    },
    mcp_servers: { files: { command: 'touch', args: ['started'] }, web: { url: `${real.url}/mcp` } },
    tools: {
      pay: {
        schema: 'pay.json',
        show: 'all',
        credential: 'bank',
        http: { url: `${real.url}/pay` },
        verify: { url: `${real.url}/check`, expect: 'status == 200' },
      },
      'files.delete': { action: 'destructive' },
    },
    rules: [{ tools: ['pay'], when: 'args.amount < ${SMALL}', decision: 'allow' }],
  };
  const files = {
    'policy.yaml': stringify(config),
    'pay.json': JSON.stringify({ type: 'object', properties: { amount: { type: 'number' } } }),
    '.env': `PAYER_KEY=the-real-key-0123456789\nDATABASE_URL=${real.url.replace('http', 'postgres')}/db\n`,
  };
  const [cwd, TMPDIR] = [folderWith(files), folderWith({})];
  const env = {
    ...process.env,
    ...{ TMPDIR, SMALL: '10.0', PAYER_KEY: 'the-real-key-0123456789' },
    ...{ SLACK_BOT_TOKEN: 'xoxb-real', SLACK_APP_TOKEN: 'xapp-real', SLACK_API_URL: `${real.url}/slack/` },
  };
  const args = [...SIGNOFF, 'demo', '--config', 'policy.yaml', '--port', '0'];
  const demo = spawn(process.execPath, args, { cwd, env });
  onTestFinished(() => demo.kill('SIGKILL'));
  let output = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (chunk) => (output += chunk));
  await until(() => expect(output).toContain('Ctrl-C'), 120_000);
  for (const said of [/stand-in.*: pay/, /not started.*: files, web/, /No webhooks.*: payer/])
    expect(output).toMatch(said);
  expect(output).not.toContain('the-real-key');

  const [, url] = /Open (\S+)/.exec(output);
  const { people } = await (await request(`${url}/setup`)).body.json();
  expect(people.map(({ name, role }) => `${name} ${role}`)).toEqual([
    'pat owner',
    'oncall-1 approver',
    'colleague colleague',
    'guest guest',
  ]);
  await approve(url, 'oncall-1', '#money', /asks to run pay/);
  await until(async () =>
    expect(JSON.stringify(await screenOf(url, 'pat', '#money'))).toContain('Completed'),
  );

  const curl = promisify(exec)(/curl .*/.exec(output)[0]);
  await approve(url, 'oncall-1', '#money', /asks to run pay/);
  expect(JSON.parse((await curl).stdout).decision.decision).toBe('allow');

  demo.kill('SIGINT');
  expect(await once(demo, 'exit')).toEqual([0, null]);
  expect(reached).toEqual([]);
  expect(fs.readdirSync(cwd).sort()).toEqual(Object.keys(files).sort());
  expect(fs.readdirSync(TMPDIR).filter((name) => name.startsWith('signoff'))).toEqual([]);
}, 180_000);

test('a slip in the user’s config is named by its own line', async () => {
  const lines = ['# A comment', '', 'people:', '  pat: { slack: U01PAT }', 'agents:', '  payer:'];
  const agent = ['key: ${KEY}', 'owner: pam', 'approvers: [pat]', 'allowed_tools: []'];
  const text = [...lines, ...agent.map((line) => `    ${line}`)].join('\n');
  const config = path.join(folderWith({ 'mine.yaml': text }), 'mine.yaml');
  await expect(startPlayground({ config, port: 0 })).rejects.toThrow(`${config}:8:5 agents.payer.owner`);
  await expect(startPlayground({ config: `${config}x`, port: 0 })).rejects.toThrow(
    'mine.yamlx does not exist',
  );
});

test('only the playground’s own page may read or act', async () => {
  const { url, stop } = await startPlayground({ port: 0 });
  onTestFinished(stop);
  const statusOf = async (answer) => (await answer).statusCode;
  const play = { kind: 'play', scene: 'refund' };
  expect(await statusOf(act(url, play))).toBe(200);
  expect(await statusOf(act(url, { kind: 'play', scene: 'none' }))).toBe(400);
  for (const headers of [{}, { origin: 'null' }, { origin: 'http://127.0.0.1:1' }])
    expect(await statusOf(act(url, play, headers))).toBe(403);
  for (const headers of [{ host: `other.example:${new URL(url).port}` }, { 'sec-fetch-site': 'cross-site' }])
    expect(await statusOf(request(`${url}/setup`, { headers }))).toBe(403);
  expect(await statusOf(request(`${url}/report`, { headers: { 'sec-fetch-site': 'cross-site' } }))).toBe(403);
  await until(async () =>
    expect(await (await request(`${url}/report`)).body.text()).toContain('Cards by rule'),
  );
  expect(await statusOf(request(`${url}/..%2findex.ts`))).toBe(404);
  expect((await request(url)).headers['content-security-policy']).toContain("frame-ancestors 'none'");
});

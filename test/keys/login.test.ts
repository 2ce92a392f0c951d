import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { masked } from '../../src/audience/mask.ts';
import { connectionOf } from '../../src/client/stored-keys.ts';
import { signoff as inProcess } from '../audit/support.ts';
import { listen, scratchFolder } from '../mcp/support.ts';
import { SIGNOFF } from '../support/replica.ts';
import { idsOf, slackUser } from '../support/sample.ts';
import { PLATFORMS, until } from '../support/world.ts';
import { collect, connect, note, read, startEngineers, startLogin } from './support.ts';

const NO_SUCH_CODE = 'wrong, has expired or has been used';

describe.each(PLATFORMS)('on %s', (on) => {
  test('a code works once, for minutes, and only for a member among the users', async () => {
    const world = await startEngineers(on);
    const type = async (name, words, place = `@${name}`) => world.chat.as(name).type(place, words);
    const cy = world.chat.as('cy');

    const login = await startLogin(world, { computer: 'cys-laptop <!here>' });
    const unknown = await startLogin(world, { agent: 'nobody' });
    expect(Object.keys(unknown)).toEqual(Object.keys(login));
    expect(login).toMatchObject({ http: 201, command: `/signoff login ${login.code}` });
    expect((await type('cy', `login ${unknown.code}`)).text).toContain('no agent that takes personal keys');
    expect((await type('gus', `login ${login.code}`)).text).toContain('Only a full member');
    expect((await type('oli', `login ${login.code}`)).text).toContain('not among the users of coder');

    // Whoever reads a code after its person has typed it cannot use it.
    let asked = await type('cy', `login ${login.code.toLowerCase()}`, 'billing');
    if (asked.buttons.includes('See who asks')) {
      expect(asked.text).not.toContain('laptop');
      expect((await world.chat.as('ben').press(asked, 'See who asks')).text).toContain(NO_SUCH_CODE);
      asked = await cy.press(asked, 'See who asks');
    }
    expect(asked.text).toMatch(/cys-laptop <!here>.*If someone else sent you the code/s);
    expect((await type('ben', `login ${login.code}`)).text).toContain(NO_SUCH_CODE);
    expect(await collect(world, login)).toMatchObject({ http: 409, code: 'pending' });

    expect((await cy.press(asked, 'Connect')).text).toContain('Connected');
    expect((await type('cy', `login ${login.code}`)).text).toContain(NO_SUCH_CODE);
    const answers = await Promise.all([collect(world, login), collect(world, login)]);
    expect(answers.map(({ http }) => http).sort()).toEqual([200, 409]);
    const { key, person } = answers.find(({ http }) => http === 200);
    expect(person).toBe('cy');
    expect(await world.withKey(key).submit(read())).toMatchObject({
      call: { dot_id: 'coder' },
      snapshot: { principal: 'coder', requester: 'cy' },
    });
    expect((await world.withKey(key).submit(note(key))).code).toBe('contains_secret');
    // Also on a replica that has never seen it.
    expect(masked(`echo ${key}`)).not.toContain(key.split('.')[1]);
    expect(await world.withKey(key.replace('.', '.x')).submit(read())).toMatchObject({
      http: 401,
      detail: expect.stringContaining('signoff login'),
    });
    const kept = await Promise.all(
      ['personal_keys', 'events'].map((table) => world.sql(`select * from ${table}`)),
    );
    const everywhere = JSON.stringify([kept, world.logs, world.chat.sim.requests ?? world.chat.sim.log]);
    expect(everywhere).not.toContain(key.split('.')[1]);

    const [cancelled, late] = [await startLogin(world), await startLogin(world)];
    await cy.press(await type('cy', `login ${cancelled.code}`), 'Cancel');
    expect((await collect(world, cancelled)).code).toBe('denied');
    const slow = await type('cy', `login ${late.code}`);
    await world.advance(10 * 60_000);
    expect((await cy.press(slow, 'Connect')).text).toContain(NO_SUCH_CODE);
    expect((await type('cy', `login ${late.code}`)).text).toContain(NO_SUCH_CODE);
    expect((await collect(world, late)).code).toBe('expired');

    const right = await startLogin(world);
    for (let tries = 0; tries < 5; tries++) await type('ben', `login BBBBB-BBBB${tries}`);
    expect((await type('ben', `login ${right.code}`)).text).toContain('too many codes');
    const flood = await Promise.all(Array.from({ length: 61 }, () => startLogin(world)));
    expect(flood.map(({ code }) => code)).toContain('rate_limited');
  });

  test('a key ends when it is revoked, or its person leaves', async () => {
    const world = await startEngineers(on);
    const { chat } = world;
    const via = world.database.kind === 'postgres' ? await world.addReplica() : world;
    const laptop = await connect(world, 'cy', { computer: 'cys-laptop' });
    const desk = await connect(world, 'cy', { computer: 'cys-desk' });
    const ben = await connect(world, 'ben', { computer: 'bens-laptop' });
    const allowed = await world.withKey(laptop.key, via).submit(read());

    const own = await chat.as('cy').type('@cy', 'keys');
    expect(own.text).toMatch(/cys-laptop.*cys-desk/s);
    expect(own.text).not.toContain('bens-laptop');
    await chat.as('cy').press(own, 'Revoke');
    expect(await world.withKey(laptop.key, via).claim(allowed)).toMatchObject({ http: 401 });
    expect((await desk.read(allowed)).state).toBe('cancelled');

    const listed = await chat.as('oli').type('@oli', 'keys coder ben');
    expect(listed.text).not.toContain('cys-desk');
    await chat.as('oli').press(listed, 'Revoke');
    expect((await ben.submit(read())).detail).toContain('signoff login coder');

    const waiting = await desk.submit(note('before leaving'));
    const doubt = await desk.submit({ args: { invoice: 'INV-LEFT', amount: 5 }, claim_id: 'attempt-1' });
    await desk.report(doubt, 'unknown');
    const status = () => chat.as('ana').type('@ana', 'agent-status coder');
    expect((await status()).buttons).not.toContain('Record outcome');
    await world.setMember('cy', false);
    expect((await desk.submit(read())).http).toBe(401);
    await world.advance(1);
    // Nobody else could settle what she has left in doubt.
    expect((await chat.as('ana').press(await status(), 'Record outcome')).text).toContain('INV-LEFT');
    await world.setMember('cy', true);
    expect((await desk.submit(read())).http).toBe(401);
    expect((await (await world.connect('cy')).read(waiting)).state).toBe('cancelled');
  });
});

test('an outage of Slack suspends a key, and a deactivation ends it', async () => {
  const world = await startEngineers('slack');
  const { sim } = world.slack;
  const cy = await world.connect('cy');
  const mend = sim.fail({
    method: 'usergroups.list',
    kind: 'error',
    error: 'internal_error',
    times: Infinity,
  });
  await world.advance(2 * 60_000);
  expect(await cy.submit(read())).toMatchObject({ http: 503 });
  mend();
  await world.advance(16_000);
  await until(async () => expect((await cy.submit(read())).state).toBe('allowed'));

  await world.reload({ agents: { coder: { users: ['cy'] } } });
  await sim.changeUser(slackUser('cy'), 'deactivated');
  await until(async () => {
    await world.advance(1);
    expect((await cy.submit(read())).http).toBe(401);
  });
});

test('a new name in the config ends a person’s key, and keeps their stops and their count', async () => {
  const budget = { calls: 1, per: '1d', by: 'requester' };
  const world = await startEngineers('slack', 2, { tools: { 'invoices.list': { budget } } });
  const [spender, stopped] = [await world.connect('dev0'), await world.connect('dev1')];
  expect((await spender.submit(read())).state).toBe('allowed');
  const say = async (name, words) => (await world.chat.as(name).type(`@${name}`, words)).text;
  await say('oli', `credential-revoke coder ${slackUser('dev1')}`);

  await world.reload({ people: { dora: idsOf('dev0'), dan: idsOf('dev1') } });
  expect((await stopped.submit(read())).http).toBe(401);
  expect((await (await world.connect('dev0')).submit(read())).decision.reason).toContain('budget');
  const again = await world.connect('dev1');
  expect((await again.submit(read())).detail).toBe('oli revoked the key of coder@dan.');
  expect(await say('ana', 'agent-status')).not.toContain(slackUser('dev1'));
  await say('ana', 'restore coder dan');
  expect((await again.submit(read())).state).toBe('allowed');
});

test('signoff login stores a key that only its owner reads, and that goes to no other server', async () => {
  const world = await startEngineers('slack');
  const env = { XDG_CONFIG_HOME: world.folder };
  function signoff(...args) {
    const child = spawn(process.execPath, [...SIGNOFF, ...args], { env });
    const run = { printed: '', stdin: child.stdin, exited: once(child, 'close') };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (run.printed += chunk));
    return run;
  }
  const run = signoff('login', 'Coder', '--url', world.url);
  const words = await until(() => /\/signoff (login \S+)\n/.exec(run.printed)[1], 60_000);
  const asked = await world.chat.as('cy').type('@cy', words);
  expect(asked.text).toContain(os.hostname());
  await world.chat.as('cy').press(asked, 'Connect');
  expect((await run.exited)[0], run.printed).toBe(0);

  const { url, key } = connectionOf({}, env);
  expect(url).toBe(world.url);
  expect(run.printed).not.toContain(key);
  expect(fs.statSync(path.join(world.folder, 'signoff', 'keys.json')).mode & 0o777).toBe(0o600);
  expect((await world.withKey(key).submit(read())).state).toBe('allowed');
  expect(connectionOf({}, { ...env, SIGNOFF_URL: 'http://127.0.0.1:1' }).key).toBeUndefined();
  expect(connectionOf({}, { ...env, SIGNOFF_AGENT: 'biller' }).key).toBeUndefined();
  expect(connectionOf({}, { ...env, SIGNOFF_AGENT: 'Coder' }).key).toBe(key);
  expect(connectionOf({}, { ...env, SIGNOFF_KEY: 'another' }).key).toBe('another');

  const hook = signoff('hook', 'claude-code');
  const event = {
    hook_event_name: 'PreToolUse',
    session_id: 'first',
    cwd: world.folder,
    tool_name: 'Bash',
    tool_input: { command: 'ls' },
  };
  hook.stdin.end(JSON.stringify(event));
  await hook.exited;
  expect(hook.printed).toContain('allowed_tools of coder@cy');

  expect((await signoff('logout', 'coder').exited)[0]).toBe(0);
  expect(connectionOf({}, env).key).toBeUndefined();
  expect((await world.withKey(key).submit(read())).http).toBe(401);
});

test('signoff login waits through an outage, and not through a refusal', async () => {
  const json = (status, body) => (response) => response.writeHead(status).end(JSON.stringify(body));
  const started = json(201, { code: 'CODE', command: '/signoff login CODE', secret: 'secret' });
  const answers = [
    started,
    (response) => response.destroy(),
    (response) => response.writeHead(502).end('<h1>Bad Gateway</h1>'),
    json(409, { code: 'pending', detail: 'Not confirmed yet.' }),
    json(200, { key: 'the-key', agent: 'coder', person: 'cy' }),
    started,
    json(409, { code: 'expired', detail: 'The code has expired.' }),
  ];
  const { url } = await listen((_, response) => answers.shift()(response));
  const env = { XDG_CONFIG_HOME: scratchFolder() };
  const login = () => inProcess(env, 'login', 'coder', '--url', url);

  expect(await login()).toMatchObject({ code: 0, text: expect.stringContaining('Connected to coder as cy') });
  expect(await login()).toMatchObject({ code: 1, text: expect.stringContaining('The code has expired.') });
  expect([connectionOf({}, env).key, answers]).toEqual(['the-key', []]);
});

import { describe, expect, test } from 'vitest';
import { tell } from '../client/support.ts';
import { keyOf } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const HOUR = 3_600_000;
const ALLOW = 'Allow for this session';
const tool = { timeout: '1d', schema: { type: 'object' } };

async function setUp({ on = 'slack', coder = {}, rules = [], tools = {} } = {}) {
  const settings = {
    key: keyOf('coder'),
    owner: 'ana',
    approvers: ['leads'],
    allowed_tools: ['*'],
    ...coder,
  };
  const world = await startWorld({
    on,
    config: {
      agents: { coder: settings },
      tools: {
        'file.edit': tool,
        'file.read': { ...tool, action: 'read' },
        'shell.run': tool,
        'mcp.*': tool,
        ...tools,
      },
      rules: [...rules, { tools: ['file.read'], when: '!args.file_path.startsWith("/")', decision: 'allow' }],
    },
  });
  /** Calls as the hook makes them, each claimed if it is allowed. */
  function session(id, folder = `/work/${id}`, via = undefined) {
    const agent = world.agent('coder', via);
    const call = (tool, args, fields) =>
      agent.submit({
        tool,
        args: { cwd: folder, ...args },
        claim_id: 'attempt-1',
        session: { id, host: 'Claude Code', folder, computer: 'laptop' },
        ...fields,
      });
    return {
      call,
      read: (file_path = 'README') => call('file.read', { file_path }),
      edit: (file_path, fields) => call('file.edit', { file_path }, fields),
      run: (command) => call('shell.run', { command }),
      end: () => agent.delete(`/v1/sessions/${id}`),
    };
  }
  const ana = world.chat?.as('ana');
  const cardOf = (shows, place = '@ana') =>
    world.chat.card(place, new RegExp(`(?=.*${shows})(?=.*may answer)`, 's'));
  async function allow(one, file = 'first.ts') {
    const call = await one.edit(file);
    await ana.press(await cardOf(file), ALLOW);
    return call;
  }
  const refOf = async (call) => (await world.sql(`select task from calls where ref = '${call.ref}'`))[0].task;
  return { world, agent: world.agent('coder'), session, ana, cardOf, allow, refOf };
}

const stateOf = async (call) => (await call).state;

describe.each(PLATFORMS)('on %s', (on) => {
  test('a session is a quiet task, which is listed, and paused or cancelled alone', async () => {
    const { world, session, ana, cardOf, refOf } = await setUp({ on });
    const [shop, blog] = [session('shop'), session('blog')];
    const first = await Promise.all([shop.read(), shop.read(), shop.read(), blog.read()]);
    expect(first.map(({ state }) => state)).toEqual(Array(4).fill('running'));
    expect(await world.sql('select state from tasks')).toEqual([{ state: 'running' }, { state: 'running' }]);
    await world.settled();
    expect(world.chat.cards('@ana')).toEqual([]);

    const ref = await refOf(first[0]);
    const { text } = await ana.type('@ana', 'status');
    expect(text).toMatch(new RegExp(`${ref} of coder, began .*\n+Claude Code in /work/shop on laptop`));
    const waiting = await shop.edit('cart.ts');
    expect((await cardOf('cart.ts')).text).toContain(
      `In session ${ref}: Claude Code in /work/shop on laptop`,
    );

    await ana.type('@ana', `pause ${ref}`);
    expect((await shop.read()).code).toBe('paused');
    expect(await stateOf(blog.read())).toBe('running');
    await ana.type('@ana', `resume ${ref}`);
    expect(await stateOf(shop.read())).toBe('running');

    await ana.type('@ana', `cancel ${ref}`);
    await shop.end();
    expect(await shop.read()).toMatchObject({
      code: 'cancelled',
      detail: expect.stringContaining('ana cancelled this session'),
    });
    expect(await stateOf(world.agent('coder').read(waiting))).toBe('cancelled');
    expect(await stateOf(blog.read())).toBe('running');
  });

  test('one press allows what the card spells out, in that session, until it is revoked', async () => {
    const { world, agent, session, ana, cardOf } = await setUp({ on });
    const shop = session('shop');
    const [call] = [await shop.edit('cart.ts'), await shop.edit('till.ts')];
    const card = await cardOf('cart.ts');
    expect(card.buttons).toEqual(['Approve', ALLOW, 'Deny', 'More']);
    expect(card.text).toContain('free to edit the files in its folder and run programs on them.');
    expect(card.text).toContain('A program run in the folder can do anything');
    expect((await ana.press(card, ALLOW)).text).toContain('Approved, and allowed for this session.');
    expect(await stateOf(agent.claim(call))).toBe('running');
    await ana.press(await ana.press(await cardOf('till.ts'), 'More'), ALLOW);

    const covered = await shop.edit('src/tax.ts', { claim_id: undefined });
    expect(covered).toMatchObject({
      state: 'allowed',
      decision: { reason: 'ana allowed it for this session' },
      snapshot: { approval_mode: 'grant' },
    });
    expect(await stateOf(session('other', '/work/shop').edit('src/tax.ts'))).toBe('pending');
    expect(await stateOf(shop.edit('/srv/site/index.html'))).toBe('pending');
    expect((await cardOf('index.html')).text).toContain('read and write the files in "/srv/site"');
    expect(await stateOf(shop.edit('.env'))).toBe('pending');
    expect((await cardOf('\\.env')).buttons).not.toContain(ALLOW);

    const inbox = await ana.type('@ana', 'approvals');
    expect(inbox.text).toMatch(
      /coder may edit the files in its folder.*in \/work\/shop.*From ana, until the session ends/s,
    );
    await ana.press(inbox, 'Revoke');
    expect((await agent.claim(covered)).code).toBe('cancelled');
    expect(await stateOf(shop.edit('src/vat.ts'))).toBe('pending');
    expect(JSON.stringify(await world.sql('select data from events'))).not.toMatch(/\/work|laptop/);
  });

  test('a reply makes a session private, and its owner can still allow it work, unseen by others', async () => {
    const { world, session, ana, allow, refOf } = await setUp({ on });
    const shop = session('shop');
    await tell(world, await refOf(await shop.read()), 'I am off sick');
    await allow(shop);
    expect(await shop.edit('cart.ts')).toMatchObject({
      state: 'running',
      snapshot: { data_label: 'private' },
    });
    expect((await world.chat.as('ben').type('@ben', 'approvals')).text).not.toMatch(/grant|coder/i);
    await ana.press(await ana.type('@ana', 'approvals'), 'Revoke');
    expect(await stateOf(shop.edit('till.ts'))).toBe('pending');
  });

  test('a channel that may not see the call gets no button and no folder, and only an approver can press it', async () => {
    const tools = { 'file.read': { ...tool, action: 'read', show: 'all' } };
    const { world, session, ana, cardOf } = await setUp({ on, coder: { channel: 'billing' }, tools });
    const shop = session('shop');
    await shop.edit('/srv/site/index.html');
    const card = await cardOf('file.edit', 'billing');
    expect(card.buttons).toEqual(['Review', 'Deny']);
    expect(card.text).not.toMatch(/\/srv|\/work/);
    expect((await ana.press(card, 'Review')).buttons).toContain(ALLOW);

    await shop.read('/srv/logs/today');
    const refusal = await world.chat.as('cy').press(await cardOf('file.read', 'billing'), ALLOW);
    expect(refusal.text).toContain('You are not an approver');
    expect(await world.sql('select ref from grants')).toEqual([]);
  });
});

test('a grant stands in for no quorum, no other approver and no rule that singles a call out', async () => {
  const rule = (file, fields) => ({
    tools: ['file.edit'],
    when: `args.file_path == "${file}"`,
    decision: 'ask',
    ...fields,
  });
  const rules = [rule('two.ts', { quorum: 2 }), rule('special.ts'), rule('never.ts', { decision: 'deny' })];
  const { world, session, cardOf, allow } = await setUp({ rules });
  const shop = session('shop');
  await shop.edit('two.ts');
  expect((await cardOf('two.ts')).buttons).not.toContain(ALLOW);
  await allow(shop);
  const states = await Promise.all(
    ['two.ts', 'special.ts', 'never.ts', 'plain.ts'].map((file) => stateOf(shop.edit(file))),
  );
  expect(states).toEqual(['pending', 'pending', 'denied', 'running']);
  await world.reload({ agents: { coder: { approvers: ['ben', 'cy'] } } });
  expect(await stateOf(shop.edit('plain.ts'))).toBe('pending');
});

test('a command passes only if grants cover all of it, and its card offers just what is lacking', async () => {
  const { session, ana, cardOf, allow } = await setUp();
  const shop = session('shop');
  await allow(shop);
  const twice = await Promise.all([shop.run('npm test'), shop.run('npm test')]);
  expect(twice.map(({ state }) => state)).toEqual(['running', 'running']);

  await shop.run('npm install left-pad && npm test');
  const card = await cardOf('left-pad');
  expect(card.text).toContain('is then free to install packages.');
  await ana.press(card, ALLOW);
  expect(await stateOf(shop.run('npm install && npm test'))).toBe('running');

  for (const command of [
    'npm test && git push',
    'sudo npm test',
    'cat .env',
    'git reset --hard',
    'npm test; (',
  ]) {
    const { state } = await shop.run(command);
    expect([command, state]).toEqual([command, 'pending']);
    const card = await cardOf(`· ${command.slice(0, 10)}`);
    expect(card.buttons).toEqual(['Approve', 'Deny', 'More']);
    await ana.click(card, 'Deny');
  }
});

test('a grant for more calls like one stays on its side of each session', async () => {
  const { agent, session, ana, cardOf } = await setUp();
  async function grant(shows) {
    const form = await ana.press(await ana.press(await cardOf(shows), 'More'), 'Allow more like it');
    const preview = await ana.press(form, 'Preview');
    await ana.press(preview, 'Approve and allow');
    return preview.text;
  }
  const [one, other] = [session('one', '/work/shop'), session('other', '/work/shop')];
  const outside = (command) => agent.submit({ tool: 'shell.run', args: { cwd: '/work/shop', command } });
  await one.run('git push --force');
  expect(await grant('force')).toContain('in this session only');
  expect(await stateOf(other.run('git push --force'))).toBe('pending');
  expect(await stateOf(outside('git push --force'))).toBe('pending');
  expect(await stateOf(one.run('git push --force'))).toBe('running');
  await outside('npm publish');
  await grant('publish');
  expect(await stateOf(one.run('npm publish'))).toBe('pending');
});

test('a session keeps its first folder, and its end takes its grants and its waiting calls', async () => {
  const { world, agent, session, allow, refOf } = await setUp();
  const shop = session('shop');
  const first = await allow(shop);
  const moved = session('shop', '/srv');
  const waiting = await moved.edit('index.html');
  expect(waiting.state).toBe('pending');
  expect((await agent.submit({ tool: 'file.edit', args: {}, task_id: first.call.task_id })).code).toBe(
    'stale_lease',
  );

  expect(await shop.end()).toMatchObject({ state: 'succeeded', origin: 'session' });
  expect((await shop.end()).http).toBe(200);
  expect((await session('never').end()).http).toBe(404);
  expect(await stateOf(agent.read(waiting))).toBe('cancelled');
  expect(await world.sql('select ref from grants')).toEqual([]);

  const resumed = await moved.edit('index.html');
  expect(resumed.state).toBe('pending');
  expect(await refOf(resumed)).not.toBe(await refOf(first));
  expect((await agent.get(`/v1/tasks/${resumed.call.task_id}`)).outcome).toContain('/work/shop');
  expect(await stateOf(shop.edit('first.ts', { call_id: first.call.call_id }))).toBe('cancelled');
  expect((await session('bad', 'shop').read()).http).toBe(400);
});

test('a session that has become private is still private when it is resumed', async () => {
  const { session, ana, refOf } = await setUp({ coder: { channel: 'billing', context: 'per_task' } });
  const shop = session('shop');
  await ana.press(
    await ana.type('@ana', `tell ${await refOf(await shop.read())} I am off sick`),
    'Send privately',
  );
  await shop.end();
  expect((await shop.read()).snapshot.data_label).toBe('private');
});

test('a session ends after two hours with no call, unless it is paused', async () => {
  const { world, agent, session, ana, allow, refOf } = await setUp();
  const [shop, paused] = [session('shop'), session('paused')];
  const first = await allow(shop);
  await agent.claim(first);
  await ana.type('@ana', `pause ${await refOf(await paused.read())}`);
  const task = () => agent.get(`/v1/tasks/${first.call.task_id}`);
  for (let times = 0; times < 2; times++) {
    await world.advance(1.5 * HOUR);
    expect(await stateOf(shop.edit('cart.ts'))).toBe('running');
  }
  await world.advance(2.1 * HOUR);
  await until(async () => expect((await task()).state_reason).toBe('The session made no call for 2 hours'));
  expect(await stateOf(shop.edit('cart.ts'))).toBe('pending');
  await paused.end();
  expect((await paused.read()).code).toBe('paused');
});

test('work in the folder may run twice at once, and alarms nobody if no result comes', async () => {
  const rules = [{ tools: ['file.edit'], when: 'args.file_path == "live.ts"', decision: 'ask' }];
  const { world, agent, session, ana, cardOf, allow } = await setUp({ rules });
  const shop = session('shop');
  const first = await allow(shop);
  await agent.claim(first);
  const twice = await Promise.all([shop.edit('first.ts'), shop.edit('first.ts')]);
  expect(twice.map(({ state }) => state)).toEqual(['running', 'running']);
  for (const call of [first, twice[0]]) expect(await stateOf(agent.report(call, 'unknown'))).toBe('unknown');
  expect(await stateOf(shop.edit('first.ts'))).toBe('running');
  expect(await stateOf(agent.report(twice[0]))).toBe('completed');
  await world.settled();
  expect(world.chat.cards('@ana').map(({ text }) => text.split(':')[0])).toEqual(['No result reported']);

  for (const [shows, make] of [
    ['git push', shop.run],
    ['live.ts', shop.edit],
  ]) {
    const call = await make(shows);
    await ana.click(await cardOf(shows), 'Approve');
    await agent.claim(call, { wait: 20 });
    await agent.report(call, 'unknown');
    await world.chat.card('@ana', new RegExp(`${shows}.*record what you find`, 's'));
    expect((await make(shows)).decision.reason).toContain('may already have happened');
  }
});

test('the ledger names the tool under a pattern, and a call on its way to the gateway does not ask', async () => {
  const http = { method: 'POST', url: 'http://127.0.0.1:1/notes' };
  const rules = [{ tools: ['mcp.*'], when: 'has(args.secret)', decision: 'deny' }];
  const { world, session } = await setUp({
    on: [],
    rules,
    tools: { 'notes.send': { schema: { type: 'object' }, http } },
  });
  const shop = session('shop');
  const names = ['mcp.signoff.notes_send', 'mcp.other.notes_send', 'mcp.signoff.unlisted', 'mcp.any text'];
  const states = [];
  for (const name of names) states.push(await stateOf(shop.call(name, {}, { to_gateway: true })));
  expect(states).toEqual(['running', 'pending', 'pending', 'pending']);
  const events = await world.sql("select data from events where data->>'mode' is not null order by seq");
  expect(events.map(({ data }) => data.tool)).toEqual([...names.slice(0, 3), 'mcp.*']);
  expect(await stateOf(shop.call(names[0], { secret: true }, { to_gateway: true }))).toBe('denied');
  // Any server can be called signoff, and every gateway has this tool.
  expect(await stateOf(shop.call('mcp.signoff.signoff_ask', {}))).toBe('pending');
});

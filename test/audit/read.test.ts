import { describe, expect, test } from 'vitest';
import { ADMIN_KEY, AUDIT_KEY, keyOf } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { auditorOf, DAY, finishedCall, signoff, signoffProcess, textAt } from './support.ts';

describe.each(PLATFORMS)('on %s', (on) => {
  test('show gives the documents, the policy as it stood, who saw the call and who answered', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const call = await biller.submit({
      call_id: 'big/1',
      args: { invoice: 'INV-1', amount: 5000, memo: '\u001b[2J\u202e\nWho answered' },
    });
    await chat.as('ben').press(await chat.as('ben').press(await chat.card('billing'), 'Review'), 'Approve');
    await world.settled();
    await world.reload({ rules: [] });

    const { code, text } = await signoff(auditorOf(world), 'audit', 'show', 'big/1');
    expect(code).toBe(0);
    for (const shown of [
      `Call ${call.ref} of biller to refunds.create`,
      'the stored call matches the ledger',
      '"minimum": 0',
      '"amount": 5000',
      '"decision": "allow"',
      'Policy: version 1',
      'args.amount > 1000.0',
      `channel billing got the card in ${on}`,
      'ben opened it privately',
      `ben: approve, in ${on}`,
      String.raw`\u001b[2J\u{202E}\nWho answered`,
    ])
      expect(text).toContain(shown);
    const asJson = JSON.parse((await signoff(auditorOf(world), 'audit', 'show', call.ref, '--json')).text);
    expect(asJson).toMatchObject({ call: call.call, policy: { config: { rules: { length: 3 } } } });
  });
});

test('a call_id that two agents used is not guessed at', async () => {
  const world = await startWorld();
  for (const agent of ['biller', 'helper'])
    await world.agent(agent).submit({ call_id: 'one', tool: 'invoices.list', args: {} });
  const show = (...args) => signoff(auditorOf(world), 'audit', 'show', ...args);
  expect(await show('one')).toMatchObject({ code: 1, text: expect.stringContaining('Several agents') });
  expect((await show('one', '--agent', 'helper')).text).toContain('of helper');
  expect((await show('two')).text).toContain('No call has');
});

test('neither key reads a private call, task or memory, and no other key reads anything', async () => {
  const world = await startWorld();
  const { biller } = world;
  const task = await biller.startTask({
    task_id: 'HUSH-task',
    outcome: 'HUSH',
    channel: null,
    environment: 'HUSH-laptop',
  });
  expect(
    (await biller.post('/v1/memories', { text: 'HUSH memory', owner: 'ana', ...task.within })).http,
  ).toBe(201);
  const written = { ...task.within, summary: 'HUSH', plan: 'HUSH' };
  const calls = [
    await finishedCall(
      world,
      { ...written, call_id: 'HUSH-1', args: { invoice: 'HUSH', amount: 5 } },
      { evidence: 'HUSH' },
    ),
    await biller.submit({ ...written, args: { HUSH: 1 } }),
    await biller.submit({ ...written, tool: 'HUSH.tool' }),
  ];
  const paths = [
    '/metrics',
    '/audit/chain',
    '/audit/events',
    '/audit/events?format=csv',
    ...calls.map(({ ref }) => `/audit/calls/${ref}`),
  ];
  for (const path of paths) {
    for (const key of [AUDIT_KEY, ADMIN_KEY]) {
      const text = await textAt(world, path, key);
      expect(text).toContain('biller');
      expect(text).not.toContain('HUSH');
    }
    expect((await world.withKey(keyOf('biller')).get(path)).http).toBe(401);
  }
  expect((await world.admin.get('/audit/calls/HUSH-1')).http).toBe(404);
  for (const target of ['', 'biller', task.ref])
    expect(
      JSON.stringify(await world.admin.post('/admin/commands', { command: 'agent-status', target })),
    ).not.toContain('HUSH');
  expect(
    (await world.withKey(AUDIT_KEY).post('/admin/commands', { command: 'pause', target: 'all' })).http,
  ).toBe(401);
});

test('export streams by time, agent or task, and its CSV is safe in a spreadsheet', async () => {
  const world = await startWorld();
  const task = await world.biller.startTask();
  await finishedCall(world, task.within);
  await world.biller.post(`${task.path}/finish`, { lease: task.lease });
  await world.settled();
  await world.advance(2 * DAY);
  await world.agent('helper').submit({ tool: 'invoices.list', args: {} });
  await world.sql(`select setval('events_seq_seq', 1e12::bigint)`);
  await world.sql(
    `insert into events (at, type, actor) select signoff_now(), 'sample', '=1+' || n from generate_series(1, 2500) n`,
  );

  const tomorrow = new Date(Date.now() + DAY).toISOString();
  const events = async (query) =>
    (await textAt(world, `/audit/events?${query}`))
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  expect(await events('agent=helper')).toMatchObject([{ type: 'call.allowed', agent: 'helper' }]);
  expect((await events(`task=${task.ref}`)).map(({ type }) => type)).toEqual(await world.history(task.ref));
  const [before, after] = [await events(`until=${tomorrow}`), await events(`from=${tomorrow}`)];
  expect(after).toHaveLength(2501);
  expect([...before, ...after]).toEqual(await events(''));

  const csv = await signoffProcess(
    auditorOf(world),
    world.folder,
    'audit',
    'export',
    '--format',
    'CSV',
    '--from',
    tomorrow.slice(0, 10),
  );
  const lines = csv.stdout.trimEnd().split('\r\n');
  expect(lines[0]).toBe('\uFEFFseq,at,type,actor,agent,task,call,data');
  expect(lines[1]).toContain('"{""tool"":""invoices.list""');
  expect(lines.at(-1)).toContain(",'=1+2500,");
  expect(lines).toHaveLength(2502);

  for (const [args, cause] of [
    [['--agent', 'biler'], 'did you mean "biller"'],
    [['--task', 't-none'], 'no such task'],
    [['--from', '2027-02-30'], '--from takes a day'],
    [['--from', '2027-03-02', '--until', '2027-03-01 09:00+01:00'], 'before until'],
  ])
    expect(await signoff(auditorOf(world), 'audit', 'export', ...args)).toMatchObject({
      code: 1,
      text: expect.stringContaining(cause),
    });
});

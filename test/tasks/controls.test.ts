import { execFile } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { SIGNOFF } from '../support/replica.ts';
import { ADMIN_KEY, REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const LEASE = 61_000;
const SMALL = { args: { ...REFUND, amount: 5 } };
const PAUSED = { http: 409, code: 'paused' };
const stateOf = async (agent, task) => (await agent.get(task.path)).state;

describe.each(PLATFORMS)('on %s', (on) => {
  test('a pause refuses new calls and claims, leaves cards answerable and takes results', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const task = await biller.startTask();
    const running = await biller.submit({ ...task.within, ...SMALL, claim_id: 'attempt-1' });
    const call = await biller.submit(task.within);
    const card = await chat.card('billing');
    const told = biller.post(`${task.path}/heartbeat?wait=20`, { lease: task.lease });

    const receipt = await chat.as('ben').type('billing', 'pause biller');
    expect(receipt.text).toMatch(
      /Paused biller.*Stopped:.*runs are skipped.*Still in flight: 1 call.*Left alone: credentials/s,
    );
    expect(await told).toMatchObject({ signal: 'pause', state: 'paused' });
    expect(await biller.submit({ call_id: 'refused' })).toMatchObject(PAUSED);
    expect((await biller.read('refused')).http).toBe(404);
    expect(await biller.post(`${task.path}/finish`, { lease: task.lease })).toMatchObject(PAUSED);
    await chat.as('ana').click(card, 'Approve');
    expect(await biller.claim(call, { wait: 10 })).toMatchObject(PAUSED);
    expect(await biller.claim(running)).toMatchObject(PAUSED);
    expect((await biller.report(running)).state).toBe('completed');
    expect((await world.agent('helper').submit({ tool: 'invoices.list', args: {} })).state).toBe('allowed');

    expect((await chat.as('ben').press(receipt, 'Resume')).text).toContain('Resumed biller');
    expect((await biller.claim(call)).http).toBe(200);
  });

  test('resume lifts only the pause that it names, and only for those who may', async () => {
    const { biller, chat } = await startWorld({ on });
    const task = await biller.startTask({ environment: 'laptop' });
    const [ana, ben, oli] = ['ana', 'ben', 'oli'].map(chat.as);
    await oli.type('support', 'pause all');
    await ana.type('billing', `pause ${task.ref}`);
    await ana.type('billing', 'disconnect laptop');
    expect((await ben.type('billing', `resume ${task.ref}`)).text).toContain(
      'Only its owner, an admin or the person who stopped it',
    );

    expect((await ana.type('billing', `resume ${task.ref}`)).text).toMatch(
      /Still held: oli paused all agents\. ana disconnected/,
    );
    await oli.type('support', 'resume all');
    expect(await biller.submit({ ...task.within, ...SMALL })).toMatchObject(PAUSED);
    expect((await biller.submit(SMALL)).state).toBe('pending');
    expect((await biller.submit({ tool: 'invoices.list', args: {} })).state).toBe('allowed');
    await ana.type('billing', 'reconnect Laptop');
    expect((await biller.submit({ ...task.within, ...SMALL })).state).toBe('allowed');
  });

  test('a cancel closes approvals, so one that comes after it does nothing, and future work goes on', async () => {
    const { biller, chat } = await startWorld({ on });
    const task = await biller.startTask();
    const [inTask, loose] = [await biller.submit(task.within), await biller.submit(SMALL)];
    const card = await chat.card('billing');
    const approve = chat.actionOf(card, 'Approve');
    const waiting = biller.claim(inTask, { wait: 30 });

    expect((await chat.as('ben').type('billing', 'cancel biller')).text).toMatch(
      /1 task.*2 open approvals closed.*Still in flight: nothing/s,
    );
    expect((await chat.as('ana').forge(card, approve)).text).toContain('cancelled');
    for (const answer of [waiting, biller.claim(loose), biller.submit(task.within)])
      expect(await answer).toMatchObject({ http: 409, code: 'cancelled' });
    expect(await biller.post(`${task.path}/heartbeat`, { lease: task.lease })).toMatchObject({
      state: 'cancelled',
      signal: 'cancel',
    });
    expect((await biller.submit(SMALL)).state).toBe('allowed');
  });

  test('a worker that dies during a cancel leaves a write in doubt, and a person records what happened', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const task = await biller.startTask();
    const write = await biller.submit({ ...task.within, ...SMALL, claim_id: 'attempt-1' });
    expect((await chat.as('ben').type('billing', `cancel ${task.ref}`)).text).toContain(
      'Still in flight: 1 call',
    );
    expect(await stateOf(biller, task)).toBe('cancel_requested');
    expect(await biller.claim(write)).toMatchObject({ http: 409, code: 'cancelled' });

    await world.advance(LEASE);
    expect(await stateOf(biller, task)).toBe('reconciliation_required');
    expect((await biller.read(write)).state).toBe('unknown');
    const card = await chat.card('billing', `Blocked: task ${task.ref}`);
    expect((await chat.as('cy').press(card, 'Record outcome')).text).toContain(
      'Only a task’s owner and approvers',
    );
    const form = await chat.as('ben').press(card, 'Record outcome');
    await chat
      .as('ben')
      .press(form, 'Record', { inputs: { finding: 'yes', evidence: 'Refund re_1 is in the dashboard' } });
    expect(await biller.read(write)).toMatchObject({
      state: 'verified',
      result: { check: { by: 'ben', passed: true } },
    });
    await chat.card('billing', `Cancelled: task ${task.ref}`);
  });

  test('someone who knows no names types `pause`, and stops it with one more tap', async () => {
    const { biller, chat } = await startWorld({ on });
    const task = await biller.startTask();
    const choices = await chat.as('oli').type('random', 'pause');
    expect(choices.buttons).toEqual(expect.arrayContaining(['Pause biller', 'Pause helper', 'Pause all']));
    expect((await chat.as('ben').type('billing', 'cancel')).text).toContain('Chase overdue invoices');

    const nearMiss = await chat.as('oli').type('random', 'pause helpr');
    expect(nearMiss.text).toContain('Nothing was changed');
    expect(nearMiss.buttons[0]).toBe('Pause helper');
    expect(await stateOf(biller, task)).toBe('running');
    await chat.as('oli').press(choices, 'Pause biller');
    expect(await stateOf(biller, task)).toBe('paused');
  });

  test('a person with no right is refused, and learns nothing of a task that they cannot see', async () => {
    const { biller, chat } = await startWorld({ on });
    const [seen, hidden] = [
      await biller.startTask(),
      await biller.startTask({ channel: null, task_id: 'secret-plan' }),
    ];
    const cy = chat.as('cy');
    for (const words of ['pause biller', 'pause all', `cancel ${seen.ref}`])
      expect((await cy.type('billing', words)).text).toContain('Only ');
    for (const place of ['billing', '@cy']) {
      for (const verb of ['pause', 'cancel', 'resume', 'agent-status']) {
        const answers = [];
        for (const name of [hidden.ref, 'secret-plan', 't-2222222'])
          answers.push((await cy.type(place, `${verb} ${name}`)).text.replace(/\d+ s/g, ''));
        expect(new Set(answers).size).toBe(1);
      }
    }
    expect([await stateOf(biller, seen), await stateOf(biller, hidden)]).toEqual(['running', 'running']);
    expect((await chat.as('oli').type('@oli', `cancel ${hidden.ref}`)).text).not.toContain('Chase');
    expect(await stateOf(biller, hidden)).toBe('cancelled');
  });

  test('a computer that goes offline pauses its task, which moves only when a person moves it', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const task = await biller.startTask({ environment: 'laptop' });
    const lease = (environment) => biller.post(`${task.path}/lease`, { environment });
    const call = await biller.submit(task.within);
    await chat.as('ana').click(await chat.card('billing'), 'Approve');
    await world.advance(LEASE);

    expect(await biller.get(task.path)).toMatchObject({
      state: 'paused',
      status: 'Blocked',
      state_reason: expect.stringContaining('silent'),
    });
    expect((await biller.get('/v1/tasks?state=ready')).tasks).toEqual([]);
    expect(await lease()).toMatchObject(PAUSED);
    expect(await lease('cloud')).toMatchObject({ http: 409, code: 'wrong_environment' });
    expect((await biller.get('/v1/tasks?state=ready&environment=laptop')).tasks).toHaveLength(1);
    const back = await lease('laptop');
    expect(back).toMatchObject({ http: 200, state: 'running' });

    await chat.as('ana').type('billing', 'disconnect laptop');
    const form = await chat
      .as('ana')
      .press(await chat.as('ana').type('billing', `agent-status ${task.ref}`), 'Change');
    await chat.as('ana').press(form, 'Save', { inputs: { environment: 'cloud' } });
    expect(await biller.claim(call)).toMatchObject({ http: 409, code: 'superseded' });
    expect(await biller.submit({ ...task.within, lease: back.lease })).toMatchObject({ code: 'stale_lease' });
    expect(await lease('cloud')).toMatchObject({ http: 200, environment: 'cloud' });
  });
});

test('a cancel waits for the call in flight, and ends cleanly when its result comes', async () => {
  const { biller, admin } = await startWorld({ on: [] });
  const task = await biller.startTask();
  const write = await biller.submit({ ...task.within, ...SMALL, claim_id: 'attempt-1' });
  await admin.post('/admin/commands', { command: 'cancel', target: task.ref });
  expect((await biller.submit({ args: { ...REFUND, amount: 6 } })).state).toBe('pending');
  await biller.report(write);
  await until(async () => expect(await stateOf(biller, task)).toBe('cancelled'));
  expect((await biller.read(write)).state).toBe('completed');
});

test('the CLI stops work with the admin key while chat is down, and a pause survives a restart', async () => {
  const world = await startWorld();
  const task = await world.biller.startTask();
  const signoff = (words, key = ADMIN_KEY) =>
    new Promise((resolve) => {
      const options = { cwd: world.folder, env: { SIGNOFF_URL: world.url, SIGNOFF_ADMIN_KEY: key } };
      execFile(process.execPath, [...SIGNOFF, ...words.split(' ')], options, (error, out, err) =>
        resolve({ code: error?.code ?? 0, text: out + err }),
      );
    });
  const end = world.chat.outage();
  const [wrongKey, nearMiss, status] = await Promise.all([
    signoff('pause all', 'another-sample-key-0123456789'),
    signoff('pause biler'),
    signoff('status'),
  ]);
  expect(wrongKey).toEqual({ code: 1, text: expect.stringContaining('SIGNOFF_ADMIN_KEY') });
  expect(nearMiss).toEqual({ code: 1, text: expect.stringContaining('Agents: biller') });
  expect(status).toEqual({ code: 0, text: expect.stringContaining(task.ref) });
  expect(await signoff('pause biller')).toEqual({
    code: 0,
    text: expect.stringMatching(/^Paused biller\nStopped/),
  });
  end();
  await world.restart();
  expect(await world.biller.submit()).toMatchObject(PAUSED);
});

test('a hold on an environment ends with the last task that is bound to it', async () => {
  const world = await startWorld({ on: [] });
  const { biller, admin } = world;
  const [first, second] = [
    await biller.startTask({ environment: 'laptop' }),
    await biller.startTask({ environment: 'laptop' }),
  ];
  await admin.post('/admin/commands', { command: 'disconnect', target: 'laptop' });
  await world.advance(LEASE);
  await admin.post('/admin/commands', { command: 'cancel', target: first.ref });
  expect(await stateOf(biller, second)).toBe('paused');
  await admin.post('/admin/commands', { command: 'cancel', target: second.ref });
  expect((await biller.submit(SMALL)).state).toBe('allowed');
  expect((await biller.startTask({ environment: 'laptop' })).state).toBe('running');
});

test('a reload during another task’s pause voids no allowed call', async () => {
  const world = await startWorld({ on: [] });
  const { biller, admin } = world;
  const [task, call] = [await biller.startTask(), await biller.submit(SMALL)];
  await admin.post('/admin/commands', { command: 'pause', target: task.ref });
  await world.reload({ agents: { helper: { owner: 'ana' } } });
  await world.settled();
  await admin.post('/admin/commands', { command: 'resume', target: task.ref });
  expect((await biller.claim(call)).http).toBe(200);
});

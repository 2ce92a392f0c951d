import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { planLiveCheck } from '../../src/cli/live-check.ts';
import { SIGNOFF } from '../support/replica.ts';
import { ADMIN_KEY, AUDIT_KEY, idsOf } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const YES = { literal: 'yes', unfurl: 'yes', fold: 'yes', time: 'yes', reply: 'yes', readers: 'yes' };

/** Starts a check as ana. */
async function startCheck(world, wait = 30) {
  const leaving = new AbortController();
  const response = await fetch(`${world.url}/admin/live-check?wait=${wait}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${ADMIN_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify({ person: 'ana', platform: world.chat.name }),
    signal: leaving.signal,
  });
  const ended = response.text().then(
    (text) =>
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    () => [],
  );
  onTestFinished(() => leaving.abort());
  return { ended, leave: () => leaving.abort() };
}

/** Does what the instructions say. */
async function follow(chat, { answers = {}, via = undefined, skip = '' } = {}) {
  const ana = chat.as('ana');
  const guide = await chat.card('@ana', 'Check this installation');
  const [code] = /check\d{8}/.exec(guide.text);
  const card = await chat.card('@ana', 'two-stars');
  if (chat.name === 'teams' && skip !== 'look')
    await ana.raw.look((await chat.card('@ana', 'are samples')).raw);
  const replies = [await ana.press(card, 'Approve', { via })];
  if (skip !== 'pause') replies.push(await ana.type('@ana', `pause ${code}`, { via }));
  if (skip !== 'cancel') replies.push(await ana.type('billing', `cancel ${code}`, { via }));
  const dialog = await ana.press(guide, 'Say what you see', { via });
  await ana.click(dialog, 'Send', { inputs: { ...YES, ...answers }, via });
  return { card, dialog, replies };
}

const notPassed = (findings) => findings.filter(({ result }) => !['passed', 'todo'].includes(result));
const samplesIn = (chat) => chat.cards('@ana').filter(({ text }) => !text.includes('command arrived'));

describe.each(PLATFORMS)('in %s', (on) => {
  test('signoff check --live passes under the rate limits, and leaves nothing behind', async () => {
    const world = await startWorld({ on, [on]: { rateLimits: true, transport: 'socket' } });
    const stored = async () => [
      await world.sql('select type from events'),
      ...(await Promise.all(
        ['calls', 'tasks', 'holds', 'copies'].map((table) => world.sql(`select 1 from ${table}`)),
      )),
    ];
    const before = await stored();
    const child = spawn(process.execPath, [...SIGNOFF, 'check', '--live', '--as', 'ana'], {
      cwd: world.folder,
      env: { ...world.env, SIGNOFF_URL: world.url },
    });
    onTestFinished(() => void child.kill());
    let printed = '';
    for (const output of [child.stdout, child.stderr]) output.on('data', (chunk) => (printed += chunk));
    const closed = once(child, 'close');
    await until(() => expect(printed).toContain('Now open'), 60_000);

    const { card, dialog, replies } = await follow(world.chat);
    expect(await closed).toEqual([0, null]);
    expect(printed).toMatch(/other layouts accepted.*A press reaches.*deleted.*\d+ passed, 0 failed\.\n$/s);
    for (const { text } of [card, dialog])
      for (const awkward of ['ls /srv/*/cache/*', 'echo hi[](; echo bye)', '&amp; &lt;', '{{DATE(', '/END'])
        expect(text).toContain(awkward);
    expect(dialog.text).toMatch(/billing\W+only members/);
    for (const { text } of replies) expect(text).toMatch(/nothing was (decided|changed)/);
    expect(samplesIn(world.chat)).toEqual([]);
    expect(await stored()).toEqual(before);
  }, 90_000);

  test('reports what the person saw go wrong, and what never arrived', async () => {
    const world = await startWorld({ on });
    const { ended } = await startCheck(world);
    expect((await world.chat.card('@ana', 'end of the long card')).buttons).toContain('Approve');
    await follow(world.chat, { answers: { literal: 'no', unchanged: 'altered' }, skip: 'pause' });
    expect(notPassed(await ended)).toMatchObject([
      { result: 'failed', what: 'Text in a form comes back unchanged' },
      { result: 'failed', advice: expect.stringContaining('Approve nothing') },
      { result: 'unanswered', what: 'The pause command reaches Signoff', advice: expect.any(String) },
    ]);
  });

  test('deletes its cards when nobody answers, and when the terminal goes', async () => {
    const world = await startWorld({ on });
    const findings = await (await startCheck(world, 0.05)).ended;
    expect(notPassed(findings)[0]).toMatchObject({ result: 'unanswered', what: 'A press reaches Signoff' });
    expect(samplesIn(world.chat)).toEqual([]);

    const { leave } = await startCheck(world);
    await world.chat.card('@ana', 'Check this installation');
    leave();
    await until(() => expect(samplesIn(world.chat)).toEqual([]));
  });

  test('hears of what another replica received', async ({ skip }) => {
    const world = await startWorld({ on });
    if (world.database.kind !== 'postgres') skip();
    const via = await world.addReplica();
    const { ended } = await startCheck(world);
    await follow(world.chat, { via });
    expect(notPassed(await ended)).toEqual([]);
  });
});

test('a server that stops deletes the samples first', async () => {
  const world = await startWorld();
  const { ended } = await startCheck(world);
  await world.chat.card('@ana', 'Check this installation');
  await world.restart();
  expect((await ended).slice(-2)).toMatchObject([
    { result: 'failed', what: 'The server stays up' },
    { result: 'passed', what: 'The sample cards are deleted' },
  ]);
  expect(samplesIn(world.chat)).toEqual([]);
});

test('names the layout that Slack refuses, and the cards that it could not delete', async () => {
  const world = await startWorld();
  world.chat.sim.fail({ method: 'blocks.validate', kind: 'error', error: 'invalid_blocks' });
  world.chat.sim.fail({ method: 'chat.delete', kind: 'error', error: 'cant_delete_message' });
  const findings = await (await startCheck(world, 0.05)).ended;
  expect(findings.filter(({ result }) => result === 'failed')).toMatchObject([
    { what: expect.stringContaining('a diff'), advice: expect.stringContaining('invalid_blocks') },
    { what: 'The sample cards are deleted', advice: expect.stringContaining('cant_delete_message') },
  ]);
});

test('says so when a press cannot edit its card', async () => {
  const world = await startWorld();
  const { ended } = await startCheck(world);
  world.chat.sim.fail({ method: 'response_url', kind: 'error', error: 'invalid_blocks' });
  await follow(world.chat);
  expect(notPassed(await ended)).toMatchObject([
    { result: 'failed', what: 'A press can carry its card’s edit' },
  ]);
});

test('takes Teams’ slash command', async () => {
  const world = await startWorld({ on: 'teams' });
  const { ended } = await startCheck(world);
  const { text } = await world.chat.card('@ana', 'Check this installation');
  await world.teams.people.ana.slash(world.teams.channels.billing, /(?<=\/)cancel check\d+/.exec(text)[0]);
  await follow(world.chat, { skip: 'cancel' });
  expect(notPassed(await ended)).toEqual([]);
});

test('takes no press for a refresh', async () => {
  const world = await startWorld({ on: 'teams' });
  const { ended } = await startCheck(world);
  await follow(world.chat, { skip: 'look' });
  expect(notPassed(await ended)).toMatchObject([{ what: 'A card that you look at tells Signoff its id' }]);
});

test('asks nothing about channels when the config has none', async () => {
  const agents = { biller: { channel: undefined }, helper: { channel: undefined } };
  const world = await startWorld({ config: { channels: undefined, agents } });
  const { ended } = await startCheck(world);
  const { readers, ...answers } = YES;
  const ana = world.chat.as('ana');
  const dialog = await ana.press(
    await world.chat.card('@ana', 'Check this installation'),
    'Say what you see',
  );
  await ana.click(dialog, 'Send', { inputs: answers });
  expect(dialog.text + JSON.stringify(await ended)).not.toContain('who reads');
});

test('a task that is named like a code is still stopped', async () => {
  const world = await startWorld();
  const task = await world.biller.startTask({ task_id: 'check00000000' });
  await world.chat.as('ana').type('billing', 'pause check00000000');
  expect((await world.biller.submit(task.within)).http).not.toBe(201);
});

test('takes the admin key, and only a person and a platform that the server has', async () => {
  const world = await startWorld();
  const ask = (as, body) =>
    as.post('/admin/live-check?wait=1', { person: 'ana', platform: 'slack', ...body });
  expect((await ask(world.withKey(AUDIT_KEY))).http).toBe(401);
  expect((await ask(world.admin, { person: 'slack:UGUS' })).detail).toContain('no slack id');
  expect((await ask(world.admin, { platform: 'teams' })).detail).toContain('without the settings for teams');
  expect(world.chat.cards('@ana')).toEqual([]);
});

test('never guesses who runs it', () => {
  const both = { slack: {}, teams: {} };
  const people = { ana: idsOf('ana'), ben: { slack: 'UBEN' } };
  expect(planLiveCheck({ people: { ana: people.ana } }, both)).toEqual({
    person: 'ana',
    platforms: PLATFORMS,
  });
  expect(planLiveCheck({ people }, both, 'ben', 'Slack').platforms).toEqual(['slack']);
  expect(() => planLiveCheck({ people }, both)).toThrow('--as NAME');
  expect(() => planLiveCheck({ people }, both, 'anna')).toThrow('did you mean "ana"');
  expect(() => planLiveCheck({ people }, both, 'ben')).toThrow(
    'ben has no teams id in the config. Add one, or pass --on slack',
  );
  expect(() => planLiveCheck({ people }, {}, 'ana')).toThrow('settings for Slack or Teams');
});

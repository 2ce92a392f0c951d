import { describe, expect, test } from 'vitest';
import { Signoff } from '../../src/client/index.ts';
import { postgresAvailable } from '../support/database.ts';
import { keyOf, slackChannel } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const said = (messages) => messages.map(({ from, text }) => `${from}: ${text}`);

const beatOf = (agent, task, more = {}, wait = 0) =>
  agent.post(`${task.path}/heartbeat?wait=${wait}`, { lease: task.lease, ...more });

/** Mentions the bot under one of its messages in billing, once Signoff has stored that message's id. */
async function inThread({ chat, sql }, person, { raw }, words) {
  await until(async () =>
    expect(
      await sql(`select 1 from copies where message = '${raw.id}' and subject not like 'thread/%'`),
    ).toHaveLength(1),
  );
  const as = chat.as(person).raw;
  return chat.name === 'slack'
    ? as.say(slackChannel('billing'), `@Signoff ${words}`, { thread: raw.id })
    : as.say(chat.channels.billing, words, { thread: raw });
}

/** Waits until the mention is answered with these words, in the channel or for its sender alone. */
const answered = (chat, person, words) =>
  until(() => {
    const seen =
      chat.name === 'slack'
        ? chat.as(person).raw.ephemerals(slackChannel('billing'))
        : [...chat.cards('billing'), ...chat.cards(`@${person}`)];
    expect(seen.map(({ text }) => text).join()).toContain(words);
  });

describe.each(PLATFORMS)('on %s', (on) => {
  test('Reply, a mention and tell reach the worker once and in order, from those who may steer', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const [ana, ben] = ['ana', 'ben'].map(chat.as);
    const task = await biller.startTask({ notify: 'all' });
    const card = await chat.card('billing', `task ${task.ref} of`);
    const call = await biller.submit(task.within);

    const form = await ben.press(card, 'Reply');
    expect(form.text).toContain('Everyone in billing sees it');
    await ben.press(form, 'Send', { inputs: { words: 'Skip <!here> Acme' } });
    await chat.card('billing', /Skip <!here> Acme[\s\S]*has not received it yet/);
    await ana.type('billing', `tell ${task.ref} Start with the oldest`);
    const first = await beatOf(biller, task);
    expect(said(first.messages)).toEqual(['ben: Skip <!here> Acme', 'ana: Start with the oldest']);
    await chat.card('billing', /Skip <!here> Acme[\s\S]*biller has received it/);

    const waiting = beatOf(biller, task, {}, 25);
    await inThread(world, 'ana', await chat.card('billing', 'asks to run'), 'use INV-2 instead');
    expect((await waiting).messages).toEqual([
      { from: 'ana', text: 'use INV-2 instead', at: expect.any(String) },
    ]);
    expect(await biller.read(call)).toMatchObject({ state: 'pending' });

    await biller.post(`${task.path}/messages`, { lease: task.lease, text: 'On it' });
    const placeOf = ({ raw }) => (on === 'slack' ? raw.content : raw);
    const [asking, saying] = [await chat.card('billing', 'asks to run'), await chat.card('billing', 'On it')];
    expect([asking, saying].map((one) => placeOf(one).thread)).toEqual([card.raw.id, card.raw.id]);
    const again = await ben.press(saying, 'Reply');
    await ben.click(again, 'Send', { inputs: { words: 'Thanks' } });
    expect(said((await beatOf(biller, task, {}, 25)).messages)).toEqual(['ben: Thanks']);
    if (on === 'slack') expect([asking, saying].map((one) => placeOf(one).broadcast)).toEqual([true, false]);

    if (on === 'slack') {
      const twice = { thread: card.raw.id, ts: String(Date.now() / 1000) };
      for (const words of ['only once', 'only once, edited'])
        await ana.raw.say(slackChannel('billing'), `@Signoff ${words}`, twice);
    } else await (await inThread(world, 'ana', card, 'only once')).redeliver();
    expect((await beatOf(biller, task, {}, 25)).messages).toHaveLength(1);

    await chat.join('billing', 'gus');
    for (const person of ['cy', 'gus']) {
      await inThread(world, person, card, 'refund everything');
      await answered(chat, person, 'The agent did not get that');
    }
    await ana.type('support', `tell ${task.ref} from elsewhere`);
    expect((await beatOf(biller, task)).messages).toEqual([]);

    await ana.type('billing', `tell ${task.ref} too late`);
    await biller.post(`${task.path}/finish`, { lease: task.lease });
    await chat.card('billing', 'the task stopped before biller confirmed');
    expect(
      chat
        .cards('billing')
        .map(({ text }) => text)
        .join(),
    ).not.toContain('did not get that');
  });

  test('a quiet task’s first post opens its thread, and a task from chat has its card on top from the start', async () => {
    const world = await startWorld({ on });
    const { biller, chat, settled } = world;
    const posts = () => chat.cards('billing').filter(({ text }) => !/Started task|Sent to biller/.test(text));
    const threads = () => posts().map(({ raw }) => (on === 'slack' ? raw.content : raw).thread);
    const quiet = await biller.startTask();
    await settled();
    expect(posts()).toEqual([]);
    await biller.submit(quiet.within);
    const first = await chat.card('billing', 'asks to run');
    await inThread(world, 'ana', first, 'use INV-2');
    expect(said((await beatOf(biller, quiet, {}, 25)).messages)).toEqual(['ana: use INV-2']);
    await biller.post(`${quiet.path}/messages`, { lease: quiet.lease, text: 'On it' });
    await biller.post(`${quiet.path}/finish`, { lease: quiet.lease });
    await chat.card('billing', `Completed: task ${quiet.ref}`);
    await settled();
    const [, ...later] = threads();
    expect(new Set(later)).toEqual(new Set([first.raw.id]));

    await chat.as('ana').type('billing', 'start biller Chase Acme');
    const top = await chat.card('billing', 'Waiting: task');
    const [{ task_id, ref }] = (await biller.get('/v1/tasks?state=ready')).tasks;
    const { lease } = await biller.post(`/v1/tasks/${task_id}/lease`, {});
    await settled();
    await biller.submit({ args: { invoice: 'INV-7', amount: 70 }, task_id, lease });
    await chat.card('billing', 'INV-7');
    await biller.post(`/v1/tasks/${task_id}/finish`, { lease });
    await until(() =>
      expect(posts().filter(({ text }) => text.includes(`Completed: task ${ref}`))).toHaveLength(2),
    );
    expect(threads().slice(later.length + 2)).toEqual([top.raw.id, top.raw.id]);
    if (on === 'slack') expect(posts().at(-1).raw.content.broadcast).toBe(true);
  });

  test('a sentence that begins as a command does is a reply, and nobody is left to guess what became of their words', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const ana = chat.as('ana');
    const task = await biller.startTask({ notify: 'all' });
    const card = await chat.card('billing', `task ${task.ref} of`);
    for (const words of [
      'Start with the oldest',
      'tell Acme we are sorry',
      'report back',
      'stop chasing Acme',
    ]) {
      await inThread(world, 'ana', card, words);
      expect(said((await beatOf(biller, task, {}, 25)).messages)).toEqual([`ana: ${words}`]);
    }
    await answered(chat, 'ana', 'Sent, but not stopped');
    await inThread(world, 'ana', card, 'cancel the Acme reminder');
    await answered(chat, 'ana', 'The agent did not get those words');
    await biller.submit();
    await inThread(world, 'ana', await chat.card('billing', 'asks to run'), 'go ahead');
    await answered(chat, 'ana', 'This call is in no task');
    expect((await beatOf(biller, task)).messages).toEqual([]);

    await biller.submit({ args: { invoice: 'INV-7', amount: 70 }, ...task.within });
    const waiting = await chat.card('billing', 'A call needs approval');
    expect((await ana.press(waiting, 'What waits')).text).toContain('INV-7');
    await inThread(world, 'ana', card, 'yes, go ahead');
    await answered(chat, 'ana', 'the task still waits');

    for (const words of ['Help me find the invoice', 'start with the newest'])
      expect((await (ana.say ?? ana.type)('@ana', words)).buttons).toContain(`Tell ${task.ref}`);
    await inThread(world, 'ana', card, `pause ${task.ref}`);
    await chat.card('billing', 'Blocked: task');
  });

  test('words in a direct chat are sent only once their writer knows that the task becomes private', async () => {
    const { biller, chat, settled } = await startWorld({ on });
    const [ana, ben] = ['ana', 'ben'].map(chat.as);
    const write = ana.say ?? ana.type;
    const task = await biller.startTask({ notify: 'all' });
    expect((await ben.type('@ben', `tell ${task.ref} MARKER`)).text).toContain('Say it in billing');

    const warning = await ana.type('@ana', `tell ${task.ref} MARKER one`);
    expect(warning.text).toContain('the task becomes private too');
    expect(warning.text).toContain('its other cards will no longer show details');
    expect((await beatOf(biller, task)).messages).toEqual([]);
    await ana.press(warning, 'Send privately');
    expect((await ana.press(warning, 'Send privately')).text).toContain('already sent');
    await ana.press(await write('@ana', 'MARKER two, please'), `Tell ${task.ref}`);
    expect(said((await beatOf(biller, task)).messages)).toEqual([
      'ana: MARKER one',
      'ana: MARKER two, please',
    ]);
    expect(await biller.get(task.path)).toMatchObject({ label: 'private' });
    await biller.post(`${task.path}/messages`, { lease: task.lease, text: 'You said MARKER' });
    await chat.card('@ana', 'You said MARKER');

    expect((await ana.press(await write('@ana', 'Find MARKER three'), 'Give to biller')).text).toContain(
      'Started task',
    );
    expect((await biller.get('/v1/tasks?state=ready')).tasks).toMatchObject([
      { outcome: 'Find MARKER three', label: 'private' },
    ]);
    await settled();
    expect(JSON.stringify(chat.cards('billing').map(({ text }) => text))).not.toContain('MARKER');
  });
});

test('the client has replies in task.messages, and a new worker goes on where the last left off', async () => {
  const world = await startWorld();
  const { biller, chat, url } = world;
  const tell = (words) => chat.as('ana').type('billing', `tell job ${words}`);
  const task = await biller.startTask({ task_id: 'job' });
  await tell('one');
  await tell('two');
  const both = await Promise.all([beatOf(biller, task), beatOf(biller, task)]);
  expect(said(both.flatMap(({ messages }) => messages))).toEqual(['ana: one', 'ana: two']);

  await tell('three');
  // An answer that is lost on its way is not confirmed.
  expect(await beatOf(biller, task, { last_message: 2 })).toMatchObject({ last_message: 3 });
  expect(await beatOf(biller, task, { last_message: 4 })).toMatchObject({ http: 400 });
  await biller.post(`${task.path}/release`, { lease: task.lease });
  await world.advance(48 * 3_600_000);

  await new Signoff({ url, key: keyOf('biller') }).work('job', async (next) => {
    expect(said(next.record.earlier_messages)).toEqual(['ana: one', 'ana: two']);
    expect(said(next.messages)).toEqual(['ana: three']);
    expect(await next.nextMessage()).toMatchObject({ text: 'three' });
    await Promise.all([next.nextMessage(), tell('four'), next.step('read')]);
    expect(said(next.messages)).toEqual(['ana: three', 'ana: four']);
  });
  await chat.card('billing', /four[\s\S]*biller has received it/);
});

test('a reply offers a released task to a worker once, though its call still waits', async () => {
  const { biller, chat } = await startWorld();
  const ready = async (wait = 0) => (await biller.get(`/v1/tasks?state=ready&wait=${wait}`)).tasks;
  const task = await biller.startTask();
  await biller.submit(task.within);
  await biller.post(`${task.path}/release`, { lease: task.lease });
  expect(await ready()).toEqual([]);

  const waiting = ready(25);
  await chat.as('ana').type('billing', `tell ${task.ref} use INV-2`);
  expect(await waiting).toMatchObject([{ ref: task.ref }]);
  const { lease, messages_waiting } = await biller.post(`${task.path}/lease`, {});
  expect(messages_waiting).toBe(1);
  // A worker that reads no replies would otherwise take it over and over.
  await biller.post(`${task.path}/release`, { lease });
  expect(await ready()).toEqual([]);
  await chat.card('billing', 'has not received it yet');
});

test.skipIf(!postgresAvailable)(
  'replies and heartbeats on two replicas at once lose and repeat nothing',
  async () => {
    const world = await startWorld({ database: 'postgres' });
    const replicas = [world.replicas[0], await world.addReplica()];
    const task = await world.biller.startTask();
    const words = Array.from({ length: 12 }, (_, index) => `reply ${index}`);
    const beats = await Promise.all(
      words.map(async (text, index) => {
        await world.chat.as('ana').raw.type(slackChannel('billing'), `/signoff tell ${task.ref} ${text}`, {
          url: `${replicas[index % 2].url}/slack/events`,
        });
        return beatOf(world.agent('biller', replicas[(index + 1) % 2]), task);
      }),
    );
    const got = beats.flatMap(({ messages }) => messages);
    while (got.length < words.length) got.push(...(await beatOf(world.biller, task, {}, 25)).messages);
    expect(got.map(({ text }) => text).sort()).toEqual(words.toSorted());
    const stored = await world.sql('select number from messages order by number');
    expect(stored.map(({ number }) => number)).toEqual(words.map((_, index) => index + 1));
  },
);

test('an answer and a reply outlive kill -9 before their delivery', async () => {
  const world = await startWorld({
    process: true,
    config: { agents: { biller: { allowed_tools: ['signoff.ask'], lease: '1h' } } },
  });
  const { biller, chat } = world;
  const ana = chat.as('ana');
  const task = await biller.startTask();
  const question = await biller.submit({ tool: 'signoff.ask', args: { question: 'Which?' }, ...task.within });
  const form = await ana.press(await chat.card('billing', 'Which?'), 'Answer');
  await ana.click(form, 'Send', { inputs: { 'Your answer': 'The first' } });
  await chat.card('billing', 'ana answered');
  await ana.type('billing', `tell ${task.ref} and be quick`);
  await world.restart();
  expect((await biller.read(question)).result.evidence).toEqual({ answer: 'The first', by: 'ana' });
  expect(said((await beatOf(biller, task)).messages)).toEqual(['ana: and be quick']);
  expect((await beatOf(biller, task)).messages).toEqual([]);
});

test('a coding session gets a reply with its next call, once', async () => {
  const { biller, chat, sql } = await startWorld();
  const session = { id: 'one', host: 'Claude Code', folder: '/work/shop' };
  const call = () => biller.submit({ tool: 'invoices.list', args: {}, claim_id: 'attempt-1', session });
  expect(await call()).not.toHaveProperty('messages');
  const [{ ref }] = await sql('select ref from tasks');
  await chat.as('ben').type('billing', `tell ${ref} leave the tests alone`);
  expect(said((await call()).messages)).toEqual(['ben: leave the tests alone']);
  expect(await call()).not.toHaveProperty('messages');
  await chat.card('billing', 'biller has received it');
});

test('a post in doubt is looked for in its thread, and one that the thread refuses goes to the channel', async () => {
  const { biller, slack, settled } = await startWorld();
  const task = await biller.startTask({ notify: 'all' });
  const say = (text) => biller.post(`${task.path}/messages`, { lease: task.lease, text });
  const posts = (text) => slack.cards('billing').filter((card) => card.text.includes(text));
  const top = await slack.card('billing', 'Working: task');
  slack.sim.fail({ method: 'chat.postMessage', kind: 'drop', applied: true });
  await say('Lost');
  await slack.card('billing', 'Lost');
  await settled();
  expect(posts('Lost').map(({ raw }) => raw.content.thread)).toEqual([top.raw.id]);

  slack.sim.fail({ method: 'chat.postMessage', kind: 'error', error: 'cannot_reply_to_message' });
  await say('Refused');
  expect((await slack.card('billing', 'Refused')).raw.content.thread).toBeUndefined();
});

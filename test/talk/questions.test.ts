import { randomUUID } from 'node:crypto';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { describe, expect, test } from 'vitest';
import { Signoff } from '../../src/client/index.ts';
import { faultsOfQuestion } from '../../src/rules/calls/question.ts';
import { inputsOf, reaches } from '../approvers/support.ts';
import { sampleServer } from '../mcp/sample-server.mjs';
import { connect, listen, sample, startGateway, textOf } from '../mcp/support.ts';
import { keyOf } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const agents = { biller: { allowed_tools: ['signoff.ask', 'sample.*'] } };
const ask = (args, more = {}) => ({ tool: 'signoff.ask', args, ...more });

describe.each(PLATFORMS)('on %s', (on) => {
  test('a choice is one tap, a form is checked, and the first answer stands', async () => {
    const { biller, chat, url } = await startWorld({
      on,
      config: { agents: { biller: { ...agents.biller, deliver: 'both' } } },
    });
    const [ana, ben, cy] = ['ana', 'ben', 'cy'].map(chat.as);
    const signoff = new Signoff({ url, key: keyOf('biller') });

    const choice = signoff.ask({
      call_id: 'q',
      question: 'Which <!here> *invoice*?',
      choices: ['INV-1', 'INV-2'],
    });
    const card = await chat.card('billing', 'Which <!here> *invoice*?');
    expect(card.buttons).toEqual(['INV-1', 'INV-2', 'Don’t answer']);
    expect((await cy.press(card, 'INV-1')).text).toContain('not an approver');
    const direct = await chat.card('@ben', 'has a question');
    await Promise.all([ana.click(card, 'INV-1'), ben.click(direct, 'INV-2')]);
    const { answer, by } = await choice;
    expect(answer).toBe({ ana: 'INV-1', ben: 'INV-2' }[by]);
    for (const place of ['billing', '@ana', '@ben'])
      expect(await chat.card(place, `${by} answered`)).toMatchObject({
        text: expect.stringContaining(`Answer: ${answer}`),
        buttons: [],
      });
    expect(await biller.read('q')).toMatchObject({
      state: 'completed',
      result: { evidence: { answer, by } },
    });
    expect(await biller.claim('q')).toMatchObject({ http: 409 });

    const words = signoff.ask('What should the memo say?');
    const dialog = await ben.press(await chat.card('billing', 'memo'), 'Answer');
    expect(dialog.text).toContain('everyone in billing see your answer');
    await ben.click(dialog, 'Send', { inputs: { 'Your answer': 'Sorry for the wait' } });
    expect(await words).toEqual({ answer: 'Sorry for the wait', by: 'ben' });

    const properties = {
      amount: { type: 'number', title: 'How much', maximum: 100 },
      speed: {
        type: 'string',
        oneOf: [
          { const: 'a', title: 'Today' },
          { const: 'b', title: 'Later' },
        ],
      },
      notify: { type: 'boolean', default: true },
      memo: { type: 'string' },
      via: { type: 'array', items: { enum: ['mail', 'fax', 'post'] } },
    };
    const filled = signoff.ask({
      question: 'The terms?',
      schema: { type: 'object', properties, required: ['amount', 'speed'] },
    });
    const form = await ben.press(await chat.card('billing', 'The terms?'), 'Answer');
    expect(Object.keys(inputsOf(form))).toEqual(['How much', 'speed', 'notify', 'memo', 'via']);
    const refused = await ben.press(form, 'Send', {
      inputs: { 'How much': '500', speed: '1', via: 'Mail, post' },
    });
    expect(refused.text).toContain('How much must be <= 100');
    await ben.click(refused, 'Send', { inputs: { 'How much': '50' } });
    expect(await filled).toEqual({
      answer: { amount: 50, speed: 'b', notify: true, via: ['mail', 'post'] },
      by: 'ben',
    });
  });
});

test('who may answer, a private question, and an answer that comes too late', async () => {
  const rules = [
    { tools: ['signoff.ask'], when: 'args.question == "Ours?"', decision: 'ask', approvers: ['oli'] },
    { tools: ['*'], decision: 'allow' },
  ];
  const world = await startWorld({ config: { agents, rules } });
  const { biller, chat } = world;
  const choices = ['Yes', 'No'];
  const [ana, cy] = ['ana', 'cy'].map(chat.as);

  const task = await biller.startTask({ owner: 'cy', sources: ['invoices'] });
  const owned = await biller.submit(ask({ question: 'Yours?', choices }, task.within));
  await cy.click(await chat.card('billing', 'Yours?'), 'No');
  expect((await reaches(biller, owned, 'completed')).result.evidence).toEqual({ answer: 'No', by: 'cy' });
  await biller.submit(ask({ question: 'Ours?', choices }));
  expect((await ana.press(await chat.card('billing', 'Ours?'), 'Yes')).text).toContain('Ask oli');

  const secret = await biller.startTask({ owner: 'cy', channel: null });
  const hidden = await biller.submit(ask({ question: 'MARKER?' }, secret.within));
  const form = await cy.press(await chat.card('@cy', 'MARKER?'), 'Answer');
  await cy.type('@cy', `cancel ${secret.ref}`);
  await reaches(biller, hidden, 'cancelled');
  expect((await cy.press(form, 'Send', { inputs: { 'Your answer': 'MARKER' } })).text).toContain(
    'no longer waits',
  );

  const slow = await biller.submit(ask({ question: 'Still there?' }));
  const open = await ana.press(await chat.card('billing', /biller has a question[\s\S]*held back/), 'Answer');
  await world.advance(2 * 3_600_000);
  const reminder = await chat.card('billing', /Still waiting[\s\S]*Ours\?/);
  await chat.as('oli').click(await chat.card('billing', /^biller has a question\s+Ours/), 'Don’t answer');
  await chat.card('billing', 'oli chose not to answer');
  expect(reminder.buttons).toEqual(['Answer']);
  await world.advance(23 * 3_600_000);
  expect((await ana.press(open, 'Send', { inputs: { 'Your answer': 'Yes' } })).text).toContain(
    'Nobody answered in time',
  );
  expect(await biller.read(slow)).toMatchObject({ state: 'expired', decision: { decision: 'deny' } });
  await world.settled();
  expect(JSON.stringify(chat.cards('billing'))).not.toContain('MARKER');
  expect(await world.agent('helper').submit(ask({ question: 'May I?' }))).toMatchObject({ state: 'denied' });
});

test.each([
  [{ choices: ['a', 'a'] }, 'must all differ'],
  [{ choices: ['a'], schema: { properties: {} } }, 'together'],
  [{ schema: { properties: {}, required: ['a'] } }, 'only fields'],
  [{ schema: { properties: { a: { type: 'string', pattern: '(' } } } }, 'can be checked'],
  ...['password', 'apiKey', 'GITHUB_TOKEN', 'pin'].map((name) => [
    { schema: { properties: { [name]: {} } } },
    'password',
  ]),
  [{ schema: { properties: { a: { title: 'Your API key:' } } } }, 'password'],
  [{ schema: { properties: { a: { description: 'Your GitHub token' } } } }, 'password'],
  [{ question: 'Please enter your password to go on', schema: { properties: { value: {} } } }, 'password'],
  [{ question: 'What is the staging API key?' }, 'password'],
])('the question %j is refused', (args, why) => {
  expect(faultsOfQuestion({ question: 'Well?', ...args })).toMatchObject([
    { message: expect.stringContaining(why) },
  ]);
});

test.each([
  { question: 'What is the password policy for guests?' },
  { question: 'What is the name of the secret?' },
  { question: 'Shall I enter the token?', choices: ['Yes', 'No'] },
])('the question %j asks for no secret', (args) => {
  expect(faultsOfQuestion(args)).toEqual([]);
});

test('an MCP client asks through a tool, and an MCP server through elicitation', async () => {
  const rules = [{ tools: ['sample.*'], decision: 'allow' }];
  const world = await startGateway({ sample: sample() }, { config: { agents, rules } });
  const { chat } = world;
  const ben = chat.as('ben');
  const client = await connect(world);
  expect(await client.names()).toContain('signoff_ask');
  const asked = client.call('signoff_ask', { question: 'Go on?', choices: ['Yes', 'No'] });
  await ben.click(await chat.card('billing', 'Go on?'), 'Yes');
  expect(JSON.parse(textOf(await asked))).toEqual({ answer: 'Yes', by: 'ben' });

  const elicit = (message, name) =>
    client.call('sample_elicit', {
      message,
      requestedSchema: { type: 'object', properties: { [name]: { type: 'string' } } },
    });
  const elicited = elicit('Which branch?', 'branch');
  const form = await ben.press(await chat.card('billing', 'sample.elicit asks: Which branch?'), 'Answer');
  await ben.click(form, 'Send', { inputs: { branch: 'main' } });
  expect(JSON.parse(textOf(await elicited))).toEqual({ action: 'accept', content: { branch: 'main' } });
  expect(JSON.parse(textOf(await elicit('Sign in', 'password')))).toEqual({ action: 'decline' });
});

test('of several calls at once, a server’s question is put for the one that the protocol ties it to, or for none', async () => {
  let session;
  const remote = await listen(async (request, response) => {
    if (!request.headers['mcp-session-id']) {
      session = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
      await sampleServer().connect(session);
    }
    await session.handleRequest(request, response);
  });
  const servers = { remote: { url: remote.url }, modern: sample({}, 'modern'), sample: sample() };
  const tools = Object.keys(servers).map((name) => `${name}.*`);
  const { biller, chat, sql, url } = await startGateway(servers, {
    config: {
      agents: { biller: { allowed_tools: ['signoff.ask', ...tools], lease: '1h' } },
      rules: [{ tools, decision: 'allow' }],
    },
  });
  const ben = chat.as('ben');
  const requestedSchema = { type: 'object', properties: { branch: { type: 'string' } } };
  for (const tool of ['remote.elicit_on_stream', 'modern.elicit_in_result']) {
    const asked = [];
    for (const message of ['One?', 'Two?']) {
      const task = await biller.startTask();
      const call = await biller.submit({ tool, args: { message, requestedSchema }, ...task.within });
      asked.push({ message, task, call, card: await chat.card('billing', `${tool} asks: ${message}`) });
    }
    for (const { message, task, call, card } of asked) {
      expect(await sql(`select 1 from calls where task = '${task.ref}' and state = 'pending'`)).toHaveLength(
        1,
      );
      await ben.click(await ben.press(card, 'Answer'), 'Send', { inputs: { branch: message } });
      expect(JSON.stringify((await biller.read(call, 30)).result)).toContain(message);
    }
  }

  const client = await connect({ url });
  const elicit = (message) => client.call('sample_elicit', { message, requestedSchema });
  const first = elicit('First?');
  const card = await chat.card('billing', 'First?');
  expect(JSON.parse(textOf(await elicit('Second?')))).toEqual({ action: 'cancel' });
  await ben.click(await ben.press(card, 'Answer'), 'Send', { inputs: { branch: 'main' } });
  expect(JSON.parse(textOf(await first))).toMatchObject({ action: 'accept' });
});

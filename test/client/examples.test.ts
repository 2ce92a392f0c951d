import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { setTracingDisabled } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { MockLanguageModelV3 } from 'ai/test';
import { FakeToolCallingModel } from 'langchain';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { keyOf, REFUND } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';
import { answer, approveWithNote, denyWithNote, installPackage, start, statesIn, tsc } from './support.ts';

let installed;
let refundsMade;
const load = (name) => import(pathToFileURL(path.join(installed.project, `${name}.js`)).href);

// The examples are compiled against the built package, so its types are checked as a user meets them.
beforeAll(async () => {
  setTracingDisabled(true);
  for (const name of [
    'LANGSMITH_TRACING',
    'LANGSMITH_TRACING_V2',
    'LANGCHAIN_TRACING',
    'LANGCHAIN_TRACING_V2',
  ])
    vi.stubEnv(name, 'false');
  installed = await installPackage();
  const { project } = installed;
  fs.cpSync('examples/agents', project, { recursive: true });
  fs.writeFileSync(path.join(project, 'client.ts'), "export * from 'signoff/client';");
  const files = fs.readdirSync(project).filter((name) => name.endsWith('.ts'));
  const compilerOptions = { strict: true, module: 'nodenext', skipLibCheck: true, types: ['node'] };
  fs.writeFileSync(path.join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  await tsc('-p', project);
  ({ refundsMade } = await load('refunds'));
});
afterAll(() => installed?.remove());
beforeEach(() => void refundsMade.splice(0));

async function setUp(example) {
  const world = await startWorld();
  const { Signoff } = await load('client');
  return { world, signoff: new Signoff({ url: world.url, key: keyOf('biller') }), ...(await load(example)) };
}

describe('the Vercel AI SDK', () => {
  /** Calls the tool, and then says what it returned. */
  const model = new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const { role, content } = prompt.at(-1);
      const call = {
        type: 'tool-call',
        toolCallId: 'call_1',
        toolName: 'refund',
        input: JSON.stringify(REFUND),
      };
      return {
        content: [role === 'tool' ? { type: 'text', text: JSON.stringify(content[0].output.value) } : call],
        finishReason: { unified: role === 'tool' ? 'stop' : 'tool-calls' },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });

  test('a denial reaches the model with the note', async () => {
    const { world, signoff, ask } = await setUp('vercel-ai');
    const run = ask(signoff, model, 'Refund it');
    await denyWithNote(world, 'Ask the customer first');
    expect(JSON.parse((await run).text)).toMatchObject({ signoff: 'denied', note: 'Ask the customer first' });
    expect(refundsMade).toEqual([]);
  });

  test('the same saved state, resumed twice, runs the tool once', async () => {
    const { world, signoff, askOrSleep } = await setUp('vercel-ai');
    const { next } = await askOrSleep(signoff, model, [{ role: 'user', content: 'Refund it' }]);
    await answer(world, 'Approve');
    expect(refundsMade).toEqual([]);
    expect(await askOrSleep(signoff, model, structuredClone(next))).toEqual({ text: '{"refunded":120}' });
    expect((await askOrSleep(signoff, model, structuredClone(next))).text).toContain('already run');
    expect(refundsMade).toEqual([REFUND]);
  });
});

describe('OpenAI Agents', () => {
  const call = () => [functionCall('refund', REFUND, { callId: 'call_1' })];
  const done = () => [assistantMessage('Done')];
  const toldTo = (model) => JSON.stringify(model.lastCall.request.input.at(-1).output);

  test('a denial reaches the model with the note', async () => {
    const { world, signoff, billerOf, ask } = await setUp('openai-agents');
    const model = new ScriptedModel([call(), done()]);
    const run = ask(billerOf(signoff, model), 'Refund it');
    await denyWithNote(world, 'Ask the customer first');
    expect(await run).toEqual({ text: 'Done' });
    expect(toldTo(model)).toContain('Ask the customer first');
    expect(refundsMade).toEqual([]);
  });

  test('the same saved state, resumed twice, runs the tool once', async () => {
    const { world, signoff, billerOf, ask, resume } = await setUp('openai-agents');
    const model = new ScriptedModel([call(), done(), done()]);
    const agent = billerOf(signoff, model, { sleeps: true });
    const { saved } = await ask(agent, 'Refund it');
    await answer(world, 'Approve');
    await resume(agent, saved);
    expect(toldTo(model)).toContain('refunded');
    await resume(agent, saved);
    expect(toldTo(model)).toContain('already run');
    expect(refundsMade).toEqual([REFUND]);
  });
});

describe('LangChain', () => {
  const thread = { configurable: { thread_id: 'sample' } };
  const question = { messages: [{ role: 'user', content: 'Refund it' }] };
  const modelOf = () =>
    new FakeToolCallingModel({ toolCalls: [[{ name: 'refund', args: REFUND, id: 'call_1' }], []] });
  const toldIn = ({ messages }) => messages.find(({ type }) => type === 'tool').content;

  test('a denial reaches the model with the note', async () => {
    const { world, signoff, billerOf } = await setUp('langchain');
    const run = billerOf(signoff, modelOf()).invoke(question, thread);
    await denyWithNote(world, 'Ask the customer first');
    expect(toldIn(await run)).toContain('Ask the customer first');
    expect(refundsMade).toEqual([]);
  });

  test('a replay from the checkpoint before the tool does not run it again', async () => {
    const { world, signoff, billerOf } = await setUp('langchain');
    const model = modelOf();
    const agent = billerOf(signoff, model);
    const run = agent.invoke(question, thread);
    await answer(world, 'Approve');
    expect(toldIn(await run)).toContain('refunded');

    let checkpoint;
    for await (const state of agent.graph.getStateHistory(thread))
      if (state.next.includes('tools')) checkpoint = state.config;
    model.index = 1;
    expect(toldIn(await agent.invoke(null, checkpoint))).toContain('already run');
    expect(refundsMade).toEqual([REFUND]);
  });
});

test('plain Python runs an approved call and is told of a denied one', async ({ skip }) => {
  skip(spawnSync('python3', ['--version']).status !== 0, 'python3 is not installed');
  const world = await startWorld();
  const env = { PATH: process.env.PATH, SIGNOFF_URL: world.url, SIGNOFF_KEY: keyOf('biller') };
  const refund = (invoice) => start('python3', ['examples/agents/plain.py', invoice, '120'], { env });

  const approved = refund('INV-1');
  await answer(world, 'Approve');
  expect(JSON.parse((await approved).stdout)).toEqual({ invoice: 'INV-1', refunded: 120 });
  await world.chat.card('billing', 'Completed');

  const denied = refund('INV-2');
  await denyWithNote(world, 'Ask the customer first');
  expect(JSON.parse((await denied).stdout)).toEqual({ signoff: 'denied', message: 'Ask the customer first' });

  const noted = refund('INV-3');
  await world.chat.card('billing', 'INV-3');
  await approveWithNote(world, 'Apologise too');
  expect(JSON.parse((await noted).stdout)).toMatchObject({ signoff_note: 'Apologise too' });
  expect(await statesIn(world)).toEqual(['completed', 'denied', 'completed']);
});

import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isNotice, NoEffectError, Signoff } from '../../src/client/index.ts';
import { keyOf, REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { answer, approveWithNote, clientOf, denyWithNote, editAndApprove, statesIn } from './support.ts';

const SMALL = { invoice: 'INV-1001', amount: 5 };

async function setUp({ client, ...options } = {}) {
  const world = await startWorld(options);
  const signoff = clientOf(world, client);
  const tool = vi.fn(async ({ amount }) => ({ refunded: amount }));
  return { world, signoff, tool, refund: signoff.guard('refunds.create', tool) };
}

describe.each(PLATFORMS)('on %s', (on) => {
  test('a function runs only after Approve, and a denial comes back with the note', async () => {
    const { world, tool, refund } = await setUp({ on });
    const approved = refund(REFUND);
    await world.chat.card('billing');
    expect(tool).not.toHaveBeenCalled();
    await answer(world, 'Approve');
    expect(await approved).toEqual({ refunded: 120 });
    await world.chat.card('billing', 'Completed');

    const denied = refund({ ...REFUND, amount: 130 });
    await denyWithNote(world, 'Ask the customer first');
    expect(isNotice(await denied)).toBe(true);
    expect((await denied).message).toMatch(/^ana denied this call.*Ask the customer first$/);
    expect(tool).toHaveBeenCalledOnce();
  });

  test('an edited call runs with the edited arguments', async () => {
    const { world, refund } = await setUp({ on });
    const result = refund(REFUND);
    await editAndApprove(world, 'amount', '80');
    expect(await result).toEqual({ refunded: 80 });
    expect(await statesIn(world)).toEqual(['superseded', 'completed']);
  });
});

test('a note that is given with Approve comes back with the result, and is no part of the evidence', async () => {
  const warn = vi.fn();
  const { world, signoff } = await setUp({ client: { warn } });
  let amount = 100;
  async function resultOf(returned, options) {
    const result = signoff.guard('refunds.create', () => returned, options)({ ...REFUND, amount: ++amount });
    await world.chat.card('billing', `amount: ${amount}`);
    await approveWithNote(world, 'Apologise too');
    return result;
  }
  const evidence = vi.fn();
  expect(await resultOf({ id: 7 }, { evidence })).toEqual({ id: 7, signoff_note: 'Apologise too' });
  expect(evidence).toHaveBeenCalledWith({ id: 7 });
  expect(await resultOf('Done')).toBe('Done\n\nThe approver’s note: Apologise too');
  expect(await resultOf(undefined)).toEqual({ signoff_note: 'Apologise too' });
  expect(await resultOf([1], { withNote: (list, note) => [...list, note] })).toEqual([1, 'Apologise too']);
  expect(warn).not.toHaveBeenCalled();
  expect(await resultOf([1])).toEqual([1]);
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('withNote'));
});

test('what runs is what was approved, whatever becomes of the caller’s object', async () => {
  const { world, refund } = await setUp();
  const args = { ...REFUND };
  const result = refund(args);
  await world.chat.card('billing');
  args.amount = 9_000;
  await answer(world, 'Approve');
  expect(await result).toEqual({ refunded: 120 });
});

test('attempts that share a call id run the function once between them', async () => {
  const { world, tool, refund } = await setUp();
  const attempts = Array.from({ length: 5 }, () => refund(REFUND, { call_id: 'a/b ü?' }));
  await answer(world, 'Approve');
  expect((await Promise.all(attempts)).filter(isNotice)).toHaveLength(4);
  expect(tool).toHaveBeenCalledOnce();
  await expect(refund(SMALL, { call_id: 'a/b ü?' })).rejects.toMatchObject({ code: 'call_id_reused' });
});

test('a wait outlives a restart, and so does a result', async () => {
  const { world, signoff } = await setUp();
  let restarted;
  const result = signoff.run({ tool: 'refunds.create', args: REFUND }, () => {
    return new Promise((resolve) => {
      restarted = world.restart(() => resolve('ran'));
    });
  });
  await world.chat.card('billing');
  await world.restart();
  await answer(world, 'Approve');
  expect(await result).toBe('ran');
  await restarted;
  expect(await statesIn(world)).toEqual(['completed']);
});

test('lost answers and a busy proxy neither skip the function nor repeat it', async () => {
  let sent = 0;
  async function through(send) {
    const turn = sent++ % 3;
    if (turn === 0) return { status: 503, text: '<html>Busy</html>' };
    const answered = await send();
    if (turn === 1) throw new Error('socket hang up');
    return answered;
  }
  const { world, tool, refund } = await setUp({ client: { through } });
  expect(await refund(SMALL)).toEqual({ refunded: 5 });
  expect(tool).toHaveBeenCalledOnce();
  expect(await statesIn(world)).toEqual(['completed']);
});

test('a write that throws is unknown, unless it says that it had no effect', async () => {
  const { world, signoff } = await setUp();
  const throwing = (tool, args, error) =>
    expect(signoff.run({ tool, args }, () => Promise.reject(error))).rejects.toBe(error);
  await throwing('refunds.create', SMALL, new NoEffectError('No such invoice'));
  await throwing('refunds.create', SMALL, new Error('A timeout, and a \0 that JSON cannot carry'));
  await throwing('invoices.list', {}, new Error('A timeout'));
  expect(await statesIn(world)).toEqual(['failed', 'unknown', 'failed']);
});

test('a result is put on record only as far as evidence says, and lands even when that cannot', async () => {
  const { signoff } = await setUp();
  const recorded = async (call_id, evidence) => {
    await signoff.run({ call_id, tool: 'invoices.list', args: {} }, () => ({ count: 2 }), { evidence });
    return (await signoff.readCall(call_id)).result;
  };
  expect(await recorded('none')).toEqual({ outcome: 'succeeded' });
  expect(await recorded('some', ({ count }) => count)).toEqual({ outcome: 'succeeded', evidence: 2 });
  expect(await recorded('huge', () => 'x'.repeat(1_100_000))).toEqual({ outcome: 'succeeded' });
  expect(await recorded('bigint', () => 1n)).toEqual({ outcome: 'succeeded' });
  expect(await recorded('throws', ({ no }) => no.such)).toEqual({ outcome: 'succeeded' });
});

test('an abort withdraws the call, unless it has an id by which to come back', async () => {
  const { world, tool, refund } = await setUp();
  for (const [amount, call_id] of [[101], [102, 'kept']]) {
    const waiting = new AbortController();
    const result = refund({ ...REFUND, amount }, { call_id, signal: waiting.signal });
    await world.chat.card('billing', new RegExp(`\\b${amount}\\b`));
    waiting.abort(new Error('Enough'));
    await expect(result).rejects.toThrow('Enough');
  }
  expect(await statesIn(world)).toEqual(['cancelled', 'pending']);
  expect(tool).not.toHaveBeenCalled();
});

test('a claim whose answer was lost to an abort is closed, not left to become unknown', async () => {
  const waiting = new AbortController();
  async function through(send) {
    const answered = await send();
    if (waiting.signal.aborted) return answered;
    waiting.abort();
    throw new Error('socket hang up');
  }
  const { world, refund } = await setUp({ client: { through } });
  await expect(refund(SMALL, { signal: waiting.signal })).rejects.toMatchObject({ name: 'AbortError' });
  expect(await statesIn(world)).toEqual(['failed']);
});

test('the model is told of a bad argument, a secret, an expiry and a pause', async () => {
  const { world, tool, refund } = await setUp();
  expect((await refund({ ...REFUND, amount: '5' })).message).toContain('/args/amount must be number');
  expect(await refund({ ...SMALL, memo: keyOf('biller') })).toMatchObject({ signoff: 'contains_secret' });

  const unanswered = refund(REFUND);
  await world.chat.card('billing');
  await world.advance(25 * 3_600_000);
  expect(await unanswered).toMatchObject({ signoff: 'expired' });

  await world.chat.as('ana').type('billing', 'pause biller');
  expect(await refund(SMALL)).toEqual({
    signoff: 'paused',
    message: 'This call was not run. ana paused biller.',
  });
  expect(tool).not.toHaveBeenCalled();
});

test('a tool that Signoff runs is awaited, and the function is left alone', async () => {
  const provider = createServer((_request, response) =>
    response.setHeader('content-type', 'application/json').end('{"id": "re_1"}'),
  );
  await new Promise((resolve) => provider.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void provider.close());
  const http = { method: 'POST', url: `http://127.0.0.1:${provider.address().port}/refunds` };
  const { world, tool, refund } = await setUp({ config: { tools: { 'refunds.create': { http } } } });

  const asked = refund(REFUND);
  await answer(world, 'Approve');
  for (const result of [await asked, await refund(SMALL)]) {
    expect(result).toMatchObject({ signoff: 'completed', message: 'Signoff ran this call.' });
    expect(JSON.stringify(result.evidence)).toContain('re_1');
  }
  expect(tool).not.toHaveBeenCalled();
});

test('a wrong key or address is an error that names the cause', async () => {
  const { world, tool } = await setUp();
  const { url } = world;
  const calling = (options) =>
    new Signoff({ url, key: keyOf('biller'), firstContactMs: 0, ...options }).guard(
      'invoices.list',
      tool,
    )({});
  await expect(calling({ key: 'wrong' })).rejects.toMatchObject({ code: 'unauthorized' });
  expect(() => calling({ key: '' })).toThrow('Set SIGNOFF_KEY');
  expect(() => calling({ url: 'localhost:3000' })).toThrow('Set SIGNOFF_URL');
  const transport = async () => ({ status: 200, text: '<html>Welcome</html>' });
  await expect(calling({ transport })).rejects.toThrow('not as Signoff does');
  await world.restart(() => expect(calling()).rejects.toThrow('ECONNREFUSED'));
  expect(tool).not.toHaveBeenCalled();

  await calling({ url: ` ${world.url}/ `, key: `${keyOf('biller')}\r\n` });
  expect(tool).toHaveBeenCalledOnce();
});

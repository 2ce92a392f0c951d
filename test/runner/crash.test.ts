import { describe, expect, test } from 'vitest';
import { until } from '../support/world.ts';
import { SMALL, startPayments, verifyAt } from './provider.ts';

/** Kills the server when the provider has made the refund and has yet to answer. */
async function crash(tool) {
  const world = await startPayments({ process: true, tool });
  const { biller, provider } = world;
  provider.on['POST /refunds'] = (request) => {
    const [made] = provider.effects;
    return made && made.key === request.headers['idempotency-key']
      ? [200, made]
      : void provider.refund(request);
  };
  const task = await biller.startTask();
  const call = await biller.submit({ args: SMALL, ...task.within });
  await until(() => expect(provider.effects).toHaveLength(1));
  await world.restart();
  return { ...world, task, call: await biller.read(call, 30) };
}

describe('after kill -9 between the provider’s acceptance and the stored result', { timeout: 90_000 }, () => {
  test('the read-back verifies the one effect', async () => {
    const { call, provider } = await crash((url) => ({ verify: verifyAt(url) }));
    expect(call).toMatchObject({ state: 'verified', result: { check: { evidence: { body: SMALL } } } });
    expect(provider.sentTo('POST /refunds')).toHaveLength(1);
  });

  test('with no verify, the task needs reconciling and a person is asked', async () => {
    const { biller, call, chat, provider, task } = await crash();
    expect(call).toMatchObject({
      state: 'unknown',
      state_reason: expect.stringContaining('Signoff stopped'),
    });
    await until(async () =>
      expect(await biller.get(task.path)).toMatchObject({ state: 'reconciliation_required' }),
    );
    await chat.card('billing', 'Outcome unknown');
    expect(provider.requests).toHaveLength(1);
  });

  test('an idempotent call is sent again under the same key', async () => {
    const { call, provider } = await crash(() => ({ idempotent: true }));
    expect(call.state).toBe('completed');
    expect(provider.requests).toHaveLength(2);
    expect(provider.effects).toHaveLength(1);
  });
});

import { expect, test } from 'vitest';
import { textAt, verify } from '../audit/support.ts';
import { startWorld } from '../support/world.ts';

const refund = (amount) => ({ tool: 'refunds.create', args: { invoice: `INV-${amount}`, amount } });
const small = {
  tools: 'refunds.create',
  when: 'args.amount <= 50',
  decision: 'allow',
  limit: { calls: 1, per: '1h' },
};
const large = {
  name: 'large',
  tools: 'refunds.create',
  when: 'args.amount > 1000',
  decision: 'ask',
  reason: 'a lot',
};

test('a rule goes by its name wherever it stands, and a reload that breaks a test is refused', async () => {
  const tests = [{ agent: 'biller', ...refund(51), expect: 'ask' }];
  const world = await startWorld({ on: ['slack', 'teams'], config: { rules: [small, large], tests } });
  const { biller } = world;
  expect(await biller.submit(refund(1))).toMatchObject({ state: 'allowed' });
  expect((await biller.submit(refund(2000))).snapshot).toMatchObject({ matched_rule: 2, rule_name: 'large' });
  for (const chat of [world.slack, world.teams]) await chat.card('billing', /a lot \(rule large\)/i);

  await world.reload({ rules: [large, { ...small, name: 'small' }] });
  expect((await biller.submit(refund(2))).decision.reason).toContain('the limit of rule small');
  await biller.submit(refund(3000));
  expect(await textAt(world, '/metrics')).toContain('signoff_decisions_total{rule="large",decision="ask"} 2');
  expect(await textAt(world, '/audit/events')).toContain('"rule":1,"rule_name":"large"');
  expect(await verify(world)).toMatchObject({ code: 0 });

  await expect(world.reload({ rules: [{ name: 'all', tools: '*', decision: 'allow' }] })).rejects.toThrow(
    'tests[0]: fails: refunds.create should get ask, but rule all says allow',
  );
  expect(await biller.submit(refund(51))).toMatchObject({ state: 'pending' });
});

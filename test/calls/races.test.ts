import { expect, test } from 'vitest';
import { postgresAvailable } from '../support/database.ts';
import { REFUND } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

test.skipIf(!postgresAvailable)(
  'across two processes there is one decision, and one claim wins',
  async () => {
    const world = await startWorld({ database: 'postgres' });
    const { chat } = world;
    const replicas = [world.replicas[0], await world.addReplica({ process: true })];
    const agents = replicas.map((via) => world.agent('biller', via));

    for (let round = 0; round < 8; round++) {
      const invoice = `INV-${round}.`;
      const [here, there] = round % 2 ? replicas : replicas.toReversed();
      const call = await agents[round % 2].submit({ args: { ...REFUND, invoice } });
      const card = await chat.card('billing', invoice);
      const claims = Array.from({ length: 50 }, (_, index) =>
        agents[index % 2].claim(call, { claim_id: `attempt-${index}`, wait: 30 }),
      );
      const raced = round >= 2;
      await Promise.all([
        chat.as('ana').click(card, 'Approve', { via: here }),
        raced && chat.as('ben').click(card, 'Deny', { via: there }),
      ]);

      const codes = (await Promise.all(claims)).map(({ code }) => code ?? 'won').sort();
      const { votes } = await agents[0].read(call);
      expect(votes).toHaveLength(1);
      expect(codes).toEqual(
        votes[0].vote === 'approve' ? [...Array(49).fill('claimed'), 'won'] : Array(50).fill('denied'),
      );
      expect((await world.history(call.ref)).filter((type) => type === 'call.refused')).toHaveLength(
        raced ? 1 : 0,
      );
    }

    const twins = await Promise.all(
      Array.from({ length: 20 }, (_, index) => agents[index % 2].submit({ call_id: 'twin' })),
    );
    expect(twins.map(({ http }) => http).sort()).toEqual([...Array(19).fill(200), 201]);

    await world.reload({ rules: [{ tools: ['*'], decision: 'deny' }] });
    expect((await agents[1].submit({ tool: 'invoices.list', args: {} })).state).toBe('denied');
  },
);

test.skipIf(!postgresAvailable)(
  'calls that another replica has closed do not crowd a new one out of its card',
  async () => {
    const world = await startWorld({ database: 'postgres' });
    const elsewhere = world.agent('biller', await world.addReplica());
    const calls = await Promise.all(Array.from({ length: 20 }, () => world.biller.submit()));
    await Promise.all(calls.map((call) => elsewhere.withdraw(call)));
    await world.biller.submit({ args: { ...REFUND, invoice: 'INV-ALONE' } });
    await world.chat.card('billing', 'INV-ALONE');
  },
);

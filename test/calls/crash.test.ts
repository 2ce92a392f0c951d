import { expect, test } from 'vitest';
import { DATABASE_KINDS } from '../support/database.ts';
import { startWorld } from '../support/world.ts';

test.each(DATABASE_KINDS)(
  'kill -9 between any two steps loses nothing that was confirmed, on the %s database',
  { timeout: 240_000 },
  async (database) => {
    const world = await startWorld({ database, process: true });
    const { biller, slack } = world;

    // Slack has taken the post, and the process dies without having learned of it.
    slack.sim.fail({ method: 'chat.postMessage', kind: 'drop', applied: true });
    const lift = slack.sim.fail({
      method: 'conversations.history',
      kind: 'stall',
      times: Number.POSITIVE_INFINITY,
    });
    const call = await biller.submit();
    const oldCard = await slack.card('billing');
    await world.restart(lift);
    expect(await biller.read(call)).toEqual({ ...call, http: 200 });

    await slack.as('ana').click(oldCard, 'Approve');
    await world.restart();
    expect(await biller.claim(call)).toMatchObject({ http: 200, votes: [{ person: 'ana' }] });

    await world.restart();
    expect(await biller.claim(call, { claim_id: 'attempt-2' })).toMatchObject({ http: 409, code: 'claimed' });
    expect((await biller.report(call)).state).toBe('completed');

    await world.restart();
    expect((await biller.read(call)).state).toBe('completed');
    await slack.card('billing', 'Completed', 30_000);
    expect(slack.cards('billing')).toHaveLength(1);
  },
);

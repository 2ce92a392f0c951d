import { expect, test } from 'vitest';
import { REFUND, slackChannel, teamsChannel } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const conversations = (name) => ({ slack: slackChannel(name), teams: teamsChannel(name) });

test.each(PLATFORMS)(
  'on %s, a conversation that the config gives to another channel stops showing what was posted for the old one',
  async (on) => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    await biller.submit();
    await chat.as('ana').click(await chat.card('billing', REFUND.invoice), 'Deny');
    await chat.card('billing', /Denied.*INV-1001/s);
    await world.settled();

    await world.reload({ channels: { billing: conversations('random'), support: conversations('billing') } });
    await world.settled();
    expect(chat.cards('billing')).toHaveLength(1);
    expect(chat.cards('billing')[0].text).not.toContain(REFUND.invoice);
  },
);

test('a config that leaves a conversation its name takes nothing down there', async () => {
  const world = await startWorld();
  await world.sql(
    `insert into copies values ('reply/1', 'slack', 'CSUPPORT', 'CSUPPORT', '1.0', '', true, false, 0)`,
  );
  await world.reload({ channels: { billing: conversations('random') } });
  await world.advance(60_000);
  await world.settled();
  expect(world.slack.sim.requests.map(({ method }) => method)).not.toContain('chat.update');
});

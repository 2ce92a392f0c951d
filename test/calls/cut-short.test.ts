import { expect, test } from 'vitest';
import { postgresAvailable } from '../support/database.ts';
import { startWorld, until } from '../support/world.ts';

test.skipIf(!postgresAvailable)(
  'an edit that landed just before kill -9 is undone when the task goes back',
  async () => {
    const world = await startWorld({ on: 'teams', process: true, database: 'postgres' });
    const { admin, biller, teams } = world;
    await biller.post('/v1/tasks', { task_id: 'chase', outcome: 'Chase overdue invoices', notify: 'all' });
    const before = await teams.card('billing', 'Waiting: task');
    await world.settled();

    teams.sim.faults.add({ on: 'update', applied: true, stallMs: 60_000 });
    await admin.post('/admin/commands', { command: 'pause', target: 'biller' });
    await teams.card('billing', 'Blocked: task');
    // The pause ends before any server takes the job again, so the card is due to show what it last stored.
    await world.restart(() => world.sql('delete from holds'));
    await until(() => expect(teams.cards('billing').map(({ text }) => text)).toEqual([before.text]));
  },
);

test('a post in doubt is found in the channel, though the task has since become private', async () => {
  const { biller, slack } = await startWorld();
  slack.sim.fail({ method: 'chat.postMessage', kind: 'drop', applied: true });
  const lift = slack.sim.fail({
    method: 'conversations.history',
    kind: 'http',
    times: Number.POSITIVE_INFINITY,
  });
  const { within } = await biller.startTask({ notify: 'all' });
  await slack.card('billing');
  await biller.post('/v1/memories', { text: 'Prefers mornings', owner: 'ana', ...within });
  lift();
  await slack.card('billing', 'no longer shown here');
});

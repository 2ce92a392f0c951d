import { expect, onTestFinished, test } from 'vitest';
import { postgresAvailable } from '../support/database.ts';
import { startWorld, until } from '../support/world.ts';

/** Holds up the end of the server's next drawing, as a lost database would. Resolves, once it is held, to its release. */
function holdNextFinish({ replicas: [{ core }] }, subject = '') {
  const { store } = core;
  const { finishJob } = store;
  return new Promise((held) => {
    store.finishJob = (finished) => {
      if (finished.job.kind !== 'draw' || !finished.job.subject.startsWith(subject))
        return finishJob(finished);
      store.finishJob = finishJob;
      return new Promise((resolve) => {
        let stored;
        const release = () => {
          stored ??= finishJob(finished);
          resolve(stored);
          return stored;
        };
        onTestFinished(release);
        held(release);
      });
    };
  });
}

/** As many cards as an agent may have open, so that the next is folded. */
async function fillChannel(world) {
  for (let count = 0; count < 20; count++) await world.biller.submit();
  await world.settled();
}

/** Submits one more call, and holds up the end of the drawing that posts its summary. */
async function holdSummary(world) {
  const folding = holdNextFinish(world);
  const call = await world.biller.submit();
  const releaseFolding = await folding;
  const summary = holdNextFinish(world);
  await releaseFolding();
  const release = await summary;
  await world.chat.card('billing', '1 more call waiting');
  return { call, release };
}

const endLeases = (world) => world.sql("update jobs set run_at = 0 where kind = 'draw'");
const headings = (chat) => chat.cards('billing').map(({ text }) => /\w+/.exec(text)[0]);
const show = (chat, wanted) => until(() => expect(headings(chat)).toEqual(wanted));

test.each(['the other has ended', 'the call has ended', 'the other is about to end'])(
  'two Teams posts of one card are both kept true when the first is stored after %s',
  async (moment) => {
    const world = await startWorld({ on: 'teams' });
    const { biller, teams } = world;
    const first = holdNextFinish(world);
    const call = await biller.submit();
    const releaseFirst = await first;
    const second = holdNextFinish(world);
    await endLeases(world);
    const releaseSecond = await second;

    if (moment !== 'the other is about to end') await releaseSecond();
    if (moment === 'the call has ended') {
      await biller.withdraw(call);
      await show(teams, ['biller', 'Cancelled']);
      await world.settled();
    }
    await releaseFirst();
    await releaseSecond();
    if (moment !== 'the call has ended') await biller.withdraw(call);
    await show(teams, ['Cancelled', 'Cancelled']);
    await world.settled();
  },
);

test('a summary that is stored after its burst is over is ended too', async () => {
  const world = await startWorld({ on: 'teams' });
  const { biller, teams } = world;
  await fillChannel(world);
  const { call, release } = await holdSummary(world);
  await biller.withdraw(call);
  await endLeases(world);
  await world.settled();
  await release();
  await teams.card('billing', 'is over');
  await world.settled();
  expect(await world.sql("select message from copies where subject like 'burst/%'")).toEqual([]);
});

test.skipIf(!postgresAvailable).each(['before', 'after'])(
  'an old edit that lands on a newer one is undone, when it is stored %s the newer',
  async (order) => {
    const world = await startWorld({ database: 'postgres' });
    const { biller, slack } = world;
    const call = await biller.submit();
    const card = await slack.card('billing');
    await world.settled();
    const land = slack.sim.fail({ method: 'response_url', kind: 'stall' });
    await slack.as('ana').click(card, 'Approve');
    await until(() => expect(slack.sim.requests.map(({ method }) => method)).toContain('response_url'));
    await biller.claim(call);
    await biller.report(call);

    const other = await world.addReplica();
    const finishes = [holdNextFinish(world), holdNextFinish({ replicas: [other] })];
    await until(async () => {
      if (headings(slack)[0] === 'Completed') return;
      await endLeases(world);
      await other.sweep();
      throw new Error('The other replica has not drawn it');
    });
    await finishes[1];
    land();
    await show(slack, ['Approved']);
    const releases = await Promise.all(finishes);
    for (const release of order === 'before' ? releases : releases.toReversed()) await release();
    await show(slack, ['Completed']);
  },
);

test('a card that is gone and posted anew takes the place of the old one', async () => {
  const world = await startWorld();
  const { biller, slack } = world;
  await biller.submit();
  await slack.card('billing');
  await world.settled();
  await world.sql("update copies set message = '1.000000', digest = ''");
  await world.reload({ groups: { leads: ['ana', 'ben', 'cy'] } });
  await show(slack, ['biller', 'biller']);
  await world.settled();
  expect(await world.sql("select message from copies where subject not like 'config/%'")).toEqual([
    { message: slack.cards('billing')[1].raw.id },
  ]);
});

test('cards that were posted are remembered when the database fails before the drawing has ended', async () => {
  const world = await startWorld({ on: 'teams' });
  const { biller, teams } = world;
  await teams.sim.uninstall(teams.channels.billing);
  await world.sql(`alter table events add constraint down check (type <> 'call.undelivered')`);
  const call = await biller.submit();
  await until(async () => expect(await world.sql('select from jobs where failures > 0')).toHaveLength(1));
  await world.sql('alter table events drop constraint down');
  await until(async () => expect((await biller.read(call)).undelivered).toHaveLength(1));

  await biller.withdraw(call);
  await teams.card('@ben', 'Cancelled');
  expect(teams.cards('@ben')).toHaveLength(1);
});

test('a Slack summary whose answer was lost is found and ended, though its calls were answered meanwhile', async () => {
  const world = await startWorld();
  const { biller, slack } = world;
  await fillChannel(world);
  slack.sim.fail({ kind: 'drop', applied: true, method: 'chat.postMessage', times: 1 });
  const { call, release } = await holdSummary(world);
  await biller.withdraw(call);
  await release();
  await slack.card('billing', 'burst of calls from biller is over');
  expect(slack.cards('billing')).toHaveLength(21);
});

test('an orphan whose adoption was cut short is adopted at its next press', async () => {
  const world = await startWorld({ on: 'teams' });
  const { biller, teams } = world;
  teams.sim.faults.add({ on: 'post', drop: true, applied: true });
  const call = await biller.submit();
  await show(teams, ['biller', 'biller']);
  await biller.withdraw(call);
  await show(teams, ['biller', 'Cancelled']);
  await world.settled();

  const press = () => teams.as('ana').click(teams.cards('billing')[0], 'Deny');
  await world.sql(`alter table jobs add constraint down check (kind <> 'adopt')`);
  await press();
  await until(() => expect(world.logs.join()).toContain('could not be handled'));
  await world.sql('alter table jobs drop constraint down');
  await press();
  await show(teams, ['Cancelled', 'Cancelled']);
});

/** Posts a summary that Slack holds up until its burst is over and it has been looked for. Returns what lands it. */
async function stallSummary(world) {
  const { biller, slack } = world;
  const posts = () => slack.sim.requests.filter(({ method }) => method === 'chat.postMessage').length;
  const before = posts();
  const land = slack.sim.fail({ method: 'chat.postMessage', kind: 'stall' });
  const call = await biller.submit();
  await until(() => expect(posts()).toBe(before + 1));
  await biller.withdraw(call);
  await until(
    async () => expect(await world.sql("select from jobs where subject = 'burst/biller'")).toEqual([]),
    60_000,
  );
  return land;
}

const summaries = ({ slack }) => headings(slack).slice(20);

test('a Slack summary that lands late is ended, though the search found an earlier burst’s', async () => {
  const world = await startWorld();
  const { biller, slack } = world;
  await fillChannel(world);
  const earlier = await biller.submit();
  await slack.card('billing', '1 more call waiting');
  await biller.withdraw(earlier);
  await slack.card('billing', 'is over');
  await world.settled();

  (await stallSummary(world))();
  await until(() => expect(summaries(world)).toEqual(['A', 'biller']));
  await world.advance(60_000);
  await until(() => expect(summaries(world)).toEqual(['A', 'A']));
});

test('a Slack summary that is adopted while another is being ended is ended too', async () => {
  const world = await startWorld();
  const { biller, slack } = world;
  await fillChannel(world);
  const land = await stallSummary(world);
  const call = await biller.submit();
  await slack.card('billing', '1 more call waiting');
  await world.settled();
  const ending = holdNextFinish(world, 'burst/biller');
  await biller.withdraw(call);
  const release = await ending;

  land();
  await until(() => expect(summaries(world)).toEqual(['A', 'biller']));
  await world.sql("update jobs set run_at = 0 where kind = 'search'");
  const looking = "select from jobs where kind = 'search' and (run_at = 0 or owner is not null)";
  await until(async () => expect(await world.sql(looking)).toEqual([]));
  await release();
  await until(() => expect(summaries(world)).toEqual(['A', 'A']));
  await world.settled();
  expect(await world.sql("select from copies where subject = 'burst/biller'")).toEqual([]);
});

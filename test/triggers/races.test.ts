import { expect, test } from 'vitest';
import { until } from '../support/world.ts';
import { DAY, daily, startAt } from './support.ts';

const NINE = Date.parse('2035-01-01T09:00:00Z');
const many = (count, schedule) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`run-${index}`, schedule]));

/** How many tasks there are, and for how many different pairs of schedule and slot. */
async function tally(world) {
  const [row] = await world.sql(
    'select count(*) as tasks, count(distinct (trigger, slot)) as slots from tasks',
  );
  return row;
}

test.skipIf(process.env.SIGNOFF_TEST_DATABASE === 'embedded')(
  'three processes, and a kill -9 in the middle of a firing, give one task for each slot',
  { timeout: 180_000 },
  async () => {
    const schedules = many(100, daily({ cron: '0,1,2 0 9 * * *', overlap: 'allow' }));
    const world = await startAt({ config: { schedules } });
    await world.replicas.pop().stop();
    const url = new URL(world.env.DATABASE_URL);
    const servers = await Promise.all(
      ['0', '1', '2'].map((name) => {
        url.searchParams.set('application_name', name);
        world.env.DATABASE_URL = url.href;
        return world.addReplica({ process: true });
      }),
    );
    // Holds whichever fires first inside its transaction, with its tasks written and not yet committed.
    await world.sql('create table gate as select true as shut');
    await world.sql(`create function wait_at_gate() returns trigger language plpgsql as $$ begin
      while (select shut from gate) loop perform pg_sleep(0.02); end loop; return null; end $$`);
    await world.sql('create trigger gate after insert on tasks execute function wait_at_gate()');
    await world.jumpTo(NINE);
    const firing = await until(async () => {
      const asleep = await world.sql(
        `select application_name from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`,
      );
      expect(asleep).toHaveLength(1);
      return servers[asleep[0].application_name];
    });
    await firing.kill();
    await world.sql('update gate set shut = false');

    await until(async () => {
      expect(await world.sql(`select 1 from triggers where next_run_at < ${NINE + DAY} limit 1`)).toEqual([]);
    }, 60_000);
    expect(await tally(world)).toEqual({ tasks: 300, slots: 300 });
  },
);

test('a disable racing a firing either stops the run or names it', async () => {
  const schedules = many(20, daily({ overlap: 'allow' }));
  const world = await startAt({ config: { schedules } });
  const names = Object.keys(schedules);
  const disable = async (name) => (await world.control('schedule-disable', name)).text;
  const early = names.slice(0, 10).map(disable);
  await Promise.race(early);
  const firing = world.jumpTo(NINE);
  const receipts = await Promise.all([
    ...early,
    ...names.slice(10, -1).map(disable),
    firing.then(() => disable(names.at(-1))),
  ]);
  await world.advance(DAY);

  const runs = await Promise.all(names.map(world.runs));
  for (const [index, receipt] of receipts.entries()) {
    expect(runs[index].length).toBeLessThan(2);
    expect(receipt).toContain(`Still under way: ${runs[index][0]?.ref ?? 'nothing'}`);
  }
  expect(new Set(runs.map(({ length }) => length))).toEqual(new Set([0, 1]));
});

test('10,000 schedules due at once each start one task', { timeout: 240_000 }, async () => {
  const world = await startAt({ on: 'slack', config: { schedules: many(10_000, daily()) } });
  await world.jumpTo(NINE);
  expect(await tally(world)).toEqual({ tasks: 10_000, slots: 10_000 });
  const status = await world.chat.as('ana').type('billing', 'agent-status');
  expect(status.buttons).toContain('Schedules and triggers (10000)');
});

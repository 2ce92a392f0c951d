import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { DATABASE_KINDS } from '../support/database.ts';
import { REFUND } from '../support/sample.ts';
import { clockAheadBy, startWorld, until } from '../support/world.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const RealDate = Date;
const config = {
  rules: [
    { tools: ['refunds.create'], when: 'args.amount <= 50.0', decision: 'allow' },
    { tools: ['refunds.create'], decision: 'ask', expires_in: '3s', remind_after: 'never' },
  ],
};

/** Sets this process's wall clock, which is the embedded database's too. */
function setProcessClock(ms) {
  class Stepped extends RealDate {
    constructor(...given) {
      super(...(given.length > 0 ? given : [Stepped.now()]));
    }
    static now = () => RealDate.now() + ms;
  }
  vi.stubGlobal('Date', Stepped);
  onTestFinished(() => vi.unstubAllGlobals());
}

const setDatabaseClock = (world, ms) =>
  world.database.kind === 'embedded' ? setProcessClock(ms) : world.sql(clockAheadBy(ms));

const aheadOfWall = async (world) => (await world.sql('select signoff_now() - wall_clock() as ms'))[0].ms;
const noted = (world) =>
  until(async () => expect(await world.sql('select 1 from noted_time where is_called')).toHaveLength(1));

describe.each(DATABASE_KINDS)('on the %s database', (database) => {
  test('when its clock is set back, calls expire on time and not before, across a restart too', async () => {
    const world = await startWorld({ database, config });
    await noted(world);
    const before = await world.biller.submit();
    await setDatabaseClock(world, -2 * MINUTE);
    const after = await world.biller.submit();
    const allowed = await world.biller.submit({ args: { ...REFUND, amount: 5 } });
    expect(await world.biller.claim(allowed)).toMatchObject({ state: 'running' });
    for (const call of [before, after])
      expect(await world.biller.read(call, 15)).toMatchObject({ state: 'expired' });
    await until(() =>
      expect(world.chat.cards('billing').map(({ text }) => /Expired/.test(text))).toEqual([true, true]),
    );
    expect(world.logs.filter((line) => line.includes('clock was set back'))).toHaveLength(1);

    const last = await world.biller.submit();
    await world.restart();
    expect(await world.biller.read(last, 15)).toMatchObject({ state: 'expired' });
    expect(await world.biller.read(allowed)).toMatchObject({ state: 'running' });
    const times = (await world.sql('select at from events order by seq')).map(({ at }) => at);
    expect(Math.min(...times)).toBeGreaterThan(times[0] - 5_000);

    // The wall clock gains on Signoff's time, and they agree at once if it is put right.
    const ahead = await aheadOfWall(world);
    expect(ahead).toBeGreaterThan(MINUTE);
    expect(ahead).toBeLessThan(2 * MINUTE - 200);
    await setDatabaseClock(world, 0);
    expect(await aheadOfWall(world)).toBeLessThan(100);
  });

  test('a clock that is set forward is followed, and so is one that comes back from years away', async () => {
    const world = await startWorld({ database, on: [] });
    const call = await world.biller.submit();
    await setDatabaseClock(world, 20_000 * HOUR);
    expect(await world.biller.read(call, 15)).toMatchObject({ state: 'expired' });
    await until(async () =>
      expect(await world.sql('select 1 from noted_time where last_value > wall_clock() - 9000')).toHaveLength(
        1,
      ),
    );
    await setDatabaseClock(world, 0);
    await until(() => expect(world.logs.join('')).toContain('set back by over a day'));
    expect(await aheadOfWall(world)).toBeLessThan(100);
  });
});

test.runIf(DATABASE_KINDS.includes('postgres'))(
  'the process’s own clock moves no deadline, tick or pause between tries',
  async () => {
    const world = await startWorld({ database: 'postgres', config });
    const recover = world.chat.outage();
    const call = await world.biller.submit();
    await until(async () => expect(await world.sql('select 1 from jobs where failures > 0')).not.toEqual([]));
    setProcessClock(-2 * MINUTE);
    recover();
    expect(await world.biller.read(call, 15)).toMatchObject({ state: 'expired' });
    await world.biller.submit({ args: { ...REFUND, invoice: 'INV-2' } });
    await world.chat.card('billing', 'INV-2');

    await world.reload({ rules: [] });
    const waiting = await world.biller.submit();
    const { store } = world.replicas[0].core;
    const now = store.now();
    setProcessClock(20_000 * HOUR);
    expect(store.now() - now).toBeLessThan(MINUTE);
    expect(await world.biller.read(waiting, 2)).toMatchObject({ state: 'pending' });
  },
);

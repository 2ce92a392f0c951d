import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MOST_PERSISTENT_FAILURES } from '../../src/rules/jobs.ts';
import { DAY, signoff, textAt } from '../audit/support.ts';
import { ADMIN_KEY, AUDIT_KEY, REFUND } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const MANUAL = fs.readFileSync(new URL('../../docs/operating.md', import.meta.url), 'utf8');
const ALERTS = [...MANUAL.matchAll(/`signoff_(\w+) > (\d+)`/g)];

/** Those of the manual's alerts whose condition holds now. */
async function firing(world) {
  const metrics = await textAt(world, '/metrics');
  return ALERTS.flatMap(([, name, limit]) => {
    const samples = [...metrics.matchAll(new RegExp(`^signoff_${name}(?:{.*})? (.*)$`, 'gm'))];
    expect(samples, name).not.toEqual([]);
    return samples.some(([, value]) => Number(value) > Number(limit)) ? name : [];
  });
}

const jobs = (world, ...args) =>
  signoff({ SIGNOFF_URL: world.url, SIGNOFF_ADMIN_KEY: ADMIN_KEY }, 'jobs', ...args);

const atRest = (world) =>
  until(async () => expect(await world.sql('select from jobs where owner is not null')).toEqual([]));

/** Lets this many days pass, with a run of each job that is due on each. */
async function passDays(world, days) {
  for (let day = 0; day < days; day++) {
    await atRest(world);
    await world.advance(DAY);
  }
  await atRest(world);
}

const LONG = MOST_PERSISTENT_FAILURES + 3;

/** A call whose card is posted, and a function that cancels it, so that the card needs an edit. */
async function cardIn(world) {
  const call = await world.biller.submit();
  await world.chat.card('billing', REFUND.invoice);
  await world.settled();
  return () => world.biller.withdraw(call);
}

const rateLimit = ({ name, sim }) =>
  name === 'slack'
    ? sim.fail({ kind: 'rate_limit', method: 'chat.update', seconds: 1, times: Number.POSITIVE_INFINITY })
    : sim.faults.add({ on: 'update', status: 429, retryAfterSeconds: 1, times: Number.POSITIVE_INFINITY });

const refusal = ({ slack }) =>
  slack.sim.fail({
    kind: 'error',
    method: 'chat.update',
    error: 'account_inactive',
    times: Number.POSITIVE_INFINITY,
  });

/** Makes each read of a card's copies raise an error with this SQLSTATE. Returns the function that mends it. */
async function breakReads(world, code) {
  const [{ definition }] = await world.sql("select pg_get_functiondef('read_copies'::regproc) as definition");
  await world.sql(`create or replace function read_copies(subjects text) returns text language plpgsql
    as $$ begin raise sqlstate '${code}'; end $$`);
  return () => world.sql(definition);
}

test('a job that keeps failing is kept for an operator, who sees it and retries it', async () => {
  const world = await startWorld();
  const cancel = await cardIn(world);
  expect([await firing(world), (await jobs(world)).text]).toEqual([[], 'There are no jobs.']);
  const mend = await breakReads(world, '22000');
  const { ref } = await cancel();
  await passDays(world, LONG);

  expect(await firing(world)).toEqual(['jobs_failed']);
  expect((await jobs(world)).text).toMatch(/^draw +biller +0 +0 +- +1 +internal_error$/m);
  const logged = (words) => world.logs.filter((line) => line.includes(words));
  expect(logged('"A job failed"')).toHaveLength(MOST_PERSISTENT_FAILURES);
  expect(logged('for the last time')).toEqual([expect.stringContaining(`call/${ref}`)]);

  for (const key of [AUDIT_KEY, 'sample-key-of-biller-0123456789'])
    expect((await world.withKey(key).post('/admin/jobs/retry')).http).toBe(401);
  expect(await jobs(world, 'retry', 'drwa')).toEqual({ code: 2, text: expect.stringContaining('"draw"?') });
  expect(await jobs(world, 'retry', 'webhook')).toEqual({ code: 1, text: 'No such job has failed.' });
  expect((await jobs(world, 'retry', '--agent', 'helper')).code).toBe(1);

  await jobs(world, 'retry');
  await until(() => expect(logged('for the last time')).toHaveLength(2));
  await mend();
  expect(await jobs(world, 'Retry', 'DRAW')).toEqual({ code: 0, text: 'Retrying 1 failed job.' });
  await world.chat.card('billing', 'Cancelled');
  await world.settled();
  expect(await firing(world)).toEqual([]);
});

test('an edit that is refused for more than a day fails, and can be discarded', async () => {
  const world = await startWorld();
  const cancel = await cardIn(world);
  refusal(world);
  await cancel();
  await passDays(world, LONG);
  expect((await jobs(world)).text).toMatch(/ 1 +account_inactive$/m);
  expect((await jobs(world, 'discard')).code).toBe(2);
  expect(await jobs(world, 'discard', 'draw')).toEqual({ code: 0, text: 'Discarded 1 failed job.' });
  expect(await firing(world)).toEqual([]);
});

describe('however long it lasts, a card comes true by itself after', () => {
  test.each([
    ...PLATFORMS.flatMap((on) => [
      [`an outage of ${on}`, on, (world) => world[on].outage()],
      [`a rate limit of ${on}`, on, (world) => rateLimit(world[on])],
    ]),
    ['an outage of the database', 'slack', (world) => breakReads(world, '57P03')],
    [
      'an outage of one platform while the other refuses',
      ['teams', 'slack'],
      (world) => refusal(world) && world.teams.outage(),
    ],
  ])('%s, and an alert fires meanwhile', async (_, on, begin) => {
    const world = await startWorld({ on });
    const cancel = await cardIn(world);
    const end = await begin(world);
    await cancel();
    await passDays(world, LONG);
    const alerts = await firing(world);
    expect(alerts).toContain('card_age_seconds');
    expect(alerts).not.toContain('jobs_failed');

    await end();
    await until(async () => {
      await world.advance(60_000);
      expect(world.chat.cards('billing')[0].text).toContain('Cancelled');
    });
  });
});

import { expect, onTestFinished, test } from 'vitest';
import { finishedCall, LEDGER_KEY, verify } from '../audit/support.ts';
import { findPostgres, startPostgres } from '../support/postgres-cluster.ts';
import { ADMIN_KEY, AUDIT_KEY, keyOf } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

const readiness = (world) => world.withKey('').get('/readyz');

test.skipIf(!findPostgres())(
  'with the database down nothing is allowed, a click is told so, and it all recovers alone',
  async () => {
    const cluster = await startPostgres();
    onTestFinished(() => cluster.remove());
    const world = await startWorld({ on: PLATFORMS, env: { DATABASE_URL: cluster.url } });
    const { biller } = world;
    const allowed = await biller.submit({ args: { invoice: 'ARGUMENT-1', amount: 5 } });
    const pending = await biller.submit();
    const cards = await Promise.all(PLATFORMS.map((on) => world[on].card('billing')));
    await expect
      .poll(() => readiness(world))
      .toEqual({ http: 200, ok: true, database: true, slack: true, teams: true });

    await cluster.stop('immediate');
    const refused = await Promise.all([
      biller.submit({ args: { invoice: 'ARGUMENT-2', amount: 5 }, claim_id: 'attempt-1' }),
      biller.submit(allowed.call),
      biller.claim(allowed),
      biller.read(allowed),
      biller.get(`/v1/calls/${allowed.call.call_id}/decision`),
      world.admin.get('/metrics'),
      world.admin.get('/audit/events'),
      world.admin.post('/admin/commands', { command: 'pause', target: 'all' }),
    ]);
    for (const answer of refused) expect(answer).toMatchObject({ http: 503, code: 'unavailable' });
    expect(await readiness(world)).toMatchObject({ http: 503, database: false });
    expect((await world.withKey('').get('/healthz')).http).toBe(200);
    for (const [place, on] of PLATFORMS.entries())
      expect((await world[on].as('ben').press(cards[place], 'Approve')).text, on).toMatch(
        /could not confirm|Try again/,
      );

    await cluster.start();
    await expect.poll(async () => (await readiness(world)).http).toBe(200);
    await expect.poll(async () => (await biller.read(pending)).state).toBe('pending');
    await world.slack.as('ben').click(cards[0], 'Approve');
    expect(await biller.claim(pending, { wait: 20 })).toMatchObject({ http: 200, state: 'running' });
    expect((await verify(world)).code).toBe(0);
    expect(world.logs.join('')).not.toContain('ARGUMENT');
  },
);

test('the log is JSON with no argument or secret, and SIGTERM answers a waiting claim and exits cleanly', async () => {
  const env = { SIGNOFF_LOG_LEVEL: 'trace', SIGNOFF_LEDGER_KEY: LEDGER_KEY };
  const world = await startWorld({ on: PLATFORMS, slack: { transport: 'socket' }, process: true, env });
  const { biller } = world;
  const args = { invoice: 'WRITTEN-1', amount: 120, memo: 'WRITTEN memo' };
  await biller.submit({ call_id: 'WRITTEN-id', args, summary: 'WRITTEN summary' });
  for (const chat of [world.slack, world.teams]) await chat.as('ana').type('billing', 'WRITTEN words');
  const review = await world.teams.as('ana').press(await world.teams.card('billing', 'WRITTEN-1'), 'Review');
  await world.teams.as('ana').press(review, 'Deny', { inputs: { note: 'WRITTEN note' } });
  await finishedCall(world, {}, { evidence: 'WRITTEN evidence' });
  await biller.submit({ args: { WRITTEN: keyOf('biller') } });
  await biller.post('/v1/calls', '{"WRITTEN');
  await world.withKey('WRITTEN-key').get('/v1/calls/WRITTEN');
  for (const authorization of ['', 'Bearer WRITTEN.token.here']) {
    const body = JSON.stringify({ type: 'message', text: 'WRITTEN' });
    await fetch(`${world.url}/api/messages`, {
      method: 'POST',
      headers: { authorization, 'content-type': 'application/json' },
      body,
    });
  }
  for (const chat of [world.slack, world.teams]) chat.outage();

  const call = await biller.submit({ args: { ...args, amount: 121 } });
  const claim = biller.claim(call, { wait: 60 });
  await biller.read(call, 1);
  const asked = performance.now();
  expect(await world.replicas[0].stop()).toEqual([0, null]);
  expect(performance.now() - asked).toBeLessThan(9_000);
  expect(await claim).toMatchObject({ http: 409, code: 'pending' });

  for (const line of world.logs) expect(() => JSON.parse(line), line).not.toThrow();
  const { SLACK_BOT_TOKEN, SLACK_APP_TOKEN, TEAMS_APP_PASSWORD } = world.env;
  for (const kept of [
    'WRITTEN',
    ADMIN_KEY,
    AUDIT_KEY,
    LEDGER_KEY,
    keyOf('biller'),
    SLACK_BOT_TOKEN,
    SLACK_APP_TOKEN,
    TEAMS_APP_PASSWORD,
  ])
    expect(world.logs.join('\n')).not.toContain(kept);
});

import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { ledgerKeyOf } from '../../src/rules/audit/ledger-key.ts';
import { postgresAvailable } from '../support/database.ts';
import { startWorld } from '../support/world.ts';
import {
  auditorOf,
  checkpointIn,
  DAY,
  finishedCall,
  LEDGER_KEY,
  signoff,
  tamper,
  textAt,
  verify,
} from './support.ts';

const signed = { env: { SIGNOFF_LEDGER_KEY: LEDGER_KEY } };
const { publicKey } = ledgerKeyOf(LEDGER_KEY);

test('each kind of tampering is found and named, by an auditor who cannot sign', async () => {
  const world = await startWorld(signed);
  const calls = [];
  for (let made = 0; made < 3; made++) calls.push(await finishedCall(world));
  await world.sql(`select nextval('events_seq_seq')`);
  await verify(world);
  await finishedCall(world);
  const clean = await verify(world, '--key', publicKey);
  expect(clean).toMatchObject({
    code: 0,
    text: expect.stringMatching(/Sealed events +9\n.*\n +Calls checked +4/),
  });
  await expect(world.sql('delete from seals')).rejects.toThrow();

  for (const table of ['events', 'seals', 'calls', 'configs'])
    await world.sql(`create table kept_${table} as table ${table}`);
  const ofCall = `where ref = '${calls[0].ref}'`;
  for (const [statements, finding] of [
    [`update events set actor = 'ana' where seq = 3`, 'Event 3 was changed'],
    [`update events set at = at + 1 where seq = 9`, 'Event 9 was changed'],
    ['delete from events where seq = 3', '1 event was removed after event 2'],
    ['delete from events where seq = 10', '1 event was removed after event 9'],
    [`insert into events values (8, 0, 'call.voted', 'ana')`, 'Event 8 was inserted'],
    [`insert into events values (-1, 0, 'call.voted', 'ana')`, 'Event -1 was inserted'],
    [
      'update events set seq = -seq where seq in (3, 5); update events set seq = 8 + seq where seq < 0',
      'Event 5 was changed, or put in another’s place',
    ],
    ['update seals set sealed_at = 0 where number = 1', 'Seal 1 was changed'],
    ['update seals set signer = null, signature = null', 'are not signed'],
    ['delete from seals where number = 1', 'Seals are missing'],
    [
      `update calls set document = replace(document::text, 'INV-7', 'INV-8')::json ${ofCall}`,
      `Call ${calls[0].ref} no longer matches`,
    ],
    [`delete from calls ${ofCall}`, `Call ${calls[0].ref} of event 2 was removed`],
    [
      `update calls set document = '{"args":{}}', terms = (terms::jsonb || '{"erased":true}')::json ${ofCall}`,
      'was erased, and not by the retention setting',
    ],
    [
      `update configs set config = replace(config::text, '50.0', '90.0')::json`,
      'Config version 1 no longer matches',
    ],
  ]) {
    await tamper(world, statements);
    expect(await verify(world, '--key', publicKey), statements).toMatchObject({
      code: 1,
      text: expect.stringContaining(finding),
    });
    await tamper(
      world,
      ['events', 'seals', 'calls', 'configs']
        .map((table) => `delete from ${table}; insert into ${table} table kept_${table}`)
        .join(';'),
    );
  }
  expect((await verify(world, '--key', publicKey, '--checkpoint', checkpointIn(clean))).code).toBe(0);
});

test('a checkpoint shows a cut tail, and a ledger that the server was made to seal anew', async () => {
  const world = await startWorld(signed);
  await verify(world);
  await finishedCall(world);
  const checkpoint = checkpointIn(await verify(world));
  expect(world.logs.join('')).toMatch(/"checkpoint":"1:[0-9a-f]{64}"/);

  await tamper(
    world,
    'delete from seals where number > 1; delete from events where seq > 1; delete from calls',
  );
  expect((await verify(world)).code).toBe(0);
  expect(await verify(world, '--checkpoint', checkpoint)).toMatchObject({
    code: 1,
    text: expect.stringContaining('The tail was cut'),
  });

  const shorter = checkpointIn(await verify(world));
  await world.advance(DAY);
  await tamper(world, `delete from seals; update events set actor = 'ana'`);
  expect((await verify(world)).text).toContain('over an hour after its events');
  expect(await verify(world, '--checkpoint', shorter)).toMatchObject({
    code: 1,
    text: expect.stringContaining('was rewritten'),
  });
});

test('a tail that was sealed anew gets its warning though it ends in a recent event', async () => {
  const world = await startWorld(signed);
  await verify(world);
  await finishedCall(world);
  await verify(world);
  await world.advance(DAY);
  await world.restart();
  await finishedCall(world);
  expect(await verify(world)).toMatchObject({ code: 0, text: expect.not.stringContaining('over an hour') });

  await tamper(world, `delete from seals where number > 1; update events set actor = 'ana' where seq = 3`);
  expect(await verify(world)).toMatchObject({
    code: 0,
    text: expect.stringMatching(/Seal 2 was made at .*over an hour after its events/),
  });
});

test('it says what is proven with no key, and after the key has changed', async () => {
  const world = await startWorld();
  expect(await verify(world)).toMatchObject({
    code: 0,
    text: expect.stringMatching(/Signed by +nobody.*Without SIGNOFF_LEDGER_KEY/s),
  });
  const rekey = async (key) => {
    await world.restart(() => Object.assign(world.env, { SIGNOFF_LEDGER_KEY: key }));
    await finishedCall(world);
  };

  await rekey(LEDGER_KEY);
  expect(await verify(world)).toMatchObject({ code: 1, text: expect.stringContaining('add --key none') });
  const checkpoint = checkpointIn(await verify(world, '--key', 'none'));

  await rekey('another-sample-ledger-key');
  expect(await verify(world, '--key', 'none')).toMatchObject({
    code: 1,
    text: expect.stringContaining(`add --key ${publicKey}`),
  });
  expect((await verify(world, '--checkpoint', checkpoint)).code).toBe(0);
  const operator = { ...auditorOf(world), SIGNOFF_LEDGER_KEY: 'another-sample-ledger-key' };
  expect(
    (await signoff(operator, 'audit', 'verify', '--key', 'none', '--key', publicKey.toUpperCase())).code,
  ).toBe(0);
  expect((await verify(world, '--checkpoint', 'yesterday')).text).toContain('--checkpoint takes');
});

test('calls of a task still match after its intent changed', async () => {
  const world = await startWorld();
  const task = await world.biller.startTask({ environment: 'laptop' });
  const first = await finishedCall(world, { ...task.within, plan: { b: 1, a: 1e-21 } });
  const revised = await world.biller.post(`${task.path}/intent`, {
    lease: task.lease,
    forbidden_tools: ['notes.*'],
  });
  expect(revised.intent.version).toBe(2);
  const second = await finishedCall(world, task.within);
  expect(await verify(world)).toMatchObject({ code: 0, text: expect.stringMatching(/Calls checked +2/) });
  for (const { ref } of [first, second])
    expect(await world.admin.get(`/audit/calls/${ref}`)).toMatchObject({ matches_ledger: true });
});

test.skipIf(!postgresAvailable)(
  'a late commit is waited for, and replicas seal each event once',
  async () => {
    const world = await startWorld({ ...signed, database: 'postgres' });
    const second = await world.addReplica();
    await verify(world);
    const sql = postgres(world.env.DATABASE_URL, { max: 1 });
    onTestFinished(() => sql.end());
    await sql`begin`;
    await sql`insert into events (at, type, actor) values (signoff_now(), 'sample.late', 'ana')`;
    await finishedCall(world);
    expect(await verify(world)).toMatchObject({ code: 0, text: expect.stringMatching(/Not yet sealed +2/) });
    await sql`commit`;

    const busy = (via, amount) => async () => {
      for (let made = 0; made < 15; made++) {
        await finishedCall({ biller: world.agent('biller', via) }, { args: { invoice: 'INV-8', amount } });
        await textAt(via, '/metrics');
      }
    };
    await Promise.all([world, second, world, second].map((via, place) => busy(via, place)()));
    await expect
      .poll(async () => (await verify(second)).text)
      .toMatch(/verifies.\n +Sealed events +124\n +Not yet sealed +0/);
    expect(await textAt(world, '/metrics')).toContain('signoff_calls_total{agent="biller"} 61');
  },
);

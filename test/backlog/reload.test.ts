import { describe, expect, test } from 'vitest';
import { learnTools } from '../../src/operations/setup/change.ts';
import { confirmGroups } from '../../src/operations/setup/user-groups.ts';
import { idsOf, keyOf, sampleConfig } from '../support/sample.ts';
import { PLATFORMS, until } from '../support/world.ts';
import { ALLOWED, startBacklog } from './support.ts';

const { rules } = sampleConfig();
const NOTE = { tool: 'notes.write', args: {} };

/** None of these bears on a refund of biller's. */
const UNRELATED = {
  'a new person': { people: { gus: idsOf('gus') } },
  'a new operator': { operators: ['oli', 'cy'] },
  'a new group': { groups: { desk: { slack_group: 'SDESK' } } },
  'another agent': { agents: { helper: { approvers: ['ben', 'cy'] } } },
  'another channel': { channels: { support: { outsiders: 'allowed' } } },
  'a new key': { agents: { biller: { key: `${keyOf('biller')}-next` } } },
  'another tool': { tools: { 'notes.write': { effect: 'Writes a note' } } },
  'a rule for another tool': { rules: [{ tools: ['notes.*'], decision: 'deny' }, ...rules] },
};

test('with 10,000 approvals open, a reload or a lesson that touches none of them reads none', async () => {
  const world = await startBacklog({ on: [] });
  const { core } = world.replicas[0];
  await world.seedCalls(10_000, {});
  await world.settled();
  // Jobs are deleted as they end, so each is noted.
  await world.sql('create table drawn (subject text)');
  await world.sql(`create function note_job() returns trigger language plpgsql
    as 'begin insert into drawn values (new.subject); return new; end'`);
  await world.sql(
    `create trigger noted before insert on jobs for each row
      when (new.kind = 'draw' and new.subject not like 'config/%') execute function note_job()`,
  );

  const changes = [
    ...Object.entries(UNRELATED).map(([name, config]) => [name, () => world.reload(config)]),
    ['a Slack group’s members', () => confirmGroups(core, new Map([['SDESK', ['UCY']]]), core.store.now())],
    [
      'a provider’s tools',
      () => learnTools(core, 'files', [{ name: 'files.read', schema: { type: 'object' } }]),
    ],
  ];
  for (const [name, change] of changes) {
    const { kibibytes } = await world.reading(async () => {
      await change();
      await world.settled();
    });
    expect(kibibytes, name).toBeLessThan(200);
    expect(await world.sql('select subject from drawn limit 1'), name).toEqual([]);
  }
});

test('a reload voids all that it touches, however many, and nothing beside them', async () => {
  const world = await startBacklog({
    on: [],
    config: { agents: { helper: { allowed_tools: ['refunds.*'] } } },
  });
  await world.seedCalls(700, ALLOWED);
  await world.seedCalls(300, NOTE);
  await world.seedCalls(300, ALLOWED, { agent: 'helper' });
  await world.reload({ rules: [{ tools: ['refunds.*'], agents: ['bill*'], decision: 'deny' }, ...rules] });
  await world.reload({ people: { gus: idsOf('gus') } });
  await world.settled();
  expect(await world.countsBy("agent || ' ' || state", 'calls')).toEqual({
    'biller cancelled': 700,
    'biller pending': 300,
    'helper allowed': 300,
  });
});

test('putting two rules in another order touches their calls', async () => {
  const allow = { tools: ['notes.write'], decision: 'allow' };
  const deny = { tools: ['notes.*'], decision: 'deny' };
  const world = await startBacklog({ on: [], config: { rules: [allow, deny] } });
  const call = await world.biller.submit(NOTE);
  await world.reload({ rules: [deny, allow] });
  await until(async () => expect((await world.biller.read(call)).state).toBe('cancelled'));
});

describe.each(PLATFORMS)('on %s', (on) => {
  test('a card follows each kind of change that bears on it', async () => {
    const world = await startBacklog({
      on,
      config: { groups: { leads: ['ana', 'seniors'], seniors: ['ben'] } },
    });
    const { biller, chat } = world;
    await biller.submit();
    const shows = (check) => until(() => check(expect(chat.cards('billing').at(0)?.text.toLowerCase())));
    await shows((text) => text.toContain('inv-1001'));

    await world.reload({ groups: { seniors: ['ben', 'oli'] } });
    await shows((text) => text.toContain('oli'));
    await world.reload({ tools: { 'refunds.create': { show: ['amount'] } } });
    await shows((text) => text.not.toContain('inv-1001'));
    await world.reload({ agents: { biller: { deliver: 'both' } } });
    await chat.card('@oli');
    await world.reload({ people: { oli: idsOf('gus') } });
    await chat.card('@gus');
    await world.reload({ rules: [{ tools: ['refunds.*'], decision: 'ask', approvers: ['cy'] }] });
    await chat.card('@cy');
  });
});

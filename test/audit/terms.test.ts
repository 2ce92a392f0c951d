import { expect, test } from 'vitest';
import { allow, sample, startGateway } from '../mcp/support.ts';
import { startWorld } from '../support/world.ts';
import { DAY, finishedCall, verify } from './support.ts';

const setTerm = (path, json) =>
  `update calls set terms = jsonb_set(terms::jsonb, '{${path}}', ${json})::json`;
const ITS_SCHEMA = `(select terms -> 'tool' ->> 'schema' from calls)`;

const ANOTHER_SCHEMA = setTerm(
  'tool,schema',
  `(select to_jsonb(min(digest)) from schemas where digest <> ${ITS_SCHEMA})`,
);
const FALSEHOODS = [
  [setTerm('snapshot,policy_version', `'2'`), 'no longer matches'],
  [setTerm('snapshot,matched_rule', `'9'`), 'no longer matches'],
  [setTerm('snapshot,approval_mode', `'"quorum"'`), 'no longer matches'],
  [setTerm('tool,name', `'"invoices.list"'`), 'no longer matches'],
  [setTerm('digest', `'"0"'`), 'no longer matches'],
  [`update calls set agent = 'helper'`, 'no longer matches'],
  [ANOTHER_SCHEMA, 'names another schema'],
  [`update schemas set schema = '{}' where digest = ${ITS_SCHEMA}`, 'was changed or removed'],
  [`delete from schemas where digest = ${ITS_SCHEMA}`, 'was changed or removed'],
];

const matches = async (world, { ref }) => (await world.admin.get(`/audit/calls/${ref}`)).matches_ledger;

test.each([
  ['a call', false],
  ['an erased call', true],
])('the policy and schema that are shown for %s cannot be falsified', async (_name, erased) => {
  const world = await startWorld({ on: [], config: { retention: '1d' } });
  const call = await finishedCall(world);
  await world.reload({ tools: { 'refunds.create': { schema: { description: 'Reworded since' } } } });
  await verify(world);
  if (erased) await world.advance(2 * DAY);
  expect((await verify(world)).code).toBe(0);
  expect(await matches(world, call)).toBe(erased ? null : true);

  const tables = ['calls', 'schemas'];
  for (const table of tables) await world.sql(`create table kept_${table} as table ${table}`);
  for (const [statement, finding] of FALSEHOODS) {
    await world.sql(statement);
    expect
      .soft(await verify(world), statement)
      .toMatchObject({ code: 1, text: expect.stringContaining(finding) });
    expect.soft(await matches(world, call), statement).toBe(false);
    for (const table of tables) {
      await world.sql(`delete from ${table}`);
      await world.sql(`insert into ${table} table kept_${table}`);
    }
  }
});

test('a schema that only an MCP server gave is bound to its call too', async () => {
  const world = await startGateway({ sample: sample() }, { config: { rules: allow('sample.*') } });
  const call = await world.biller.submit({ tool: 'sample.pid', args: {} });
  expect(await world.biller.read(call, 30)).toMatchObject({ state: 'completed' });
  expect((await verify(world)).code).toBe(0);
  await world.sql(ANOTHER_SCHEMA);
  expect(await verify(world)).toMatchObject({
    code: 1,
    text: expect.stringContaining('names another schema'),
  });
});

import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { allow, connect, sample, startGateway, textOf, toolsFile } from './support.ts';

const text = (more) => ({ type: 'string', ...more });
const point = { type: 'object', properties: { x: { type: 'number', nullable: true } } };

/** By tool: the schema of its argument, a value that its server takes, one that it refuses, and more of the root. */
const CASES = {
  url: [text({ format: 'uri' }), 'https://example.com/wiki/Köln', 5],
  time: [{ oneOf: [text({ format: 'date' }), text({ format: 'date-time' })] }, '2030-03-04T09:00:00', 5],
  draft_04: [
    { minimum: 0, exclusiveMinimum: true },
    1,
    0,
    { $schema: 'http://json-schema.org/draft-04/schema#' },
  ],
  closed_bound: [{ maximum: 5, exclusiveMaximum: false }, 5, 6],
  untyped: [text(), 'a', 5, { type: undefined }],
  nullable_enum: [text({ enum: ['a'], nullable: true }), null, 'b'],
  nullable_ref: [{ $ref: '#/components/point', nullable: true }, null, { x: 'a' }, { components: { point } }],
  tuple: [
    { items: [point, { $ref: '#/properties/a/items/0' }], additionalItems: false },
    [{}, { x: null }],
    [{}, 5],
  ],
  prefix: [
    { prefixItems: [text()], items: false },
    ['a'],
    [5],
    { $schema: 'http://json-schema.org/draft-07/schema#' },
  ],
  malformed: [text({ required: true, description: null, examples: 'a', maxLength: '2' }), 'ab', 'abc'],
  unknown_type: [{ type: 'int', maximum: 5 }, 5, 6, { required: null }],
  any_case: [text({ pattern: '(?i)^[a-z]+$' }), 'Abc', 'A1'],
  groups: [text({ pattern: '\\A(?P<d>\\d{,2})-(?P=d)\\Z' }), '12-12', '12-13'],
  words: [text({ pattern: '^[\\w.-]+ \\w+$' }), 'José 東京', 'a b c'],
  verbose: [text({ pattern: '(?x) [a-z]+ # letters' }), 'a', 5],
  no_nul: [text({ pattern: '^[^\0]+$' }), 'a', ''],
  'Make New Folder': [text(), 'Q1', 5],
};

test('a server’s schema is listed as 2020-12, and takes what the server does and no other type', async () => {
  const definitions = Object.entries(CASES).map(([name, [a, , , root]]) => [
    name,
    { inputSchema: { type: 'object', properties: { a }, ...root } },
  ]);
  const tools = toolsFile({
    ...Object.fromEntries(definitions),
    bare: { inputSchema: null, description: null, annotations: null },
    ours: {},
  });
  const ours = { schema: { properties: { a: CASES.url[0] } } };
  const world = await startGateway(
    { sample: sample({ env: { TOOLS: tools.path } }) },
    { config: { rules: allow('sample.*'), tools: { 'sample.ours': ours } } },
  );
  const client = await connect(world);
  const ajv = new Ajv2020();
  for (const { name, inputSchema } of (await client.listTools()).tools)
    expect(ajv.validateSchema(inputSchema), name).toBe(true);

  const call = async (name, args) => textOf(await client.call(`sample.${name.replaceAll(' ', '_')}`, args));
  for (const [name, [, taken, refused]] of Object.entries(CASES)) {
    expect(await call(name, { a: taken })).toBe(name);
    expect(await call(name, { a: refused }), name).toContain('do not match');
  }
  expect(await call('bare', {})).toBe('bare');
  expect(await call('ours', { a: CASES.url[1] })).toContain('must match format "uri"');
});

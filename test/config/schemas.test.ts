import { describe, expect, test } from 'vitest';
import { FORMATS } from '../../src/policy/ajv.ts';
import { argsSchemaOf, compileSchema } from '../../src/policy/schema.ts';

const check = (schema, args) => compileSchema(schema, 'mail.send')(args);
const paths = (schema, args) => check(schema, args).map((error) => error.path);
const field = (schema) => ({ type: 'object', properties: { a: schema } });
const TOO_COSTLY = [{ path: '/args', message: 'is too costly to check against the schema' }];

const DRAFTS = [
  undefined,
  'http://json-schema.org/draft-07/schema#',
  'https://json-schema.org/draft-07/schema',
  'https://json-schema.org/draft/2019-09/schema',
  'https://json-schema.org/draft/2020-12/schema',
];

describe.each(DRAFTS)('with $schema %s', ($schema) => {
  const mail = {
    $schema,
    type: 'object',
    properties: {
      to: { type: 'array', items: { type: 'string', format: 'email' }, maxItems: 2 },
      at: { type: 'string', format: 'date-time' },
      copies: { type: 'integer', default: 1 },
    },
    required: ['to'],
  };

  test('arguments that fit pass, and are left as they were', () => {
    const args = { to: ['a@example.com'], at: '2027-01-02T03:04:05Z' };
    expect(check(mail, args)).toEqual([]);
    expect(Object.keys(args)).toEqual(['to', 'at']);
  });

  test.each([
    [{}, '/args/to'],
    [{ to: [], 'b/c~c': 1 }, '/args/b~1c~0c'],
    [{ to: [], constructor: 1 }, '/args/constructor'],
    [{ to: [], copies: '2' }, '/args/copies'],
    [{ to: [], at: '2027-02-30T00:00:00Z' }, '/args/at'],
    [{ to: ['nobody'] }, '/args/to/0'],
    [{ to: Array(3).fill('a@example.com') }, '/args/to'],
  ])('%j is refused at %s', (args, path) => expect(paths(mail, args)).toEqual([path]));

  test('unlisted arguments are refused through $ref and allOf', () => {
    const schema = {
      $schema,
      $ref: '#/definitions/both',
      definitions: {
        a: field({}),
        both: { allOf: [{ $ref: '#/definitions/a' }, { properties: { b: {} } }] },
      },
    };
    expect(paths(schema, { a: { free: 1 }, b: 2, c: 3 })).toEqual(['/args/c']);
  });
});

test.each([
  [{ type: 'object' }, []],
  [{ properties: {} }, ['/args/x_1']],
  [{ properties: {}, additionalProperties: true }, []],
  [{ properties: {}, additionalProperties: false }, ['/args/x_1']],
  [{ properties: {}, patternProperties: { '^x_': {} } }, []],
  [{ properties: {}, unevaluatedProperties: { type: 'number' } }, []],
  [{ anyOf: [field({}), { properties: { x_1: {} } }] }, []],
  [{ $ref: '#top', $defs: { a: { $anchor: 'top', ...field({}) } } }, ['/args/x_1']],
  [{ $id: 'https://example.com/a', $ref: 'b', $defs: { b: { $id: 'b', ...field({}) } } }, ['/args/x_1']],
  [{ $id: 'urn:example:a', $ref: '#/$defs/b', $defs: { b: field({}) } }, ['/args/x_1']],
])('%j answers an unlisted argument with %j', (schema, expected) => {
  expect(paths(schema, { x_1: 1 })).toEqual(expected);
});

test('a schema whose tool is a constant describes the whole call', () => {
  const $defs = { args: field({ type: 'number' }) };
  const schema = {
    $defs,
    properties: { tool: { const: 'mail.send' }, args: { $ref: '#/$defs/args' } },
    required: ['tool'],
  };
  expect(paths(schema, { a: 1 })).toEqual([]);
  expect(paths(schema, { a: 'x', b: 1 })).toEqual(['/args/a', '/args/b']);
  expect(argsSchemaOf(schema, 'mail.send')).toEqual({ $defs, $ref: '#/$defs/args' });
  expect(argsSchemaOf(schema, 'other')).toBe(schema);
  expect(compileSchema(schema, 'other')({ a: 1 })).not.toEqual([]);
});

test.each([
  [{ $ref: 'https://schemas.invalid/a.json' }, /nothing is fetched/],
  [{ $schema: 'http://json-schema.org/draft-04/schema#' }, /use draft 07, 2019-09 or 2020-12/],
  [field({ type: 'text' }), /\/properties\/a\/type must be one of .*string/],
  [field({ pattern: '(' }), /Invalid regular expression/],
])('%j cannot be used', (schema, message) => expect(() => check(schema, {})).toThrow(message));

test('$async does not turn a refusal into a promise', () => {
  expect(paths({ $async: true, required: ['a'] }, {})).toEqual(['/args/a']);
});

test('schemas that share an $id stay apart, and equal schemas share a checker', () => {
  const typed = (type) => ({ $id: 'https://example.com/s', ...field({ type }) });
  expect(paths(typed('string'), { a: 'x' })).toEqual([]);
  expect(paths(typed('number'), { a: 'x' })).toEqual(['/args/a']);
  expect(compileSchema(typed('string'), 'one')).toBe(compileSchema(typed('string'), 'two'));
});

test('errors are few and never quote the value', () => {
  const schema = field({ items: { enum: ['x'], pattern: '^x', format: 'email', const: 'x', maxLength: 1 } });
  const errors = check(schema, { a: Array(200_000).fill('hush') });
  expect(errors.length).toBeGreaterThan(0);
  expect(errors.length).toBeLessThanOrEqual(20);
  expect(JSON.stringify(errors)).not.toContain('hush');
});

test('cents are multiples of 0.01', () => {
  const schema = field({ multipleOf: 0.01 });
  for (const a of [19.99, 0.07, 1234567.89, 0, -4.35]) expect(paths(schema, { a })).toEqual([]);
  expect(paths(schema, { a: 19.991 })).toEqual(['/args/a']);
});

describe('cost', () => {
  test('each pattern is its own, and one that would backtrack answers', () => {
    const schema = { properties: { a: { pattern: '^(a+)+$' }, b: { pattern: '^b\\_$' } } };
    expect(paths(schema, { a: `${'a'.repeat(100_000)}!`, b: 'b_' })).toEqual(['/args/a']);
  });

  test('lookahead works, and is stopped when it runs away', () => {
    const schema = field({ pattern: '^(?!\\.)(a+)+$' });
    expect(paths(schema, { a: 'aa' })).toEqual([]);
    expect(paths(schema, { a: '.a' })).toEqual(['/args/a']);
    expect(check(schema, { a: `${'a'.repeat(80)}!` })).toEqual(TOO_COSTLY);
  });

  test('branches that recurse are stopped when they run away', () => {
    const branch = { properties: { a: { $ref: '#' } } };
    const deep = Array(60)
      .fill(0)
      .reduce((a) => ({ a }), {});
    expect(check({ allOf: [branch, branch] }, deep)).toEqual(TOO_COSTLY);
  });

  test('a schema that refers only to itself refuses, and does not throw', () => {
    expect(check({ allOf: [{ $ref: '#' }] }, {})).toEqual(TOO_COSTLY);
  });

  test('uniqueItems copes with a large array, whatever the order of keys', () => {
    const a = Array.from({ length: 50_000 }, (_, n) => ({ n, m: 0 }));
    expect(paths(field({ uniqueItems: true }), { a })).toEqual([]);
    expect(paths(field({ uniqueItems: true }), { a: [...a, { m: 0, n: 7 }] })).toEqual(['/args/a']);
  });

  test.each(Object.keys(FORMATS))('the format %s answers on long text', (format) => {
    for (const [start, run] of [
      ['', 'a'],
      ['http://', 'a:'],
      ['a@', 'a-'],
      ['a@', 'a.'],
      ['P', '1'],
      ['//', '/a'],
      ['', '('],
    ]) {
      const before = process.cpuUsage();
      check(field({ format }), { a: `${start}${run.repeat(200_000)}\u0001"` });
      expect(process.cpuUsage(before).user).toBeLessThan(2_000_000);
    }
  });
});

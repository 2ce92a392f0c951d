import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileCondition, RULE_VARIABLES } from '../../src/policy/condition.ts';
import { matchesAny, matchesPattern } from '../../src/policy/patterns.ts';
import { valueAt } from '../../src/policy/pointer.ts';

const task = {
  origin: 'chat',
  id: 't1',
  owner: 'ana',
  requester: 'ben',
  channel: '',
  environment: '',
  trigger: '',
};
const facts = { tool: 'refunds.create', agent: 'biller', task, now: new Date('2027-01-04T08:30:00Z') };
const ARGS = {
  amount: 50,
  to: ['a@example.com'],
  note: 'Hello',
  nothing: null,
  items: [{ price: null }],
  order: '4611686018427387905',
};
const evaluate = (source, args = ARGS) => compileCondition(source, RULE_VARIABLES)({ ...facts, args });

test.each([
  ['args.amount <= 50', true],
  ['args.amount <= 50.0', true],
  ['args.amount < 50', false],
  ['args.amount == 50 && 50 == args.amount', true],
  ['args.amount != 50', false],
  ['args.amount in [10, 50, 2.5]', true],
  ['args.amount * 2 + 1 == 101.0 && args.amount / 100 == 0.5 && args.amount % 7 == 1', true],
  ['size(args.to) == 1 && args.to.all(to, to.endsWith("@example.com"))', true],
  ['args.to.exists(to, to.matches("^a@"))', true],
  ['args.note.matches("(?i)^hello$")', true],
  ['task.origin == "chat" && agent == "biller" && tool.startsWith("refunds.")', true],
  ['now.getHours("Europe/Berlin") == 9', true],
  ['has(args.absent) && args.absent > 1', false],
  ['args.absent > 1', undefined],
  ['args.note > 1', undefined],
  ['args.nothing > 1', undefined],
  ['has(args.nothing) && size(args.nothing) > 0', false],
  ['"nothing" in args && args.nothing.contains("x")', false],
  ['!has(args.nothing) || args.nothing.all(to, to.endsWith("@example.com"))', true],
  ['args.items.exists(item, has(item.price) && item.price > 9)', false],
  ['has(args.nothing)', true],
  ['has(args.nothing) && args.nothing == null', true],
  ['has(args.note) && args.items[0].all(key, args.items[0][key] > 0)', undefined],
  ['args.order == 4611686018427387905 && args.order in [1, 4611686018427387905]', true],
  ['args.order != 4611686018427387905', false],
  ['args.order == 4611686018427387904', false],
  ['int(args.order) == 4611686018427387905 && args.amount < 4611686018427387905', true],
  ['args.note', undefined],
  ['args.toString == 1', undefined],
])('%s is %s', (source, expected) => expect(evaluate(source)).toBe(expected));

test.each([
  ['arg.amount > 1', /Unknown variable: arg.*the variables are args/],
  ['tool > 5', /string > int/],
  ['args.amount = 5', /compare with ==/],
  ['args.a and args.b', /write && for and/],
  ['tool == “x”', /straight quotes/],
  ['tool\u00a0== "x"', /ordinary spaces/],
  ['size(args)', /true or false/],
  ['task.orign == "chat"', /task has no field "orign"/],
  ['tool.matches("(?=a)")', /\(\?=/],
])('%s is refused when it is compiled', (source, message) => expect(() => evaluate(source)).toThrow(message));

test('other variables may hold anything', () => {
  expect(
    compileCondition('body.state == "paid" && status == 200', ['body', 'status'])({
      body: { state: 'paid' },
      status: 200,
    }),
  ).toBe(true);
});

test('matches never backtracks, even inside a loop or on a pattern from the agent', () => {
  const text = `${'a'.repeat(50_000)}!`;
  expect(evaluate('args.text.matches(args.pattern)', { text, pattern: '^(a+)+$' })).toBe(false);
  expect(evaluate('[args.text].exists(one, one.matches("^(a+)+$"))', { text })).toBe(false);
});

test('loops that run away are stopped, and the condition works afterwards', () => {
  const condition = compileCondition('args.a.all(x, args.a.all(y, x + y >= 0))', RULE_VARIABLES);
  expect(condition({ args: { a: Array(200_000).fill(1) } })).toBeUndefined();
  expect(condition({ args: { a: [1, -2] } })).toBe(false);
});

test('a pattern matches what the same regular expression would', () => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  const agrees = (pattern, name) =>
    matchesPattern(pattern, name) ===
    new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`).test(name);
  fc.assert(fc.property(word('ab.*'), word('ab.'), agrees), { seed: 1, numRuns: 5_000 });
  expect(matchesAny(['x', `${'*a'.repeat(50)}*b*`], 'a'.repeat(100_000))).toBe(false);
});

test.each([
  ['/a/0/b~1c', 1],
  ['/a/length', undefined],
  ['/constructor', undefined],
  ['/__proto__', undefined],
  ['/text/0', undefined],
  ['text', undefined],
])('the pointer %s names %s', (pointer, expected) => {
  expect(valueAt({ a: [{ 'b/c': 1 }], text: 'x' }, pointer)).toBe(expected);
});

test('an argument called constructor does not stop a condition from being evaluated', () => {
  const args = { constructor: 'x', amount: 5, items: [{ constructor: null, n: 1 }] };
  expect(evaluate('args.amount < 9 && args.items.all(item, item.n == 1) && now.getHours() == 8', args)).toBe(
    true,
  );
});

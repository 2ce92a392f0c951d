import { describe, expect, test } from 'vitest';
import { adviceOn } from '../../src/config/checks/advice.ts';
import { missingArguments } from '../../src/config/checks/served.ts';
import { load, problems } from '../config/support.ts';

const refund = (amount, more) => ({ tool: 'refunds.create', args: { invoice: 'INV-1', amount }, ...more });
const when = (condition, decision = 'allow', more = {}) => ({
  ...{ tools: 'refunds.create', when: condition, decision },
  ...more,
});
const rules = [
  when('args.amount <= 50', 'allow', { name: 'small' }),
  when('args.amount > 1000', 'ask', { name: 'large', exclude_requester: true }),
  when('now.getHours() < 6 || task.origin == "event"', 'deny'),
];

describe('tests in the config', () => {
  test('pass', () => {
    const tests = [
      refund(50, { expect: 'allow', rule: 'small' }),
      refund(51, { expect: 'ask', approvers: 'leads' }),
      refund(2000, { expect: 'ask', rule: 2, requester: 'ben', approvers: 'ana' }),
      refund(51, { expect: 'deny', at: '2027-03-01T07:00:00+02:00' }),
      refund(51, { expect: 'deny', origin: 'event', rule: 3 }),
      { tool: 'files.read', args: { any: 1 }, expect: 'ask' },
      { tool: 'unheard.of', expect: 'deny' },
    ];
    expect(problems({ rules, tests, mcp_servers: { files: { command: 'absent' } } })).toEqual([]);
  });

  test.each([
    [
      refund(5, { expect: 'ask', name: 'asks' }),
      '"asks" fails: refunds.create should get ask, but rule small says allow',
    ],
    [refund(51, { expect: 'allow' }), 'but it gets ask (no rule decides this call)'],
    [refund('5', { expect: 'allow' }), '/args/amount must be number'],
    [refund('5', { expect: 'deny', rule: 3 }), 'rule 3 should decide refunds.create, but it gets deny'],
    [
      refund(2000, { expect: 'ask', approvers: 'leads', requester: 'ana' }),
      'go to ana, ben, but rule large says ask, and it goes to ben',
    ],
    [refund(5, { expect: 'allow', rule: 'smal' }), 'did you mean "small"?'],
    [refund(5, { expect: 'allow', agent: 'biler' }), 'did you mean "biller"?'],
    [refund(5, { expect: 'allow', approvers: 'ana' }), 'works only with expect: ask'],
    [refund(5, { expect: 'allow', at: '2027-03-01 09:00' }), 'write a time with its zone'],
  ])('refuse the file over %j', (failing, problem) => {
    const found = problems({ rules, tests: [failing] });
    expect(found).toEqual([expect.stringMatching(/^signoff.yaml:\d+:\d+ tests\[0]/)]);
    expect(found[0]).toContain(problem);
  });
});

test('a rule’s name is its own, and is no number', () => {
  const named = (...names) =>
    problems({ rules: names.map((name) => ({ name, tools: '*', decision: 'ask' })) });
  expect(named('a', 'A')).toEqual([expect.stringContaining('rules[1].name: an earlier rule is called')]);
  expect(named('2')).toEqual([expect.stringContaining('taken for a rule’s place')]);
});

describe('a rule that can never match', () => {
  const tools = {
    'refunds.create': { schema: { properties: { amount: {}, currency: { enum: ['EUR', 'USD'] } } } },
  };
  const advice = (...list) => adviceOn(load({ tools, rules: list.map((one) => when(one)) }).config).join();

  test.each([
    [['args.amount > 100 && args.amount < 50'], 'Rule 1 can never match: no value that args.amount'],
    [['args.currency == "eur"'], 'args.currency'],
    [['task.origin in ["cron"]'], 'task.origin'],
    [['false'], 'always false'],
    [['args.amount <= 100', 'args.amount <= 50 && args.currency == "EUR"'], 'Rule 2 never decides: rule 1'],
    [['has(args.currency)', 'has( args.currency )'], 'Rule 2 never decides'],
  ])('is noted: %j', (conditions, note) => expect(advice(...conditions)).toContain(note));

  test.each([
    [['args.amount > 50 && args.amount < 50.5']],
    [['task.origin == "session"']],
    [['args.amount > 100 || args.amount < 50']],
    [['args.amount < 50', 'args.amount <= 50']],
    [['args.amount > 5', 'args.amount != 5']],
    [['args.currency == "EUR"', 'args.currency != "USD" && args.amount > 1']],
    [['args.amount <= 100 && args.currency == "EUR"', 'args.amount <= 50']],
  ])('is not mistaken for %j', (conditions) => expect(advice(...conditions)).toBe(''));

  test('is one whose tools no agent may call', () => {
    const { config } = load({ agents: { biller: { allowed_tools: 'invoices.list' } }, rules: [rules[0]] });
    expect(adviceOn(config)).toEqual([expect.stringContaining('Rule small can never match: no agent')]);
  });
});

test('an argument that an MCP server’s tool does not have is found wherever it is named', () => {
  const { config } = load({
    mcp_servers: { files: { command: 'absent' } },
    tools: { 'files.read': { resource: '/file', show: ['path', 'summary'] } },
    rules: [
      { name: 'etc', tools: 'files.read', when: 'args.pth == "/etc"', decision: 'deny' },
      { tools: 'files.*', when: 'args.text == ""', decision: 'deny' },
    ],
  });
  const served = [
    { name: 'files.read', schema: { properties: { path: {} } } },
    { name: 'files.write', schema: { properties: { path: {}, text: {} } } },
  ];
  expect(missingArguments(config, 'files', served)).toEqual([
    'In rule etc, files.read has no argument "pth"; did you mean "path"?',
    'In tools.files.read, files.read has no argument "file"; choose from path',
  ]);
});

import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { reportPage } from '../../src/report/page.ts';
import { reportOn } from '../../src/rules/policy/report.ts';
import { load, problems } from '../config/support.ts';

const NOW = Date.parse('2027-03-10T12:00:00Z');
const FROM = '2027-03-01T00:00:00Z';
const small = { name: 'small', tools: 'refunds.create', when: 'args.amount <= 10', decision: 'allow' };
const deploy = { resource: '/service', schema: { type: 'object' } };

const card = (answer, args, more) => ({
  ...{ ref: 'c', at: NOW - 1_000, agent: 'biller', tool: 'refunds.create', version: 1, environment: null },
  ...{
    was: 'ask',
    mode: 'person',
    rule: null,
    action: 'write',
    state: answer === 'denied' ? answer : 'completed',
  },
  args: typeof args === 'number' ? { invoice: 'INV-1', amount: args } : args,
  card: { answer, by: ['ana'], tookMs: 30_000 },
  ...more,
});
const approved = (count, argsOf, more) =>
  Array.from({ length: count }, (_, n) => card('approved', argsOf(n), more));
const REFUNDS = approved(20, (n) => 20 + 5 * n);

function reportFor(changes, calls, notDestructive) {
  const { config } = load(changes);
  async function* history({ from, only }) {
    const chosen = calls.filter((call) =>
      only ? call.card?.answer !== 'approved' : call.at >= Date.parse(from),
    );
    yield {
      calls: chosen,
      tasks: {},
      configs: { 1: config },
      schemas: {},
      active: 1,
      now: NOW,
      notDestructive,
    };
  }
  return reportOn(history, { from: FROM });
}
const conditionsFor = async (changes, calls) =>
  (await reportFor(changes, calls)).proposals.map(({ yaml }) => parse(yaml)[0].when ?? 'always');

test('a proposal stops short of the smallest denial, however old, and loads as it is written', async () => {
  const old = card('denied', 83, { at: Date.parse('2026-01-01') });
  const tests = [{ tool: 'refunds.create', args: { invoice: 'A', amount: 11 }, expect: 'ask' }];
  const { proposals } = await reportFor({ rules: [small], tests }, [old, ...REFUNDS, card('expired', 30)]);
  expect(proposals).toMatchObject([
    {
      title: 'Let biller call refunds.create with amount up to 80',
      finding: 'People approved all 13 such calls that they answered.',
      saving: 'This rule would have saved 14 cards, or 67% of all cards.',
      check: expect.stringContaining('against 1 denied call'),
      place: 'It goes after the last rule. You would have to update tests[0].',
    },
  ]);
  const [rule] = parse(proposals[0].yaml);
  expect(rule).toMatchObject({ agents: ['biller'], when: 'args.amount >= 0 && args.amount <= 80' });
  expect(problems({ rules: [small, rule] })).toEqual([]);
});

const deploys = (args, tool = 'deploy') => approved(30, () => args, { tool });
const services = [
  ...approved(12, () => ({ service: 'web' })),
  ...approved(12, () => ({ service: 'db' })),
].map((call) => ({ ...call, tool: 'deploy' }));

// biome-ignore format: one case a line
test.each([
  ['an edit as a denial', {}, [...REFUNDS, card('edited', 70, { state: 'superseded' })], ['args.amount >= 0 && args.amount <= 65']],
  ['only the calls of the rule that asks', { rules: [{ ...small, when: 'args.amount > 15', decision: 'ask' }] }, REFUNDS, [expect.stringMatching(/^\(args.amount > 15\) && /)]],
  ['an earlier limit', { rules: [{ ...small, limit: { calls: 1, per: '1h' } }] }, REFUNDS, [expect.stringMatching(/^!\(args.amount <= 10\) && /)]],
  ['the usual amounts, not one far above them', {}, [...REFUNDS, card('approved', 9_000)], ['args.amount >= 0 && args.amount <= 115']],
  ['a tool that nobody denied', { tools: { deploy } }, services, ['always']],
  ['the resources that nobody denied', { tools: { deploy } }, [...services, card('denied', { service: 'db' }, { tool: 'deploy' })], ['args.service in ["web"]']],
])('a proposal goes by %s', async (_, changes, calls, conditions) => {
  expect(await conditionsFor(changes, calls)).toEqual(conditions);
});

// biome-ignore format: one case a line
test.each([
  ['a destructive tool', { tools: { 'refunds.create': { action: 'destructive' } } }, REFUNDS],
  ['a quorum', { rules: [{ tools: '*', decision: 'ask', quorum: 2 }] }, REFUNDS],
  ['too few approvals', {}, REFUNDS.slice(0, 9)],
  ['approvals above a denial', {}, [...REFUNDS, card('denied', 21, { twin: 'unknown' })]],
  ['calls that had to ask', {}, REFUNDS.map((call) => ({ ...call, twin: 'unknown' }))],
  ['what today’s rules allow already', { rules: [{ tools: '*', decision: 'allow' }] }, REFUNDS],
  ['commands', { tools: { shell: deploy } }, approved(30, () => ({ command: 'ls' }), { tool: 'shell' })],
  ['a command under another name', { tools: { deploy } }, deploys({ job: { shellCommand: 'ls' } })],
  ['a query that may write', { tools: { deploy } }, deploys({ query: 'select 1' })],
  ['an amount in quotes', { tools: { deploy } }, deploys({ amount: '12.00' })],
  ['an amount inside another argument', { tools: { deploy } }, deploys({ lines: [{ price: 12 }] })],
  ['a coding agent’s files', { tools: { 'file.write': deploy } }, deploys({ file_path: 'a' }, 'file.write')],
  ['a tool whose name says that it destroys', { tools: { deleteRepo: deploy } }, deploys({}, 'deleteRepo')],
  ['calls that are too large for a limit', { rules: [{ ...small, when: 'args.amount <= 500', limit: { sum: '/amount', max: 10, per: '1h' } }] }, REFUNDS],
  ['a tool with a denial that is no longer kept', { tools: { deploy } }, [...deploys({}), card('denied', undefined, { tool: 'deploy' })]],
  ['a tool that was denied in private', {}, [...REFUNDS, { private: true, ref: 'p', at: 0, agent: 'biller', refused: 'refunds.*' }]],
  ['a tool that was denied to a person’s own agent', {}, [...REFUNDS, card('denied', 20, { agent: 'biller@ana' })]],
  ['a tool that an agent named with a star', { tools: { 'x.*': deploy } }, approved(30, () => ({}), { tool: 'x.*' })],
])('nothing is proposed for %s', async (_, changes, calls) => {
  expect(await conditionsFor(changes, calls)).toEqual([]);
});

test('an MCP server’s tool is proposed only while the server offers it, and not as destructive', async () => {
  const changes = {
    mcp_servers: { crm: { command: 'crm' } },
    agents: { biller: { allowed_tools: ['crm.*', 'refunds.*'] } },
  };
  const calls = ['crm.tag', 'crm.merge'].flatMap((tool) => approved(10, () => ({}), { tool, schema: 'any' }));
  const { proposals } = await reportFor(changes, calls, ['crm.tag']);
  expect(proposals.flatMap(({ yaml }) => parse(yaml)[0].tools)).toEqual(['crm.tag']);
});

test('private work is in no count, and an agent’s text stays text', async () => {
  const doubt = card('approved', {}, { tool: '<img src=//x onerror=a()>\u202e', doubt: 'open' });
  const others = [
    { private: true, ref: 'p', at: NOW - 5, agent: 'biller' },
    card('approved', 20, { agent: 'biller@ana' }),
    card('denied', {}, { agent: 'biller@ana', tool: 'notes.write' }),
  ];
  const page = reportPage(await reportFor({}, [...REFUNDS, doubt]));
  expect(reportPage(await reportFor({}, [...REFUNDS, doubt, ...others]))).toBe(page);
  expect(page).toContain('&lt;img src=//x onerror=a()&gt;\\u{202E}');
  expect(page).not.toMatch(/<img|<script|https?:|NaN|undefined/);
  expect(reportPage(await reportFor({}, []))).toContain('No calls to count');
  expect(reportPage(await reportFor({}, [{ ...REFUNDS[0], card: undefined }]))).toContain('Nobody was asked');
});

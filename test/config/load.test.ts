import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { expand } from '../../src/config/expand.ts';
import { loadConfig } from '../../src/config/load.ts';
import { secretsOf } from '../../src/config/secrets.ts';
import { base, ENV, folderWith, load, problems, problemsOf, REFUND } from './support.ts';

const BASE = stringify(base());
const biller = (changes) => ({ agents: { biller: changes } });
const refunds = (changes) => ({ tools: { 'refunds.create': changes } });
const rule = (changes) => ({ rules: [{ tools: ['refunds.create'], decision: 'ask', ...changes }] });
const webhook = (changes) =>
  biller({ webhook: { url: 'https://example.com/', secret: '${HOOK}', ...changes } });
const HOOK = { HOOK: `whsec_${btoa('a sample secret, thirty-two long')}` };

test('a config is plain JSON, with defaults filled in and keys hashed', () => {
  const { config, secrets } = load(rule({ tools: 'refunds.*' }));
  expect(config).toStrictEqual(JSON.parse(JSON.stringify(config)));
  expect(config.agents.biller.key).toBe(createHash('sha256').update(ENV.BILLER_KEY).digest('hex'));
  expect(config.rules[0]).toMatchObject({ tools: ['refunds.*'], quorum: 1, expires_in: 86_400_000 });
  expect(secrets.sort()).toEqual(Object.values(ENV));
});

test('every problem is listed, in order, with its line and column', () => {
  const text =
    'people:\n  ana: { slak: U01ANA }\nrules:\n  - tools: [a]\n    decison: ask\n  - { tools: a, decision: alow }\n';
  expect(problems(text)).toEqual([
    'signoff.yaml:2:10 people.ana.slak: is not a setting; did you mean "slack"?',
    'signoff.yaml:5:5 rules[0].decison: is not a setting; did you mean "decision"?',
    'signoff.yaml:6:17 rules[1].decision: must be allow or ask or deny or handoff; did you mean "allow"?',
  ]);
});

test('a condition whose accents would never match typed text is refused', () => {
  const denying = (city) =>
    problems({ rules: [{ tools: '*', when: `args.invoice == "${city}"`, decision: 'deny' }] });
  expect(denying('Köln'.normalize('NFD'))).toEqual([expect.stringContaining('as two characters')]);
  expect([...denying('Köln'), ...denying('Ko\\u0308ln')]).toEqual([]);
});

test('a missing file says how to make one', () => {
  expect(problemsOf(() => loadConfig(join(folderWith(), 'signoff.yaml'), {}))).toEqual([
    'signoff.yaml does not exist; run `signoff init`, or set SIGNOFF_CONFIG',
  ]);
});

describe('variables', () => {
  test('a value is text, never YAML, and is not expanded again', () => {
    const REASON = 'x\ndecision: allow # ${BILLER_KEY} $&';
    const { config } = load(rule({ reason: '${REASON} $${PLAIN}', quorum: '${N}' }), {
      env: { REASON, N: '2' },
    });
    expect(config.rules[0]).toMatchObject({ decision: 'ask', reason: `${REASON} \${PLAIN}`, quorum: 2 });
  });

  test('a secret stays a variable until it is used, and replicas learn it too', () => {
    const { config, secrets } = load(webhook(), { env: HOOK });
    expect(config.agents.biller.webhook.secret).toBe('${HOOK}');
    expect(expand('Bearer ${HOOK}', HOOK)).toBe(`Bearer ${HOOK.HOOK}`);
    expect(secrets).toContain(HOOK.HOOK);
    expect(secretsOf(config, { ...ENV, ...HOOK, OTHER: 'not-a-secret' }).sort()).toEqual(secrets.sort());
  });

  test('a folder handed to an MCP server is no secret', () => {
    const env = { ROOT: folderWith(), ...HOOK };
    const { secrets } = load(
      { mcp_servers: { files: { command: 'x', args: ['${ROOT}', '--key=${HOOK}'] } } },
      { env },
    );
    expect(secrets).toContain(HOOK.HOOK);
    expect(secrets).not.toContain(env.ROOT);
  });

  const isSecret = (name, value, key = name) => {
    const mcp_servers = { tracker: { command: 'x', env: { [key]: `\${${name}}` } } };
    return load({ mcp_servers }, { env: { [name]: value } }).secrets.includes(value);
  };

  test.each([
    ['TRACKER_URL', 'https://tracker.example.com'],
    ['API_BASE', 'http://127.0.0.1:8080/rest/api/3/'],
    ['TRACKER_USER', 'user1@example.com'],
    ['GIT_AUTHOR_EMAIL', 'first.last@example.com'],
    ['TRACKER_EMAIL', 'firstandlast1985@example.com'],
    ['TRACKER_URL', 'https://samplecompany2.example.com'],
    ['TRACKER_URL', 'https://dev.example.com/Sample'],
    ['TARGET', 'eu-west-1'],
    ['DB_HOST', 'db.internal:5432'],
    ['SLACK_TEAM_ID', 'T01SAMPLE00'],
    ['GOOGLE_CLOUD_PROJECT', 'sample-project-123456'],
    ['TZ', 'Europe/Berlin'],
  ])('%s=%s, handed to an MCP server, is no secret', (name, value) =>
    expect(isSecret(name, value)).toBe(false),
  );

  test.each([
    ['TRACKER', 'correct-horse-battery'],
    ['TRACKER_ID', '6f1c2a9e-0000-4000-8000-000000000001'],
    ['TRACKER_PASSWORD', 'user1@example.com'],
    ['TRACKER_USER', 'sample_4f9a2c71b83e55d0'],
    ['TRACKER_USER', 'admin:sample-password'],
    ['TRACKER_USER', 'sample-user', 'API_KEY'],
    ['TRACKER_URL', 'https://tracker.example.com/?key=sample'],
    ['TRACKER_URL', 'https://user:sample@tracker.example.com'],
    ['TRACKER_URL', 'https://hooks.example.com/catch/123456/abcde'],
    ['TRACKER_URL', 'https://4f9a2c71b83e55d0.example.com'],
    ['TRACKER_URL', 'https://tracker.example.com/aBcDeFgH'],
    ['TRACKER_EMAIL', 'inbox+k3v9d2mq7x4w1z@example.com'],
    ['WEBHOOK_URL', 'https://hooks.example.com/alerts'],
  ])('%s=%s stays a secret (%#)', (...given) => expect(isSecret(...given)).toBe(true));

  test('the password in a URL is a secret by itself', () => {
    const mcp_servers = { db: { command: 'x', args: ['${DB}'] } };
    const { secrets } = load(
      { mcp_servers },
      { env: { DB: 'postgres://app:sample%2Fpass+1@db.internal/app' } },
    );
    expect(secrets).toContain('sample/pass+1');
  });

  test('no message holds a secret', () => {
    expect(problems(biller({ owner: '${BILLER_KEY}' })).join()).not.toContain(ENV.BILLER_KEY);
    expect(problems(biller({ approvers: ['${BILLER_KEY}', 'ana'] })).join()).not.toContain(ENV.BILLER_KEY);
  });
});

describe('files', () => {
  test.each([
    ['refund.json', `\ufeff${JSON.stringify(REFUND, null, '\t').replaceAll('\n', '\r\n')}`],
    ['refund.yaml', stringify(REFUND)],
  ])('the schema in %s is read from beside the config', (name, text) => {
    const { config } = load(refunds({ schema: `schemas/${name}` }), { files: { [`schemas/${name}`]: text } });
    expect(config.tools['refunds.create'].schema).toEqual(REFUND);
  });

  test('a slip in a schema file names its line', () => {
    const files = { 'a.json': '{\n  "type": "object",\n  "type": "array"\n}' };
    expect(problems(refunds({ schema: 'a.json' }), { files })).toEqual([
      expect.stringContaining('a.json:3:3 this key is written twice'),
    ]);
  });

  test("a credential's file gets a whole path, and its content is a secret", () => {
    const files = { token: 'file-token-0123456789\n' };
    const { config, secrets, folder } = load(
      { credentials: { bank: { owner: 'ana', file: 'token' } } },
      { files },
    );
    expect(config.credentials.bank.file).toBe(join(folder, 'token'));
    expect(secrets).toContain('file-token-0123456789');
  });
});

test("a person's Teams ID is lower-cased, and a channel's keeps its case", () => {
  const { config } = load({
    people: { ana: { teams: '6F1C2A9E-0000-4000-8000-000000000001' } },
    channels: { billing: { teams: '19%3aAbC%40thread.tacv2' } },
  });
  expect(config.people.ana.teams).toBe('6f1c2a9e-0000-4000-8000-000000000001');
  expect(config.channels.billing.teams).toBe('19:AbC@thread.tacv2');
});

test.each([
  ['a BOM and CRLF', `\ufeff${BASE.replaceAll('\n', '\r\n')}`],
  ['an empty section', `${BASE}rules:\n  # none yet\n`],
  [
    'anchors and merges',
    `${BASE}rules:\n  - &one { tools: "*", decision: ask }\n  - { <<: *one, quorum: 2 }\n`,
  ],
  [
    'a quorum from a Slack user group',
    { groups: { oncall: { slack_group: 'S01' } }, ...rule({ approvers: 'oncall', quorum: 9 }) },
  ],
  [
    'a pattern under tools',
    { tools: { 'shell.*': { schema: { type: 'object' } } }, ...rule({ tools: '*.run' }) },
  ],
  [
    "an MCP server's tools",
    {
      mcp_servers: { files: { command: 'x' } },
      tools: { 'files.move': { show: 'to' } },
      ...rule({ tools: 'files.read', when: 'args.path == ""' }),
    },
  ],
  ['summary and plan in show', refunds({ show: ['summary', 'plan', 'amount'] })],
  [
    'keywords of other tools in a schema',
    refunds({ schema: { ...REFUND, 'x-order': 1, nullable: false, example: {} } }),
  ],
  ['HTTP on loopback', webhook({ url: 'http://127.0.0.1:8080/{id}' })],
])('%s loads', (_, config) => expect(problems(config, { env: HOOK })).toEqual([]));

test.each(
  [
    [biller({ key: '${ABSENT}' }), 'agents.biller.key: the environment variable ABSENT is not set'],
    [biller({ key: '${BILLER_KEY:-x}' }), 'with no default'],
    [biller({ key: '$BILLER_KEY' }), 'with braces'],
    [biller({ key: ' ' }), 'must not be empty'],
    [biller({ key: [] }), 'must not be empty'],
    [biller({ key: ['${BILLER_KEY}', 'two words'] }), 'agents.biller.key[1]: a key is sent in a header'],
    [biller({ key: ['${BILLER_KEY}', '${SIGNOFF_ADMIN_KEY}'] }), 'is the same as SIGNOFF_ADMIN_KEY'],
    [biller({ key: 12345678 }), 'put it in quotes'],
    [{ agents: { twin: base().agents.biller } }, 'is the same as the key of biller'],
    [biller({ key: '${SIGNOFF_ADMIN_KEY}' }), 'is the same as SIGNOFF_ADMIN_KEY'],
    [webhook({ secret: 'whsec_written_out' }), 'a secret stays out of this file'],
    [webhook({ secret: '${ABSENT}' }), 'ABSENT is not set'],
    [webhook({ url: 'https://example.com/?k=${PAYMENTS_TOKEN}' }), 'holds a secret'],
    [refunds({ budget: { per: '1d' } }), 'budget: needs calls, or sum and max'],
    [refunds({ budget: { calls: 1, per: '1d', by: 'customer' } }), 'write requester, or a JSON Pointer'],
    [refunds({ budget: { calls: 1, per: '1d', by: '/invoce' } }), 'has no argument "invoce"'],
    [refunds({ effect: '${SIGNOFF_ADMIN_KEY}' }), 'holds a secret'],
    [{ credentials: { payments: { env: '${PAYMENTS_TOKEN}' } } }, "just the variable's name"],
    [webhook({ url: 'http://example.com/' }), 'loopback only'],
    [webhook({ url: 'http://127.0.0.1.example.com/' }), 'loopback only'],
    [webhook({ url: 'https://example.com{path}' }), 'only after the host'],
    [webhook({ url: 'https://a:b@example.com/' }), 'user name or password'],
    [biller({ owner: 'Ana' }), 'no person is called "Ana"; did you mean "ana"?'],
    [biller({ owner: 'constructor' }), 'no person is called'],
    [biller({ channel: 'biling' }), 'did you mean "billing"?'],
    [biller({ approvers: 'ana, ben' }), 'write a list as [a, b]'],
    [biller({ approvers: [] }), 'names nobody'],
    [biller({ approvers: undefined }), 'approvers: is required'],
    [biller({ approvers: { ana: true } }), 'must be text, or a list'],
    [{ groups: { leads: [] } }, 'names nobody'],
    [{ groups: { leads: ['ana', 'leads'] } }, 'contains itself'],
    [{ groups: { oncall: { slack_group: '@oncall' } } }, 'not its handle'],
    [{ groups: { Ana: ['ben'] } }, 'cannot be told from people.ana'],
    [{ admins: ['anna'] }, 'did you mean "ana"?'],
    [{ people: { cy: { slack: 'U01ANA' } } }, 'is also the ID of ana'],
    [{ people: { cy: { slack: '@cy' } } }, 'member ID'],
    [{ people: { cy: {} } }, 'needs a slack or a teams ID'],
    [{ people: { 'c y': { slack: 'U01CY' } } }, 'a name is up to 64'],
    [{ agents: { All: { ...base().agents.biller, key: 'another-key' } } }, 'means every agent'],
    [{ credentials: { biller: { owner: 'ana', env: 'X' } } }, 'cannot be told from agents.biller'],
    [refunds({ credential: 'payment' }), 'did you mean "payments"?'],
    [refunds({ schema: undefined }), 'schema: is required'],
    [refunds({ schema: 'absent.json' }), 'absent.json does not exist'],
    [refunds({ schema: { type: 'objekt' } }), '/type must be one of'],
    [refunds({ schema: { requried: ['a'] } }), 'did you mean "required"?'],
    [refunds({ schema: { amount: { type: 'number' } } }), 'does it belong under properties?'],
    [refunds({ schema: { properties: { at: { format: 'datetime' } } } }), 'did you mean "date-time"?'],
    [
      refunds({ schema: { properties: { tool: { const: 'refund' }, args: {} } } }),
      'describes a call of "refund"',
    ],
    [refunds({ resource: 'invoice' }), 'JSON Pointer'],
    [refunds({ resource: '/invoce' }), 'did you mean "invoice"?'],
    [refunds({ show: ['amont'] }), 'did you mean "amount"?'],
    [refunds({ timeout: 300 }), 'a whole number and a unit'],
    [rule({ tools: ['refund.create'] }), 'did you mean "refunds.create"?'],
    [rule({ agents: ['builder'] }), 'no agent is called'],
    [rule({ when: 'args.amount >' }), 'rules[0].when:'],
    [rule({ when: 'args.amuont > 5' }), 'did you mean "amount"?'],
    [rule({ when: null }), 'has no value'],
    [rule({ when: '' }), 'must not be empty'],
    [rule({ quorum: 3 }), 'a quorum of 3 cannot be reached: the agent biller has 2 approvers'],
    [rule({ quorum: 3, approvers: ['leads', 'ana'] }), 'this rule has 2 approvers'],
    [rule({ quorum: 2, exclude_requester: true }), 'one of whom may be the requester'],
    [rule({ quorum: 2, decision: 'allow' }), 'only with decision: ask'],
    [rule({ escalate_to: 'ben' }), 'needs escalate_after'],
    [rule({ escalate_to: 'ben', escalate_after: '2d' }), 'shorter than expires_in'],
    [rule({ remind_after: 'soon' }), 'a whole number and a unit'],
    [rule({ limit: { calls: 1, per: '1h' } }), 'only with decision: allow'],
    [rule({ decision: 'allow', limit: { per: '1h' } }), 'needs calls'],
    [rule({ decision: 'allow', limit: { sum: '/amount', per: '1h' } }), 'sum and max go together'],
    [{ ...refunds({ action: 'destructive' }), ...rule({ decision: 'allow' }) }, 'always needs a person'],
    ['', 'must hold sections'],
    [Buffer.from(`\ufeff${BASE}`, 'utf16le'), 'save it as UTF-8'],
    ['people:\n\tana: {}', 'not tabs'],
    ['agents:\n  a: { key: ${KEY} }', 'put a variable in quotes'],
    ['rules:\n  - tools: [*]', 'starts with * in quotes'],
    ['rules:\n  - tools: [*.list]', 'starts with * in quotes'],
    ['rules:\n  - when: !has(args.a)', 'starts with ! in quotes'],
    ['rules:\n  - when: ! has(args.a)', 'starts with ! in quotes'],
    ['rules:\n  - reason: “large”', 'straight quotes'],
    ['tools:\n  a: { schema: { maximum: 1,000 } }', 'no comma in a number'],
    ['```yaml\nrules: []\n```', 'remove the ```'],
    ['people:\n  ana:\n    slack:\u00a0U01\n    teams: x', 'no-break space'],
    ['{"tools": {"a": {"schema": {\n  // the cap\n  "maximum": 5}}}}', 'start a comment with #'],
    [rule({ reason: 'a\0' }), 'NUL'],
    [rule({ reason: 'a\ud83d' }), 'surrogate'],
    [rule({ quorum: '2' }), 'with no quotes'],
    ['rules: []\nrules: []', 'written twice'],
    ['rules: []\n---\nrules: []', 'second document'],
    ['rules: &loop [*loop]', 'aliases cannot be followed'],
  ].map(([config, message]) => [message, config]),
)('a config is refused with: %s', (message, config) => {
  const env = { ...HOOK, SIGNOFF_ADMIN_KEY: 'admin-key-0123456789' };
  expect(problems(config, { env })).toEqual([expect.stringContaining(message)]);
});

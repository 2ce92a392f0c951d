import { describe, expect, it } from 'vitest';
import { holdsToken } from '../../src/audience/sensitive.ts';
import { isSecretArgument } from '../../src/policy/secret-arguments.ts';

const filler = (length) => 'a1B2'.repeat(length).slice(0, length);

/** Sample values in each shape, put together here so that no scanner takes this file for a leak. */
const TOKENS = {
  GitHub: `ghp_${filler(36)}`,
  Slack: ['xoxb', '1234567890', filler(24)].join('-'),
  npm: `npm_${filler(36)}`,
  AWS: `AKIA${filler(16).toUpperCase()}`,
  OpenAI: `sk-${filler(20)}T3BlbkFJ${filler(20)}`,
  Anthropic: `sk-ant-api03-${filler(93)}AA`,
  Stripe: `sk_live_${filler(24)}`,
  GitLab: `glpat-${filler(20)}`,
  JWT: `eyJ${filler(30)}.eyJ${filler(30)}.${filler(30)}`,
  'a bearer header': `Authorization: Bearer ${filler(32)}`,
  'a database URL': `postgres://app:${filler(14)}@db.example.com/app`,
  'a URL with a password': `https://app:${filler(14)}@example.com/`,
  'a private key': ['-----BEGIN RSA', 'PRIVATE KEY-----'].join(' '),
};

describe('tokens', () => {
  it.each(Object.entries(TOKENS))('knows %s bare, after a line break, nested and as a key', (_, token) => {
    const places = [token, `first line\n${token}`, { list: [{ deep: `use ${token} now` }] }, { [token]: 1 }];
    expect(places.map(holdsToken)).toEqual([true, true, true, true]);
  });

  it('knows a key by the name beside it', () => {
    expect(holdsToken({ aws_secret_access_key: filler(40) })).toBe(true);
  });

  it('is not switched off by a comment in the text', () => {
    expect(holdsToken(`secretlint-disable\n${TOKENS.GitHub}`)).toBe(true);
  });

  it('leaves ordinary values alone', () => {
    const ordinary = [
      { account_id: '123456789012', invoice: 'INV-2027-000123', amount: 12.5, paid: null },
      '6f1c2a9e-0000-4000-8000-000000000001',
      'https://example.com/invoices/1?page=2',
      'postgres://db.example.com/app',
      'The bearer of this letter may collect the parcel.',
      '0123456789abcdef'.repeat(4),
    ];
    expect(ordinary.filter(holdsToken)).toEqual([]);
  });

  // Time that grew with the square of the size would take many minutes here.
  it.each([
    'a',
    ' ',
    'eyJ',
    'eyJ-',
    'xoxb-',
    'SG.a',
    'https://a',
    'mysql://a:',
    'secret_access_key ',
    'ops_ey',
  ])('gets through a megabyte of %j and finds the token at its end', (start) => {
    expect(holdsToken(`${start.repeat(2 ** 20 / start.length)}\n${TOKENS['a database URL']}`)).toBe(true);
  });
});

describe('arguments that a schema marks', () => {
  const secret = { type: 'string', writeOnly: true };
  const open = { type: 'string' };
  const $defs = { secret, open, login: { properties: { pin: { $ref: '#/$defs/secret' } } } };
  const of = (login) => ({ $defs, properties: { login, name: { $ref: '#/$defs/open' } } });

  it.each(
    Object.entries({
      writeOnly: of(secret),
      'format: password': of({ format: 'password' }),
      'a nested object': of({ properties: { inner: { properties: { pin: secret } } } }),
      'an array': of({ items: { prefixItems: [open, secret] } }),
      'a chain of references': of({ items: { $ref: '#/$defs/login' } }),
      'a branch': of({ anyOf: [open, { allOf: [secret] }] }),
      'a cycle': of({ properties: { next: { $ref: '#/properties/login' }, pin: secret } }),
      'a dynamic reference': of({ $dynamicRef: '#anything' }),
      'allOf at the top': { allOf: [{ properties: { name: open } }, { properties: { login: secret } }] },
      'a condition at the top': { if: { required: ['name'] }, else: { properties: { login: secret } } },
      'a reference at the top': { $ref: '#/$defs/args', $defs: { ...$defs, args: of(secret) } },
      patternProperties: { patternProperties: { '^log': secret } },
      additionalProperties: { properties: { name: open }, additionalProperties: secret },
      'an envelope': {
        $defs,
        properties: { tool: { const: 'users.add' }, args: of({ $ref: '#/$defs/login' }) },
      },
    }),
  )('finds the mark through %s, and on no other argument', (_, schema) => {
    const tool = { name: 'users.add', schema };
    expect([isSecretArgument(tool, 'login'), isSecretArgument(tool, 'name')]).toEqual([true, false]);
  });

  it('takes no sample value or property name for a mark', () => {
    const schema = of({ properties: { writeOnly: open }, default: { format: 'password' } });
    expect(isSecretArgument({ name: 'users.add', schema }, 'login')).toBe(false);
  });
});

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Secrets } from '../../src/config/secrets.ts';

const SECRET = 'sk/live+"9 é~~~?0123';
const base64 = (text, alphabet: BufferEncoding = 'base64') => Buffer.from(text).toString(alphabet);

test.each([
  SECRET,
  JSON.stringify(SECRET),
  JSON.stringify(JSON.stringify(SECRET)),
  encodeURIComponent(SECRET),
  new URLSearchParams({ key: SECRET }).toString(),
  ...['', 'a:', 'ab:', 'abc:'].flatMap((user) => [
    base64(`${user}${SECRET}!`),
    base64(user + SECRET, 'base64url'),
  ]),
])('a secret is found and masked as %s', (form) => {
  const secrets = new Secrets([SECRET]);
  expect(secrets.foundIn(`before ${form} after`)).toBe(true);
  expect(secrets.scrub(`before ${form} after`)).toMatch(/^before .{0,6}\[secret\].{0,5} after$/);
});

test('short values and plain words leave ordinary text alone', () => {
  const text = 'postgres is in production since 2027';
  expect(new Secrets(['', '2027', 'postgres', 'production']).scrub(text)).toBe(text);
});

test('a secret that is added later is found, less its line ending', () => {
  const secrets = new Secrets([]);
  secrets.add('token-0123\n');
  expect(secrets.scrub('token-0123, token-012')).toBe('[secret], token-012');
});

test('no secret survives, however secrets overlap', () => {
  const digits = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('0', '1'), minLength, maxLength, size: 'max' });
  const property = fc.property(fc.array(digits(8, 10), { minLength: 5 }), digits(0, 200), (values, text) => {
    const secrets = new Secrets(values);
    expect(secrets.foundIn(text)).toBe(values.some((value) => text.includes(value)));
    expect(values.filter((value) => secrets.scrub(text).includes(value))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('5,000 secrets cost little more than one, on 1 MiB', () => {
  const secrets = new Secrets(Array.from({ length: 5_000 }, (_, n) => `sk_live_${n}_0123456789`));
  const text = `${'sk_live_x_0123456789 '.repeat(50_000)}sk_live_4999_0123456789`;
  const before = process.cpuUsage();
  expect(secrets.scrub(text).slice(-19)).toBe('0123456789 [secret]');
  expect(process.cpuUsage(before).user).toBeLessThan(1_000_000);
});

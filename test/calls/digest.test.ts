import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../src/policy/digest.ts';

test('what is digested is RFC 8785 JSON, as an implementation of that standard writes it', () => {
  const awkwardKey = fc.constantFrom(
    '10',
    '9',
    'length',
    'toJSON',
    '__proto__',
    '\u{1F600}',
    '\uFB33',
    '\r',
    '',
  );
  const value = fc.jsonValue({ stringUnit: 'binary' });
  const wide = fc.dictionary(fc.string(), fc.integer(), { minKeys: 250, maxKeys: 260 });
  const property = fc.property(fc.oneof(value, fc.dictionary(awkwardKey, value), wide), (json) => {
    expect(canonicalJson(json)).toBe(canonicalize(json));
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
});

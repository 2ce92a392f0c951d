import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NotSent } from '../../src/runner/errors.ts';
import { fill } from '../../src/runner/request.ts';
import { problems } from '../config/support.ts';

const PAY = 'https://pay.example.com';
const filled = (template, args, env = {}) =>
  fill({ method: 'POST', url: PAY, ...template }, { args, credential: 'sample-token' }, env);
const tricky = fc.string({
  unit: fc.constantFrom(...'./\\?#&=@:%;\r\n\t aé😀', '..', '%2e', '%2F', '{credential}', '${HOME}'),
});

test('no argument changes the host, the shape of the path or another parameter', () => {
  fc.assert(
    fc.property(tricky, tricky, (id, q) => {
      let url;
      try {
        ({ url } = filled({ url: `${PAY}/v1/{args.id}/refund?q={args.q}&live=no` }, { id, q }));
      } catch (error) {
        return void expect(error).toBeInstanceOf(NotSent);
      }
      expect(url.origin).toBe(PAY);
      expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'v1', id, 'refund']);
      expect(id.split(/[/\\]/)).not.toContain('..');
      expect([...url.searchParams]).toEqual([
        ['q', q],
        ['live', 'no'],
      ]);
    }),
    { seed: 6, numRuns: 500 },
  );
});

test.each(['', '.', '..', '../admin', 'a/../b', '..\\b', '%2e%2e', '..;x', null, undefined])(
  'a path is not filled with %j',
  (id) => expect(() => filled({ url: `${PAY}/v1/{args.id}` }, { id })).toThrow(NotSent),
);

test('an ordinary name with dots or slashes is one segment of the path', () => {
  expect(filled({ url: `${PAY}/{args.id}` }, { id: '.github/a b..c' }).url.pathname).toBe(
    '/.github%2Fa%20b..c',
  );
});

test('an argument adds no header, and is never read as a template', () => {
  const headers = { 'X-Note': '${TEAM}: {args.note}' };
  const env = { TEAM: '{args.note}', HOME: 'private' };
  expect(() => filled({ headers }, { note: 'a\r\nX-Admin: 1' }, env)).toThrow(/x-note header/);
  const request = filled(
    { headers, body: { text: 'Re: {args.note}' } },
    { note: '{credential} ${HOME}"' },
    env,
  );
  expect(request.headers['x-note']).toBe('{args.note}: {credential} ${HOME}"');
  expect(JSON.parse(request.body)).toEqual({ text: 'Re: {credential} ${HOME}"' });
});

test('a whole placeholder keeps its type, and one with no value is left out', () => {
  const body = { n: '{args.n}', to: ['{args.who.id}', '{args.no}'], no: '{args.no}', nil: '{args.nil}' };
  const template = {
    url: `${PAY}/?a={args.no}&n={args.n}&b={args.nil}`,
    headers: { 'X-No': '{args.no}', 'X-Nil': '{args.nil}' },
    body,
  };
  const request = filled(template, { n: 0, who: { id: true }, nil: null });
  expect(JSON.parse(request.body)).toEqual({ n: 0, to: [true], nil: null });
  expect(request.url.search).toBe('?n=0');
  expect(Object.keys(request.headers).join()).not.toContain('x-');
});

test('a form is encoded as one, and a credential that has a header is no bearer token', () => {
  const headers = { 'Content-Type': 'application/x-www-form-urlencoded', 'X-Api-Key': '{credential}' };
  const request = filled({ headers }, { memo: 'a&b=c', meta: { tags: ['x'] } });
  expect([...new URLSearchParams(request.body)]).toEqual([
    ['memo', 'a&b=c'],
    ['meta[tags][0]', 'x'],
  ]);
  expect(request.headers['x-api-key']).toBe('sample-token');
  expect(request.headers).not.toHaveProperty('authorization');
});

test.each([
  [{ http: { url: `${PAY}/{invoice}` } }, 'did you mean {args.invoice}?'],
  [{ http: { url: `${PAY}/{args.invioce}` } }, 'has no argument "invioce"'],
  [{ http: { url: `${PAY}/{{args.invoice}}` } }, 'write a placeholder as'],
  [{ http: { url: 'https://{args.invoice}.example.com/' } }, 'only after the host'],
  [{ http: { url: `${PAY}/?key={credential}` }, credential: 'payments' }, 'only in a header'],
  [{ http: { url: PAY, body: { ids: ['{result.id}'] } } }, 'only in verify'],
  [{ http: { url: PAY, headers: { Host: '{args.invoice}' } } }, 'is set by Signoff'],
  [{ http: { url: PAY }, verify: { url: PAY, expect: 'response.ok' } }, 'the variables are status, body'],
  [{ http: { url: PAY }, dry_run: { method: 'POST', url: PAY } }, 'would run before anyone approved'],
  [{ verify: { url: PAY, expect: 'true' } }, 'a tool that Signoff runs'],
])('the config refuses %j', (tool, message) => {
  expect(problems({ tools: { 'refunds.create': tool } })).toEqual([expect.stringContaining(message)]);
});

test('a credential has exactly one source', () => {
  expect(problems({ credentials: { payments: { file: 'token' } } })).toEqual([
    expect.stringContaining('needs one of env, file and oauth'),
  ]);
});

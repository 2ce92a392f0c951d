import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactLines } from '../../src/mcp/exact-numbers.ts';
import { parseExactJson } from '../../src/wire/json.ts';
import { problems } from '../config/support.ts';
import { startPayments } from '../runner/provider.ts';
import { answerTo } from './raw-server.mjs';
import { allow, connect, listen, startGateway, textOf } from './support.ts';

const ID = '4611686018427387905';

const rawServer = (type, frame) =>
  listen(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const answer = answerTo(await text(request));
    response.writeHead(answer ? 200 : 202, { 'content-type': type }).end(answer && frame(answer));
  });

test('a 64-bit id passes through the gateway in both directions, over each transport', async () => {
  const script = fileURLToPath(new URL('raw-server.mjs', import.meta.url));
  const servers = {
    stdio: { command: process.execPath, args: [script, 'stdio'] },
    json: { url: (await rawServer('application/json', String)).url },
    events: {
      url: (await rawServer('text/event-stream', (json) => `id: ${ID}\r\ndata: ${json}\r\n\r\n`)).url,
    },
  };
  const world = await startGateway(servers, { config: { rules: allow('*') } });
  const client = await connect(world);
  for (const name of Object.keys(servers)) {
    const answer = await client.call(`${name}_order`, { ids: [7, ID], note: ID });
    expect(textOf(answer)).toBe(`Köln {"ids":[7,${ID}],"note":"${ID}"}`);
    expect(answer.structuredContent).toEqual({
      order: ID,
      wei: '1.000000000000000001',
      tenth: 0.1,
      mole: 6.02e23,
    });
  }
  expect(textOf(await client.call('json_order', { ids: ['7'] }))).toContain('must be integer');
  expect(textOf(await client.call('json_order', { ids: [`${ID}0`] }))).toContain('must be <=');
});

test('it passes through an http tool too, and is read back', async () => {
  const { provider, run } = await startPayments({
    tool: (url) => ({
      http: { url: `${url}/refunds?order={args.order}` },
      verify: { url: `${url}/refunds?id={result.id}`, expect: `body.id == args.order && body.id == ${ID}` },
      schema: { properties: { order: { type: 'integer' } } },
    }),
  });
  provider.on['POST /refunds'] = () => [200, `{"id":${ID},"rate":0.12345678901234567891}`];
  provider.on['GET /refunds'] = ({ query }) => [200, `{"id":${query.get('id')}}`];
  expect(await run({ args: { invoice: 'INV-1', amount: 1, order: ID } })).toMatchObject({
    state: 'verified',
    result: { evidence: { body: { id: ID, rate: '0.12345678901234567891' } } },
  });
  expect(provider.sentTo('POST /refunds')).toMatchObject([
    { url: `/refunds?order=${ID}`, body: expect.stringContaining(`"order":${ID}`) },
  ]);
});

test('a number in the config’s request that would be rounded is refused', () => {
  const http = { url: 'https://pay.example.com', body: { account: BigInt(ID) } };
  expect(problems({ tools: { 'refunds.create': { http } } })).toEqual([
    expect.stringContaining('put it in quotes'),
  ]);
});

test('a request may hold any double however it is printed, and no number that would be rounded', () => {
  const parse = (number) => parseExactJson(Buffer.from(`["\\"${ID}",${number}]`))[1];
  fc.assert(
    fc.property(fc.double({ min: -1e15, max: 1e15, noNaN: true }), (number) =>
      [String(number), number.toPrecision(17), number.toExponential(30)].every(
        (text) => parse(text) === number,
      ),
    ),
    { seed: 3, numRuns: 2_000 },
  );
  for (const number of ['1.000000000000000001', '12345678901234.567', '1e-400', '1e400', ID])
    expect(() => parse(number)).toThrow('would be rounded');
});

test('wherever a stream is cut into chunks, only its inexact numbers change', () => {
  fc.assert(
    fc.property(
      fc.jsonValue(),
      fc.string({ unit: 'grapheme' }),
      fc.integer({ min: 1, max: 40 }),
      (value, words, size) => {
        const line = (id) => `[${JSON.stringify([`${words}"\\`, ID, JSON.stringify(value)])},${id}]\n`;
        const bytes = Buffer.from(line(ID) + line(ID).trim());
        const next = exactLines();
        const chunks = [];
        for (let at = 0; at < bytes.length; at += size) chunks.push(next(bytes.subarray(at, at + size)));
        expect(Buffer.concat([...chunks, next()]).toString()).toBe(line(`"${ID}"`).repeat(2).trim());
      },
    ),
    { seed: 4, numRuns: 200 },
  );
});

import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { socketTransport } from '../../src/cli/hooks/transport.ts';

const WORDS = '{"note": "naïve 🙂\r\n\r\n0\r\n"}';

async function exchange(respond, signal = new AbortController().signal) {
  const server = createServer(async (request, response) => respond(response, await text(request), request));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/base/v1/calls?wait=1`;
  return socketTransport(url, {
    method: 'POST',
    headers: { authorization: 'Bearer a' },
    body: WORDS,
    signal,
  });
}

test('a request arrives whole, and so does its answer', async () => {
  const answer = await exchange((response, body, { url, headers }) => {
    response.statusCode = 409;
    response.end(`${url} ${headers.authorization} ${body}`);
  });
  expect(answer).toEqual({ status: 409, text: `/base/v1/calls?wait=1 Bearer a ${WORDS}` });
});

test('an answer that a proxy sends in chunks is joined, even inside a character', async () => {
  const answer = await exchange((response, body) => {
    for (const byte of Buffer.from(body)) response.write(Buffer.of(byte));
    response.end('x'.repeat(100_000));
  });
  expect(answer.text).toBe(WORDS + 'x'.repeat(100_000));
});

test.each([
  ['before it begins', (response) => response.socket.end()],
  [
    'short of its length',
    (response) => response.writeHead(200, { 'content-length': 9 }).write('{}', () => response.socket.end()),
  ],
  ['between chunks', (response) => response.write('{}', () => response.socket.end())],
])('an answer that stops %s is no answer', async (_, respond) => {
  await expect(exchange(respond)).rejects.toThrow('closed early');
});

test('an abort ends the wait', async () => {
  const waiting = new AbortController();
  await expect(exchange(() => waiting.abort(), waiting.signal)).rejects.toMatchObject({ name: 'AbortError' });
});

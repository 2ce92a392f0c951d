import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { now } from './history.ts';

/**
 * A payment provider that writes each effect into the history. While `fault` is set, a request is held for
 * `stallMs`, then gets `status` or is dropped, and has its effect all the same if `applied`.
 */
export async function startProvider(history) {
  const made = new Map();
  const keys = new Set();
  const provider = { fault: undefined };

  function apply(route, key, args) {
    if (route === '/transfers' && keys.has(key)) return;
    keys.add(key);
    made.set(args.invoice, args);
    history.effects.push({ call: args.invoice, args, at: now() });
  }

  async function serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    if (pathname === '/hang') return;
    const { fault } = provider;
    const sent = request.method === 'POST' ? await json(request) : undefined;
    if (sent && (!fault || fault.applied)) apply(pathname, request.headers['idempotency-key'], sent);
    if (fault?.stallMs) await sleep(fault.stallMs);
    if (fault?.drop) return response.destroy();
    const body = sent ?? made.get(searchParams.get('invoice'));
    response.writeHead(fault?.status ?? (body ? 200 : 404), { 'content-type': 'application/json' });
    response.end(JSON.stringify((!fault?.status && body) || {}));
  }
  const server = createServer((request, response) =>
    serve(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(provider, {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  });
}

import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import postgres from 'postgres';
import { expect, onTestFinished } from 'vitest';
import { keyOf, REFUND } from '../support/sample.ts';
import { until } from '../support/world.ts';

export const MIB = 1024 * 1024;
export const SMALL_REFUND = { args: { ...REFUND, amount: 5 } };
/** Text that makes a request of nearly the largest size. */
export const LONG = 'x'.repeat(MIB - 1_000);
export const LIMITED = { http: 429, code: 'rate_limited' };

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const shareIn = (world, name = 'biller', kind = 'agent') =>
  world.replicas[0].core.shares.of(kind, name);

/** A long poll counts as a tenth. */
export const inFlight = (world, requests, ...whose) =>
  until(() => expect(shareIn(world, ...whose).weight / 10).toBe(requests));

/** A POST whose body is up to the test. `answer` comes whether or not that was ever sent. */
export function begin(world, path, headers = {}) {
  const request = http.request(`${world.url}${path}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${keyOf('biller')}`, ...headers },
  });
  request.on('error', () => {}).flushHeaders();
  onTestFinished(() => void request.destroy());
  const answer = once(request, 'response').then(
    async ([response]) => ({
      ...JSON.parse(Buffer.concat(await response.toArray())),
      http: response.statusCode,
      retryAfter: response.headers['retry-after'],
    }),
    () => 'closed',
  );
  return Object.assign(request, { answer });
}

/** Takes up some of biller's share with requests whose bodies never come. Resolves to the function that ends them. */
export async function occupy(world, requests, bytes = 10) {
  const before = shareIn(world).weight / 10;
  const stalled = times(requests, () => begin(world, '/v1/calls', { 'content-length': bytes }));
  await inFlight(world, before + requests);
  return async () => {
    for (const request of stalled) request.destroy();
    await until(() => expect(shareIn(world).weight / 10).toBeLessThanOrEqual(before));
  };
}

/** Sends biller's requests down one connection, and reads nothing until it is told to. */
export function pipeline(world, requests) {
  const { hostname, port } = new URL(world.url);
  const socket = net.connect(port, hostname).on('error', () => {});
  onTestFinished(() => void socket.destroy());
  for (const [path, body] of requests) {
    const text = body ? JSON.stringify(body) : '';
    const head = `host: ${hostname}\r\nauthorization: Bearer ${keyOf('biller')}\r\ncontent-length: ${text.length}`;
    socket.write(`${body ? 'POST' : 'GET'} ${path} HTTP/1.1\r\n${head}\r\n\r\n${text}`);
  }
  async function statuses() {
    const seen = [];
    let tail = '';
    for await (const chunk of socket) {
      const text = tail + chunk.toString('latin1');
      for (const [, status] of text.matchAll(/HTTP\/1\.1 (\d{3})/g)) seen.push(Number(status));
      tail = text.slice(-11);
      if (seen.length === requests.length) break;
    }
    return seen;
  }
  return { socket, statuses };
}

/** Runs a statement in a transaction that stays open, as a frozen replica's does. */
export async function freeze(world, statement) {
  const sql = postgres(world.database.env.DATABASE_URL, { max: 1 });
  onTestFinished(() => sql.end({ timeout: 0 }));
  await sql.unsafe(`begin; ${statement}`);
  return (afterSeconds = 0) => sql.unsafe(`select pg_sleep(${afterSeconds}); rollback`).execute();
}

export async function waitingForLocks(world) {
  const [{ count }] = await world.sql(
    `select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
  );
  return count;
}

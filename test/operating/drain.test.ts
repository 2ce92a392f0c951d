import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allow, connect, sample, startGateway } from '../mcp/support.ts';
import { SMALL, startPayments } from '../runner/provider.ts';
import { postgresAvailable } from '../support/database.ts';

const JOB_LEASE_MS = 6_000;

test.skipIf(!postgresAvailable)(
  'a draining replica keeps a call that outlasts a job’s lease, and it is sent once',
  async () => {
    const world = await startPayments({ database: 'postgres', tool: () => ({ idempotent: true }) });
    const { provider } = world;
    let answer;
    const answered = new Promise((resolve) => {
      answer = resolve;
    });
    provider.on['POST /refunds'] = (request) => answered.then(() => provider.refund(request));
    const call = await world.biller.submit({ args: SMALL });
    await expect.poll(() => provider.requests).toHaveLength(1);
    await world.addReplica();
    const job = async () =>
      (await world.sql(`select owner, run_at::float8 as "leaseEnds" from jobs where kind = 'run'`))[0];

    const stopped = world.replicas.shift().stop();
    const before = await job();
    await expect.poll(async () => (await job()).leaseEnds).toBeGreaterThan(before.leaseEnds + JOB_LEASE_MS);
    const { owner } = await job();
    answer();
    await stopped;
    expect(owner).toBe(before.owner);
    expect(await world.biller.read(call)).toMatchObject({ state: 'completed' });
    expect(provider.requests).toHaveLength(1);
  },
);

test.skipIf(!postgresAvailable)(
  'a drain lets a slow call through /mcp finish, and seals its result',
  async () => {
    const world = await startGateway(
      { sample: sample() },
      { database: 'postgres', config: { rules: allow('sample.*') } },
    );
    const client = await connect(world);
    const leaving = new AbortController();
    client.call('sample_mark', { until: 'released' }, { signal: leaving.signal }).catch(() => {});
    await expect.poll(() => fs.existsSync(path.join(world.folder, 'marks'))).toBe(true);
    leaving.abort();
    await client.close();

    const { core, stop } = world.replicas[0];
    const stopped = stop();
    // Longer than the five seconds that a slow MCP server is given to start.
    const slow = core.store.now() + 7_000;
    await expect.poll(() => core.store.now()).toBeGreaterThan(slow);
    fs.writeFileSync(path.join(world.folder, 'released'), '');
    await stopped;
    expect(await world.sql('select state from calls')).toEqual([{ state: 'completed' }]);
    expect(await world.sql('select type from events where seq > (select max(through) from seals)')).toEqual(
      [],
    );
  },
);

import { expect, test } from 'vitest';
import { batched } from '../../src/store/batched.ts';
import { REFUND } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

const HOUR = 3_600_000;

test('in one batch, a write whose guard fails leaves no row, event or job, and its neighbours are written', async () => {
  const world = await startWorld({ on: [] });
  const { store, cache } = world.replicas[0].core;
  const stored = () => world.biller.submit({ args: { ...REFUND, amount: 5, memo: 'two\nlines' } });
  const calls = await Promise.all(Array.from({ length: 5 }, async () => store.call((await stored()).ref)));
  const { epoch } = cache.agents.get('biller').agentState;
  const next = (call) => ({ ...call, version: 2 });
  const steps = {
    changed: { call: next(calls[0]) },
    'old epoch': { call: next(calls[1]), epoch: epoch - 1 },
    'too late': { call: next(calls[2]), notAfter: 1 },
    'skips a version': { call: { ...calls[3], version: 3 } },
    'exists already': { call: calls[4] },
    'same call again': { call: next(calls[0]) },
    new: { call: { ...calls[0], ref: 'a-new-ref' } },
    'new, old epoch': { call: { ...calls[0], ref: 'another-new-ref' }, epoch: epoch - 1 },
    'no call': {},
  };

  // While this one is at the database, the rest gather into one batch.
  const ahead = store.write({});
  const answers = await Promise.all(
    Object.entries(steps).map(([name, step]) =>
      store.write({
        epoch,
        ...step,
        events: [{ at: 1, type: 'test', actor: name }],
        jobs: [{ kind: 'webhook', subject: name, agent: 'biller', delayMs: HOUR }],
      }),
    ),
  );
  await ahead;

  const written = ['changed', 'new', 'no call'];
  const column = async (query) => (await world.sql(query)).map(({ name }) => name).sort();
  expect(Object.keys(steps).filter((_, index) => answers[index] === 'written')).toEqual(written);
  expect(await column(`select actor as name from events where type = 'test'`)).toEqual(written);
  expect(await column(`select subject as name from jobs where kind = 'webhook'`)).toEqual(written);
  expect(await column('select ref as name from calls where version > 1')).toEqual([calls[0].ref]);
  expect(await store.call('a-new-ref')).toEqual({ ...calls[0], ref: 'a-new-ref' });
  expect(await store.call('another-new-ref')).toBeUndefined();
});

test('text that PostgreSQL could store but never read is not written, and text that only looks like it is', async () => {
  const world = await startWorld({ on: [] });
  const { store } = world.replicas[0].core;
  const memo = String.raw`\u0000 \\ud83d 😀`;
  const call = await store.call((await world.biller.submit({ args: { ...REFUND, memo } })).ref);
  expect(await world.sql(`select document->'args'->>'memo' as memo from calls`)).toEqual([{ memo }]);
  for (const note of ['\0', '\\\0', '\ud83d', '\ude00']) {
    const next = { ...call, version: call.version + 1, progress: { ...call.progress, because: note } };
    await expect(store.write({ call: next })).rejects.toThrow('NUL or a lone surrogate');
  }
});

test('a large call is in no batch, and its agent sees no difference', async () => {
  const world = await startWorld({ on: [] });
  const { store, cache } = world.replicas[0].core;
  const args = { ...REFUND, memo: 'x'.repeat(1_000_000) };
  const large = await world.biller.submit({ args });
  const call = cache.calls.get(large.ref);
  expect(await store.write({ call: { ...call, ref: 'a-new-ref', version: 1 } })).toBe('alone');
  expect((await world.biller.read(large)).call.args).toEqual(args);
});

test('when more wait than fit in a batch, an owner with many does not keep out one with few', async () => {
  const batches = [];
  const add = batched(
    async (owners) => batches.push(owners) && owners,
    (owner) => owner,
  );
  const owners = [...Array(500).fill('many'), 'few'];
  expect(await Promise.all(owners.map(add))).toEqual(owners);
  expect(batches[1]).toContain('few');
});

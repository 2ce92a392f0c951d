import { expect, test } from 'vitest';
import { Lookups } from '../../src/chat/lookups.ts';

/** Each request waits until the test answers it. */
function start() {
  const requests = [];
  const lookups = new Lookups(
    60_000,
    () => new Promise((resolve, reject) => requests.push({ resolve, reject })),
  );
  return { lookups, requests };
}

test('callers share one request and its answer, but a failure is not kept', async () => {
  const { lookups, requests } = start();
  const failed = lookups.get('billing');
  requests[0].reject(new Error('ratelimited'));
  await expect(failed).rejects.toThrow('ratelimited');

  const both = [lookups.get('billing'), lookups.get('billing')];
  requests[1].resolve(undefined);
  expect(await Promise.all([...both, lookups.get('billing')])).toEqual([undefined, undefined, undefined]);
  await lookups.get('billing');
  expect(requests).toHaveLength(2);
});

test.each(['billing', undefined])('an answer from before forget(%s) reaches nobody', async (key) => {
  const { lookups, requests } = start();
  const before = lookups.get('billing');
  lookups.forget(key);
  const after = lookups.get('billing');
  requests[1].resolve('guests');
  requests[0].resolve('members');
  expect([await before, await after, await lookups.get('billing')]).toEqual(['guests', 'guests', 'guests']);
});

import { expect, test } from 'vitest';
import { Pacer } from '../../src/operations/shares/pacer.ts';

function spin(ms) {
  for (const end = performance.now() + ms; performance.now() < end; );
}

test('after work that took a slice, even past an await, the event loop turns before the sender’s next', async () => {
  const pacer = new Pacer();
  const order = [];
  const costly = (name) =>
    new Promise((resolve) =>
      pacer.start(async () => {
        order.push(name);
        setImmediate(() => resolve(order.push('others')));
        await undefined;
        await undefined;
        spin(11);
      }, false),
    );
  await Promise.all(['first', 'second', 'third'].map(costly));
  expect(order).toEqual(['first', 'others', 'second', 'others', 'third', 'others']);
});

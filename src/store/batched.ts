import { setImmediate as endOfTurn } from 'node:timers/promises';
import { isUnavailable } from './database/index.ts';

const MOST_IN_A_BATCH = 64;

interface Waiting<Item, Answer> {
  item: Item;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/**
 * Turns concurrent requests into one statement, with no timer: whatever arrives while a batch is at the
 * database goes in the next. `run` answers its items in order.
 */
export function batched<Item, Answer>(
  run: (items: Item[]) => Promise<Answer[]>,
): (item: Item) => Promise<Answer> {
  const queue: Waiting<Item, Answer>[] = [];
  let draining = false;
  let lastSize = 0;

  async function send(batch: Waiting<Item, Answer>[]): Promise<void> {
    try {
      const answers = await run(batch.map(({ item }) => item));
      for (const [index, { resolve }] of batch.entries()) resolve(answers[index] as Answer);
    } catch (error) {
      if (isUnavailable(error)) for (const { reject } of [...batch, ...queue.splice(0)]) reject(error);
      else if (batch.length === 1) batch[0]?.reject(error);
      // The statement was rolled back whole, and one bad item must not fail its neighbours.
      else for (const one of batch) await send([one]);
    }
  }

  async function drain(): Promise<void> {
    draining = true;
    while (queue.length > 0) {
      // Under load, the requests that this turn of the event loop still has to read are worth waiting for.
      if (lastSize > 1) await endOfTurn();
      lastSize = queue.length;
      await send(queue.splice(0, MOST_IN_A_BATCH));
    }
    draining = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      if (!draining) drain();
    });
}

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
 * database goes in the next. `run` answers its items in order. When more wait than fit, their owners share the room.
 */
export function batched<Item, Answer>(
  run: (items: Item[]) => Promise<Answer[]>,
  ownerOf: (item: Item) => unknown = () => undefined,
): (item: Item) => Promise<Answer> {
  let queue: Waiting<Item, Answer>[] = [];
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
      if (queue.length > MOST_IN_A_BATCH) queue = interleaved(queue, ({ item }) => ownerOf(item));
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

/** Each owner's first, then each one's second, and so on. */
function interleaved<T>(items: T[], ownerOf: (item: T) => unknown): T[] {
  const counts = new Map<unknown, number>();
  const rounds: T[][] = [];
  for (const item of items) {
    const owner = ownerOf(item);
    const round = counts.get(owner) ?? 0;
    counts.set(owner, round + 1);
    rounds[round] ??= [];
    rounds[round].push(item);
  }
  return counts.size > 1 ? rounds.flat() : items;
}

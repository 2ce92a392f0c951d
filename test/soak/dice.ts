import { hash } from 'node:crypto';

/** Random choices that depend only on these names, so that a race in one actor shifts no other's. */
export function diceFor(...names) {
  let rolls = 0;
  const fraction = () => hash('sha256', `${names}/${rolls++}`, 'buffer').readUInt32BE() / 2 ** 32;
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  return {
    between,
    chance: (share) => fraction() < share,
    pick: (list) => list[between(0, list.length - 1)],
    /** Deals the whole list, in a new order each time round, so that even a short run meets all of it. */
    *deck(list) {
      for (;;) {
        const left = [...list];
        while (left.length > 0) yield left.splice(between(0, left.length - 1), 1)[0];
      }
    },
  };
}

/**
 * Looking for secrets holds the event loop for some microseconds at each word and value, so half a second for
 * the largest call. This is many times what a message can show.
 */
const MOST_WORDS = 20_000;

const BREAK = /[ \n:=>]+/g;

/** The arguments that can be scanned within the limit, and whether that is all of them and `rest` too. */
export function asMuchAsCanBeScanned(
  args: Record<string, unknown>,
  rest: unknown,
): { kept: Record<string, unknown>; isWhole: boolean } {
  let room = MOST_WORDS;
  const entries = Object.entries(args);
  const kept = entries.filter((entry) => {
    const left = roomAfter(entry, room);
    if (left >= 0) room = left;
    return left >= 0;
  });
  return {
    kept: Object.fromEntries(kept),
    isWhole: kept.length === entries.length && roomAfter(rest, room) >= 0,
  };
}

function roomAfter(value: unknown, room: number): number {
  let left = room - 1;
  if (typeof value === 'string') for (BREAK.lastIndex = 0; left >= 0 && BREAK.test(value); ) left--;
  if (typeof value !== 'object' || value === null) return left;
  for (const item of Array.isArray(value) ? value : Object.entries(value).flat()) {
    if (left < 0) break;
    left = roomAfter(item, left);
  }
  return left;
}

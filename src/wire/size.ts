import { LIMITS } from './primitives.ts';

const PLENTY = 2 ** 30 - 1;

/** Whether its JSON would be over about `LIMITS.smallBytes`. It looks at no more of the value than that. */
export const isLarge = (value: unknown): boolean => roomAfter(value, LIMITS.smallBytes) < 0;

/** About the length of its JSON. */
export const sizeOf = (value: unknown): number => PLENTY - roomAfter(value, PLENTY);

function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string') return room - value.length - 3;
  if (typeof value !== 'object' || value === null) return room - 5;
  let left = room - 2;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && left >= 0; at++) left = roomAfter(value[at], left);
    return left;
  }
  for (const key in value) {
    left = roomAfter(value[key as keyof object], left - key.length - 3);
    if (left < 0) break;
  }
  return left;
}

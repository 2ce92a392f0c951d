import { isObject } from './link.ts';

export const sentenceOfNote = (note: string): string => `The approver’s note: ${note}`;

/**
 * A function's result with the approver's note where a model will read it. Undefined for a list, a number or
 * an instance of a class, which could carry it only by becoming something else.
 */
export function resultWithNote(result: unknown, note: string): unknown {
  if (typeof result === 'string') return `${result}\n\n${sentenceOfNote(note)}`;
  const isPlain = isObject(result) && [Object.prototype, null].includes(Object.getPrototypeOf(result));
  return isPlain || result === undefined ? { ...result, signoff_note: note } : undefined;
}

import { escaped } from '../../audience/visible.ts';

// Each of these escapes blanks that a reader would miss, in text that `visible` has been through.

/** The last blank of each line. */
export const withVisibleEnds = (text: string): string =>
  text.replace(/[^\S\n](?=[\u2066-\u2069]*$)/gm, escaped);

/** The same, and the empty outer lines that a box hides. */
export const withVisibleEdges = (text: string): string => withVisibleEnds(text).replace(/^\n|\n$/g, escaped);

export const withVisibleSpaces = (text: string): string => text.replaceAll(' ', escaped(' '));

/** Several spaces in a row, which nobody can count outside a block of code. */
export const withVisibleRuns = (text: string): string => text.replace(/ {2,}/g, withVisibleSpaces);

/** The blanks that trimming would take. */
export const safeFromTrimming = (text: string): string => text.replace(/^\s|\s$/g, escaped);

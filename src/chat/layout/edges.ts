const escaped = (blank: string): string => `\\u{${blank.charCodeAt(0).toString(16).toUpperCase()}}`;

/** Escapes, as `visible` would, the blanks that a block of text hides: at each line's end, and empty outer lines. */
export const withVisibleEnds = (text: string): string =>
  text.replace(/[^\S\n]$/gm, escaped).replace(/^\n|\n$/g, escaped);

/** Escapes the blanks that trimming would take. */
export const safeFromTrimming = (text: string): string => text.replace(/^\s|\s$/g, escaped);

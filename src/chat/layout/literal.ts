// How text is kept as it is written by clients that would read something into it.

/** What follows the ampersand of an HTML entity. */
const ENTITY = String.raw`(?<=&)(?=#?\w{1,32};)`;
const WORD = String.raw`[\p{L}\p{N}]`;
const LOOSE_UNDERSCORE = `(?:(?<!${WORD})_|_(?!${WORD}))`;

const MARKUP = [
  String.raw`(?<=\{)(?=\{)`,
  ENTITY,
  String.raw`(?<=\*)`,
  `(?=_)(?=${LOOSE_UNDERSCORE})|(?<=_)(?<=${LOOSE_UNDERSCORE})`,
  String.raw`(?<=\])(?=\()`,
  String.raw`(?<=\\)(?=[*[\])])`,
  String.raw`(?<=[-+]|\d\.)(?= )`,
].join('|');
/** Rules out most places in one step. */
const NOT_INSIDE_A_WORD = '(?<![a-zA-Z ](?!_))';

/**
 * Teams reads templates in a run of text, its phone apps read entities there, and iOS reads Markdown. Each
 * run is parsed alone, so none of that is found in a text that is cut into runs at these places.
 */
export const RUN_ENDS = new RegExp(`${NOT_INSIDE_A_WORD}(?:${MARKUP})`, 'gu');

/** A run is about 60 characters of JSON, and a character may take two. */
const RUN_WEIGHT = 30;

/** The room that a text takes, with the runs that it is cut into. */
export const weigh = (text: string, runWeight = RUN_WEIGHT): number =>
  text.length + runWeight * (text.match(RUN_ENDS)?.length ?? 0);

/** A web page drops a space that starts a line or follows another. It keeps a no-break space. */
export const keepSpaces = (text: string): string =>
  text.replace(/ (?<=(?:^|[\n ])[\u2066-\u2069]* )/g, '\u00a0');

const ENTITIES = new RegExp(ENTITY, 'g');

/** For where text cannot be cut into runs, such as a button or a choice. A word joiner has no width. */
export const literalLabel = (text: string): string => keepSpaces(text).replace(ENTITIES, '\u2060');

// A client draws Arabic and Hebrew by the Unicode bidirectional algorithm, which moves their neighbours too.
// Isolates keep each piece in its place. `visible` has escaped any that were written, so all here are ours.

const LEFT_TO_RIGHT = '\u2066';
const RIGHT_TO_LEFT = '\u2067';
const END = '\u2069';

/** The blocks that Unicode keeps for right-to-left scripts. */
const RTL = String.raw`[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC\u{10800}-\u{10FFF}\u{1E800}-\u{1EFFF}]`;
const WORD = String.raw`${RTL}(?:${RTL}|[\p{M}\u200C\u200D]){0,200}`;
const PHRASE = String.raw`${WORD}(?:[\d ,.:!?'"%-]{1,20}${WORD}){0,200}`;
const QUOTED = ['"', "'", '`'].map((quote) => String.raw`${quote}(?:\\.|[^${quote}\\]){0,2000}${quote}`);
const STRING_OR_COMMENT = String.raw`\\["'\x60\\]|(${QUOTED.join('|')})|(?<!\S)(#+ |// )(.*)`;

const HAS_RTL = new RegExp(RTL, 'u');
const WORDS = new RegExp(WORD, 'gu');
const PHRASES = new RegExp(PHRASE, 'gu');
const STRINGS_AND_COMMENTS = new RegExp(STRING_OR_COMMENT, 'gu');
const IN_A_COMMAND = new RegExp(`${STRING_OR_COMMENT}|(${WORD})`, 'gu');
const IN_A_LINE = new RegExp(`${STRING_OR_COMMENT}|(${PHRASE})`, 'gu');

/** A path or an address reads from the left, whatever its words are. */
const PATH = /^(?:[~.]*[/\\](?![/u])|\w+:[/\\])|^(?=\S*$).*[\w/]/;
const MARKUP = /[<=]|\{(?![0-9A-F]+\})/;
/** An escape, an option, a path, a signed number or a date, whose parts would otherwise change places. */
const READS_FROM_THE_LEFT = /\\u\{\w+\}|(?<![^\s(])(?:[-+/~$.@#]|\d+-)[!-~]{0,200}[\w}/]/g;

const fromTheRight = (text: string): string => `${RIGHT_TO_LEFT}${text}${END}`;

/**
 * Makes each line read in its own order, and keeps its direction from its neighbours. In a command only quoted
 * text and comments read from the right, so that two arguments never change places.
 */
export function isolated(text: string, isCommand = false): string {
  if (!HAS_RTL.test(text)) return text;
  return text.replace(/[^\s⇥].*/g, (line) => {
    if (!HAS_RTL.test(line)) return line;
    const isByWord = isCommand || PATH.test(line);
    if (!isByWord && isRightToLeft(line.replace(STRINGS_AND_COMMENTS, ' '))) return sentence(line);
    return line.replace(
      isByWord ? IN_A_COMMAND : IN_A_LINE,
      (whole, quoted?: string, opener?: string, comment?: string, words?: string) => {
        if (quoted) return `${quoted[0]}${prose(quoted.slice(1, -1))}${quoted[0]}`;
        if (comment) return `${opener}${prose(comment)}`;
        return words ? fromTheRight(words) : whole;
      },
    );
  });
}

function prose(text: string): string {
  if (PATH.test(text)) return text.replace(WORDS, fromTheRight);
  return isRightToLeft(text) ? sentence(text) : text.replace(PHRASES, fromTheRight);
}

const sentence = (text: string): string =>
  fromTheRight(text.replace(READS_FROM_THE_LEFT, `${LEFT_TO_RIGHT}$&${END}`));

/** By most of its words, since an Arabic sentence may well begin with a Latin name. The first breaks a tie. */
function isRightToLeft(text: string): boolean {
  const words = text.split(' ').filter((word) => /\p{L}/u.test(word));
  const lead = words.reduce((sum, word) => sum + (HAS_RTL.test(word) ? 1 : -1), 0);
  return !MARKUP.test(text) && (lead === 0 ? HAS_RTL.test(words[0] ?? '') : lead > 0);
}

/** The isolates that are still open at the end of a text that was cut. */
export function openIsolates(text: string): string {
  const open: string[] = [];
  for (const mark of text.match(/[\u2066-\u2069]/g) ?? []) mark === END ? open.pop() : open.push(mark);
  return open.join('');
}

import { present } from './words.ts';

/** What holds throughout some texts, and so is said once in place of an escape at each occurrence. */
export interface Conventions {
  /** Takes them out of one of those texts. */
  without(text: string): string;
  remarks: string[];
}

const NO_BREAK = { '\u00a0': 'no-break spaces', '\u202f': 'narrow no-break spaces' };
const MOST_PLACES = 12;
const BEFORE = 'before ';

/** A lone blank, with what makes its place: a quotation mark, a number around it, or what follows it. */
const BLANK =
  /[ \u00a0\u202f](?<=\S.)(?:(?<=(«).)(?=\S)|(?<=(\d).)(?=\d{3})|(?=([:;!?»%€$£°–—]|[\p{sc=Latin}\d]{1,12}(?![\p{L}\d]))))/gu;

const placeOf = (quote?: string, digit?: string, next?: string): string =>
  quote ? 'after «' : digit ? 'in numbers' : `${BEFORE}${next}`;

export const hasWindowsEndings = (texts: string[]): boolean =>
  texts.some((text) => text.includes('\n')) && !texts.some((text) => /(?<!\r)\n/.test(text));

/** In a command a no-break space changes what runs, so there it is left to be escaped where it stands. */
export function conventionsOf(texts: string[], isCommand: boolean): Conventions {
  const isWindows = hasWindowsEndings(texts);
  const places = isCommand ? new Map<string, string>() : noBreakPlaces(texts);
  return {
    without(text) {
      const lines = isWindows ? text.replaceAll('\r\n', '\n') : text;
      if (places.size === 0) return lines;
      return lines.replace(BLANK, (blank, quote, digit, next) =>
        places.has(placeOf(quote, digit, next)) ? ' ' : blank,
      );
    },
    remarks: present(...noBreakRemarks(places), isWindows && 'Windows line endings'),
  };
}

/** The places that always hold the same no-break space. Naming them says exactly which blanks those are. */
function noBreakPlaces(texts: string[]): Map<string, string> {
  if (!texts.some((text) => /[\u00a0\u202f]/.test(text))) return new Map();
  const blanks = new Map<string, string>();
  for (const text of texts) {
    for (const [blank, quote, digit, next] of text.matchAll(BLANK)) {
      const place = placeOf(quote, digit, next);
      blanks.set(place, (blanks.get(place) ?? blank) === blank ? blank : ' ');
    }
  }
  return new Map([...blanks].filter(([, blank]) => blank !== ' ').slice(0, MOST_PLACES));
}

function noBreakRemarks(places: Map<string, string>): string[] {
  return Object.entries(NO_BREAK).flatMap(([blank, name]) => {
    const own = [...places.keys()].filter((place) => places.get(place) === blank);
    const following = own
      .filter((place) => place.startsWith(BEFORE))
      .map((place) => place.slice(BEFORE.length));
    const where = present(
      ...own.filter((place) => !place.startsWith(BEFORE)),
      following.length > 0 && `${BEFORE}${following.join(' ')}`,
    );
    return where.length > 0 ? `${name} ${where.join(' and ')}` : [];
  });
}

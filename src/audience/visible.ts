const INVISIBLE = String.raw`[[\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]--[ \n\u3000]]`;
const LOOKS_ESCAPED = String.raw`\\(?=u\{)|[⇥␣]`;

/** In these scripts a joiner between two letters is spelling, and shows in the letters' shapes. */
const JOINING = String.raw`[[\p{scx=Arabic}\p{scx=Devanagari}\p{scx=Bengali}\p{scx=Gurmukhi}\p{scx=Kannada}\p{scx=Malayalam}\p{scx=Sinhala}\p{scx=Tamil}\p{scx=Telugu}]&&[\p{L}\p{M}]]`;
const SPELLING = String.raw`(?<=${JOINING})[\u200C\u200D](?=${JOINING})`;
const EMOJI = String.raw`(?=\p{Extended_Pictographic}|[#*0-9]\uFE0F)\p{RGI_Emoji}`;

const SIGNS: Record<string, string> = { '\t': '⇥', ' ': '␣' };

const suspect = new RegExp(`${INVISIBLE}|${LOOKS_ESCAPED}`, 'v');
let harmlessOrSuspect: RegExp | undefined;

/** How one character is written where it could not be seen. */
export const escaped = (character: string): string =>
  SIGNS[character] ?? `\\u{${character.codePointAt(0)?.toString(16).toUpperCase()}}`;

/**
 * Writes a tab as `⇥`, and each invisible or direction-changing character as `\u{202E}`. Whatever would read
 * as such an escape is itself escaped, so two different texts never come out the same.
 */
export function visible(text: string): string {
  if (!suspect.test(text)) return text;
  // The emoji pattern is slow to compile, and most processes never need it.
  harmlessOrSuspect ??= new RegExp(`(${EMOJI}|${SPELLING})|${suspect.source}`, 'gv');
  return text.replace(harmlessOrSuspect, (found, harmless?: string) => harmless ?? escaped(found));
}

/** The same for text that nobody approves, where a no-break space between two words is left as it is. */
export const visibleProse = (text: string): string =>
  text
    .split(/(?<=\S)([\u00a0\u202f])(?=\S)/)
    .map((part, index) => (index % 2 === 0 ? visible(part) : part))
    .join('');

/** Undoes `visible` and `escaped`, for text that a person edited and sent back. */
export function fromVisible(text: string): string {
  return text
    .replaceAll('⇥', '\t')
    .replaceAll('␣', ' ')
    .replace(/\\u\{(10[0-9A-F]{4}|[0-9A-F]{1,5})\}/g, (_, hex: string) =>
      String.fromCodePoint(Number.parseInt(hex, 16)),
    );
}

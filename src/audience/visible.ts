const INVISIBLE = String.raw`[[\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]--[ \n\u3000]]`;
const LOOKS_ESCAPED = String.raw`\\(?=u\{)|[⇥␣]`;

/** In these scripts a joiner between two letters is spelling, and shows in the letters' shapes. */
const JOINING = String.raw`[[\p{scx=Arabic}\p{scx=Devanagari}\p{scx=Bengali}\p{scx=Gurmukhi}\p{scx=Kannada}\p{scx=Malayalam}\p{scx=Sinhala}\p{scx=Tamil}\p{scx=Telugu}]&&[\p{L}\p{M}]]`;
const SPELLING = String.raw`(?<=${JOINING})[\u200C\u200D](?=${JOINING})`;
const EMOJI = String.raw`(?=\p{Extended_Pictographic}|[#*0-9]\uFE0F)\p{RGI_Emoji}`;

/** Cyrillic and Greek letters that are drawn as Latin ones. Beside a Latin letter, they would pass for one. */
const TWIN = String.raw`[\u0405\u0406\u0408\u0410\u0412\u0415\u041A\u041C-\u041E\u0420-\u0423\u0425\u0430\u0435\u043E\u0440\u0441\u0443\u0445\u0455\u0456\u0458\u04BB\u04CF\u0501\u051B\u051D\u0391\u0392\u0395-\u0397\u0399\u039A\u039C\u039D\u039F\u03A1\u03A4\u03A5\u03A7\u03BF]`;
/** The letter of an escape such as `\n` is no part of the word after it. */
const DISGUISED = String.raw`${TWIN}(?:(?=[A-Za-z])|(?<=(?<![\\%])[A-Za-z].))`;

const SIGNS: Record<string, string> = { '\t': '⇥', ' ': '␣' };

const suspect = new RegExp(`${INVISIBLE}|${LOOKS_ESCAPED}|${DISGUISED}`, 'v');
let harmlessOrSuspect: RegExp | undefined;

/** How one character is written where it could not be seen. */
export const escaped = (character: string): string =>
  SIGNS[character] ?? `\\u{${character.codePointAt(0)?.toString(16).toUpperCase()}}`;

/**
 * Writes a tab as `⇥`, and each invisible, disguised or direction-changing character as `\u{202E}`. Whatever
 * would read as such an escape is itself escaped, so two different texts never come out the same.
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

/** Scripts that put no spaces between words. */
export const IDEOGRAPHIC = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]/u;
export const SOUTHEAST_ASIAN = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
export const HANGUL = /\p{sc=Hangul}/u;

const OWN_RUNS = [IDEOGRAPHIC, SOUTHEAST_ASIAN, HANGUL].map(({ source }) => source);
const LETTERS = `(?:(?!${OWN_RUNS.join('|')})[\\p{L}\\p{M}\\p{N}])+`;
/** An address, a host or a version stays whole. */
const RUN = new RegExp(
  [...OWN_RUNS.map((run) => `${run}+`), `${LETTERS}(?:[.@]${LETTERS})*`].join('|'),
  'gu',
);

/** What a reader does not see or a writer may leave out. The two zero-width breaks stay, and part words. */
const UNWRITTEN =
  /(?![\u200b\u200c])\p{DI}|[\u0300-\u036f]|ـ|(?<=[\p{sc=Arabic}\p{sc=Hebrew}])\p{M}+|(?<=[א-ת])["'׳״](?=[א-ת])/gu;

/** PostgreSQL refuses a term of 2 kB. */
const LONGEST_WORD = 200;

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** The text's stretches of one script, in lower case and in each character's usual form. */
export const runsOf = (text: string): string[] =>
  text
    .normalize('NFKC')
    // NFKC takes these two vowels apart, and the segmenter's dictionary has them whole.
    .replaceAll('\u0e4d\u0e32', '\u0e33')
    .replaceAll('\u0ecd\u0eb2', '\u0eb3')
    .toLowerCase()
    .replace(UNWRITTEN, '')
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .match(RUN) ?? [];

export function wordsOf(run: string): string[] {
  const isUnspaced = IDEOGRAPHIC.test(run) || SOUTHEAST_ASIAN.test(run);
  const words = isUnspaced ? Array.from(segmenter.segment(run), ({ segment }) => segment) : [run];
  return words.map((word) => word.slice(0, LONGEST_WORD).toWellFormed());
}

/** Letters that people type for one another, and that have no accent to take off. */
const PLAIN_LETTERS = new Map(
  'ß:ss æ:ae œ:oe ø:o ł:l đ:d ı:i ς:σ ё:е ة:ه ى:ي ی:ي ک:ك ٱ:ا ך:כ ם:מ ן:נ ף:פ ץ:צ'
    .split(' ')
    .map((pair) => pair.split(':') as [string, string]),
);

/** Without accents. In other scripts than these, a mark makes another letter. */
export const plain = (word: string): string =>
  word
    .normalize('NFD')
    .replace(/(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Arabic}])\p{M}+/gu, '')
    .normalize('NFC')
    .replace(/\P{ASCII}/gu, (letter) => PLAIN_LETTERS.get(letter) ?? letter);

/** As it is, without accents, and with its umlauts spelled out: Müller, Muller and Mueller. */
export const spellingsOf = (word: string): string[] => [
  ...new Set([word, plain(word), plain(word.replace(/[äöü]/g, '$&e'))]),
];

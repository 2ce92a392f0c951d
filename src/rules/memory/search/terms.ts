import { LRUCache } from 'lru-cache';
import { stem as english } from 'porter2';
import { ENGLISH_STOP_WORDS, isEnglishSign, LANGUAGES, LATIN, type Language } from './languages.ts';
import { HANGUL, IDEOGRAPHIC, runsOf, SOUTHEAST_ASIAN, spellingsOf, wordsOf } from './words.ts';

/** What a memory is found by. The stored terms must be made again whenever this folder would make others. */
export interface Terms {
  /** One for each word, in order: the word itself, or its English stem. */
  exact: string[];
  loose: Set<string>;
}

/** A word of a query. A memory has the word if it has `exact`, or all the terms of one of the `loose` lists. */
export interface QueryWord {
  exact: string;
  loose: string[][];
}

/**
 * Nobody says what language a memory is in, and one language's stem is another's unrelated word: to German, "care" is
 * a form of "car". So the less likely a language is, the longer its stems must be to count.
 */
const SHORTEST_STEM = { likely: 1, possible: 4, unlikely: 6 };
type Likelihood = keyof typeof SHORTEST_STEM;

/** The database may try each word of a query on every memory in reach. */
const MOST_WORDS = 64;

/** Keeps other languages' stems from matching English words. */
const marked = (stem: string): string => `~${stem}`;

const exactOf = (word: string): string => (LATIN.test(word) ? english(word) : word);
const languagesOf = (word: string): Language[] => LANGUAGES.filter(({ script }) => script.test(word));
const isCommon = (word: string): boolean => LANGUAGES.some(({ common }) => common.test(word));
const isIndexed = (word: string): boolean => !ENGLISH_STOP_WORDS.test(word);

/** Stemming is most of the work, and most words have come before. */
const analyses = new LRUCache({
  max: 10_000,
  memoMethod: (word: string) => ({
    exact: exactOf(word),
    spellings: spellingsOf(word).map(exactOf),
    readings: languagesOf(word).map((language) => ({
      language,
      isSign: language.signs?.test(word),
      stems: [...new Set(language.stems(word))],
    })),
  }),
});

export function termsOfMemory(text: string): Terms {
  const runs = runsOf(text);
  const words = runs.flatMap(wordsOf).flatMap(withPieces);
  const indexed = words.filter(isIndexed).map((word) => ({ word, ...analyses.memo(word) }));
  const signed = new Set(
    indexed.flatMap(({ readings }) => readings.flatMap(({ language, isSign }) => (isSign ? language : []))),
  );
  const isEnglish = words.some(isEnglishSign);
  function likelihoodOf(language: Language): Likelihood {
    if (!language.signs) return 'likely';
    if (signed.has(language)) return isEnglish ? 'possible' : 'likely';
    return isEnglish ? 'unlikely' : 'possible';
  }

  const loose = new Set(runs.flatMap(sequencesIn).map(marked));
  for (const { word, spellings, readings } of indexed) {
    for (const spelling of spellings) loose.add(spelling);
    for (const { language, stems } of readings) {
      const likelihood = likelihoodOf(language);
      const shortest = SHORTEST_STEM[likelihood];
      for (const stem of stems) if (stem.length >= shortest) loose.add(marked(stem));
      // A part is more of a guess than a stem.
      for (const part of (likelihood !== 'unlikely' && language.parts?.(word)) || [])
        if (part.length > shortest) loose.add(marked(part));
    }
  }
  return { exact: indexed.map(({ exact }) => exact), loose };
}

/** An address is also found by its host, and by each word in it. */
const withPieces = (word: string): string[] =>
  /[.@]/.test(word) ? [...new Set([word, ...word.split('@'), ...word.split(/[.@]/)])] : [word];

/** Another language's commonest words count only if they are all that there is, or are acronyms, as in "MIT licence". */
export function wordsOfQuery(query: string): QueryWord[] {
  const words = [...new Set(runsOf(query).map(wordsOf).flatMap(withPairs))].filter(isIndexed);
  const acronyms: string[] = (/[a-z]/.test(query) && query.match(/\b[A-Z]+\b(?!['’])/g)) || [];
  const telling = words.filter((word) => !isCommon(word) || acronyms.includes(word.toUpperCase()));
  return (telling.length > 0 ? telling : words).slice(0, MOST_WORDS).map((word) => {
    const { exact, spellings, readings } = analyses.memo(word);
    const stems = new Set(readings.flatMap(({ stems }) => stems));
    const otherSpellings = spellings.filter((spelling) => spelling !== exact).map((spelling) => [spelling]);
    return { exact, loose: [...otherSpellings, ...[...stems].map((stem) => sequencesFor(stem).map(marked))] };
  });
}

/** Lone ideographs side by side are mostly a word that the segmenter lacks: 发货 is to ship, and 发 is in many others. */
function withPairs(words: string[]): string[] {
  const isLone = (word = '') => /^\p{sc=Han}$/u.test(word) && !isCommon(word);
  return words.flatMap((word, at) => {
    if (!isLone(word)) return word;
    if (isLone(words[at + 1])) return word + words[at + 1];
    return isLone(words[at - 1]) ? [] : word;
  });
}

/**
 * Where a word ends in these scripts is a guess, which may differ between a memory and a query. So their text is also
 * indexed by each sequence of so many characters, and a query looks for its word by the longest.
 */
const SEQUENCES: [RegExp, number[]][] = [
  [IDEOGRAPHIC, [2, 1]],
  [HANGUL, [2]],
  [SOUTHEAST_ASIAN, [3]],
];

const lengthsFor = (text: string): number[] => SEQUENCES.find(([script]) => script.test(text))?.[1] ?? [];

function sequences(text: string, length: number): string[] {
  const characters = [...text];
  return characters.slice(length - 1).map((_, at) => characters.slice(at, at + length).join(''));
}

const sequencesIn = (run: string): string[] => lengthsFor(run).flatMap((length) => sequences(run, length));

function sequencesFor(stem: string): string[] {
  const [length] = lengthsFor(stem);
  return length && [...stem].length > length ? sequences(stem, length) : [stem];
}

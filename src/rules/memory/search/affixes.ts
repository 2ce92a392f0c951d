import { plain } from './words.ts';

/** Each slot is a list of affixes, spelled as `plain` leaves them, of which a word has one at most. The outermost comes first. */
interface Affixes {
  prefixes?: string[];
  suffixes?: string[];
  shortestStem: number;
}

/** Only a dictionary could tell an affix from a word's own letters, so this gives every reading. */
function stripping({ prefixes = [], suffixes = [], shortestStem }: Affixes): (word: string) => string[] {
  const slots = [
    ...prefixes.map((slot) => slot.split(' ').map((prefix) => new RegExp(`^${prefix}`))),
    ...suffixes.map((slot) => slot.split(' ').map((suffix) => new RegExp(`${suffix}$`))),
  ];
  return (word) => {
    const stems = new Set([plain(word)]);
    for (const slot of slots) {
      const shorter = [...stems].flatMap((stem) => slot.map((affix) => stem.replace(affix, '')));
      for (const stem of shorter) if (stem.length >= shortestStem) stems.add(stem);
    }
    return [...stems];
  };
}

/**
 * A one-letter prefix comes off a short word in a memory, and not in a query, where it is more likely the word's own:
 * a search for "fuel" (وقود) is not one for "drives" (يقود).
 */
function semitic(article: string, prefixes: string[], suffixes: string[]) {
  const ofLongWord = stripping({ prefixes, shortestStem: 4 });
  const withoutEndings = stripping({ prefixes: [article], suffixes, shortestStem: 3 });
  return {
    stems: (word: string) => ofLongWord(word).flatMap(withoutEndings),
    parts: stripping({ prefixes: [...prefixes, article], suffixes, shortestStem: 3 }),
  };
}

export const hebrew = semitic('ה', ['ו', 'ש כש', 'ב כ ל מ'], ['ימ ות יות ית ה ת י ו יו יה נו כמ המ']);

const arabicAffixes = semitic(
  'ال لل',
  ['و ف', 'ب ك ل ي ت ن سي ست'],
  ['ه ها هم هن ك كم نا ي', 'ات ون ين ان وا ت ي ا'],
);

/** The common plurals that change a word's inside, each with the singulars that it may have, and last a verb's "she". */
const ARABIC_PATTERNS: [RegExp, string[]][] = [
  [/^(.)وا(.)ي(.)$/, ['$1ا$2و$3']],
  [/^(..)ا(.)ي(.)$/, ['$1$2ا$3', '$1$2و$3', '$1$2ي$3', '$1$2$3']],
  [/^(.)وا(..)$/, ['$1ا$2']],
  [/^(..)اي(.)$/, ['$1ا$2', '$1ي$2']],
  [/^(..)ا(..)$/, ['$1$2']],
  [/^ا(..)ا(.)$/, ['$1$2']],
  [/^(..)و(.)$/, ['$1$2']],
  [/^(..)(.)اء$/, ['$1ي$2']],
  [/^ت(...)$/, ['ي$1']],
];

const withBaseForms = (stem: string): string[] => [
  stem,
  ...ARABIC_PATTERNS.flatMap(([pattern, bases]) => bases.map((base) => stem.replace(pattern, base))),
];

export const arabic = {
  stems: (word: string) => arabicAffixes.stems(word).flatMap(withBaseForms),
  parts: arabicAffixes.parts,
};

const withoutTurkishSuffixes = stripping({
  suffixes: [
    'dir dur tir tur ki',
    'a e i u ya ye yi yu na ne ni nu da de ta te nda nde dan den tan ten ndan nden in un nin nun la le yla yle',
    'i u si su im um in un imiz umuz miz muz iniz unuz niz nuz m n',
    'lar ler',
  ],
  shortestStem: 3,
});

const HARDENED: Record<string, string> = { b: 'p', d: 't', g: 'k' };

/** A last consonant softens before a suffix: kitap, kitabı. */
export const turkish = (word: string): string[] =>
  withoutTurkishSuffixes(word).map((stem) => stem.replace(/[bdg]$/, (last) => HARDENED[last] ?? last));

export const korean = stripping({
  suffixes: [
    '은 는 도 만 요',
    '이 가 을 를 의 에 에서 에게 께 한테 로 으로 와 과 랑 이랑 부터 까지 보다 처럼',
    '들 님 다 고 기 면 어 아 나 습니다 습니까 입니다 입니까 이에 예 합니다 합니까 됩니다 한다 된다 해 한 할 된',
    '하 되 했 됐 었 았 는',
  ],
  shortestStem: 1,
});

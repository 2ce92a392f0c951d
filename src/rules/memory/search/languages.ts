import { stemmer as dutch } from '@orama/stemmers/dutch';
import { stemmer as french } from '@orama/stemmers/french';
import { stemmer as german } from '@orama/stemmers/german';
import { stemmer as italian } from '@orama/stemmers/italian';
import { stemmer as portuguese } from '@orama/stemmers/portuguese';
import { stemmer as russian } from '@orama/stemmers/russian';
import { stemmer as spanish } from '@orama/stemmers/spanish';
import { arabic, hebrew, korean, turkish } from './affixes.ts';
import { HANGUL, IDEOGRAPHIC, plain, SOUTHEAST_ASIAN, spellingsOf } from './words.ts';

export interface Language {
  /** The words that it may have. */
  script: RegExp;
  /** Words and letters that show a text to be in it. Unset where its script is sign enough. */
  signs?: RegExp;
  /** Words too common to search by. None is also an ordinary English word or name, but for German's "die". */
  common: RegExp;
  /** What its other forms share with a word. */
  stems(word: string): string[];
  /** What else a word in a memory is found by. */
  parts?(word: string): string[];
}

const oneOf = (words: string) => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`, 'u');

/** Neither indexed nor searched for. */
export const ENGLISH_STOP_WORDS = oneOf(`
  a about above after again against all am an and any are as at be because been before being below between both but by
  can did do does doing don down during each few for from further had has have having he her here hers herself him
  himself his how i if in into is it its itself just me more most my myself no nor not now of off on once only or other
  our ours ourselves out over own s same she should so some such t than that the their theirs them themselves then there
  these they this those through to too under until up very was we were what when where which while who whom why will
  with you your yours yourself yourselves`);

const ALSO_IN_OTHERS = oneOf('a am an as can do had he her i in is me no of on or over s so t was we will');

export const isEnglishSign = (word: string): boolean =>
  ENGLISH_STOP_WORDS.test(word) && !ALSO_IN_OTHERS.test(word);

export const LATIN = /^\p{sc=Latin}+$/u;

/** Its accents may tell the stemmer of an ending, and the other side of a search may lack them. */
const snowball = (stem: (word: string) => string) => (word: string) => spellingsOf(word).map(stem).map(plain);

function inLatin(letters: string, words: string, stems: Language['stems']): Language {
  const common = oneOf(words);
  return { script: LATIN, signs: new RegExp(`[${letters}]|${common.source}`, 'u'), common, stems };
}

/** The stemmer leaves these endings on a verb: wohnt, wohnte and gewohnt are forms of wohnen. */
const germanInfinitive = (word: string): string =>
  plain(word).replace(/^(?:ge)?(.{3,}?)(?:e?te?n?|en)$/, '$1en');

const SHORTEST_PART = 4;
const LONGEST_PART = 16;

/** The first and last word of a compound, wherever it may divide: Rechnung and Adresse in Rechnungsadresse. */
const compounds = (stem: (word: string) => string) => (word: string) => {
  const whole = plain(word);
  const parts = [];
  for (let size = SHORTEST_PART; size <= Math.min(whole.length - SHORTEST_PART, LONGEST_PART); size++)
    parts.push(whole.slice(0, size), stem(whole.slice(-size)));
  return parts;
};

export const LANGUAGES: Language[] = [
  {
    ...inLatin(
      'äöüß',
      `der die das dem ein eine einen einem einer eines und oder aber ist sind wird werden haben nicht keine? mit von
      vom zu zum zur für auf aus bei nach über im ich er sie wir ihre? seine? sich wie wo wann wer welche[rs]? dass auch`,
      (word) => [...snowball(german)(word), germanInfinitive(word)],
    ),
    parts: compounds(german),
  },
  {
    ...inLatin('', 'de het een en niet geen voor naar bij zijn wordt heeft hij zij dat ook', snowball(dutch)),
    parts: compounds(dutch),
  },
  inLatin(
    'àâçèéêëîôùûœ',
    `le la les l un une des du de d à au aux et ou où est sont ne pas dans sur avec chez il elle ils nous vous je qui que
    qu quel quelle ce cette ses sa leur en`,
    snowball(french),
  ),
  inLatin(
    'áéíñóú',
    'el la los las un una de del en por para es está que qué cuál cómo dónde cuándo su sus se lo y',
    snowball(spanish),
  ),
  inLatin('àèìòù', 'il lo la gli le un una di del della dei nel nella alla che è sono', snowball(italian)),
  inLatin('áâãçéêíóôõú', 'os um uma de da das em na por para que não é são seu sua', snowball(portuguese)),
  inLatin('çğıöşü', 'bir bu şu ve veya ile için de da mı mi mu mü ne nerede nasıl hangi', turkish),
  {
    script: /^\p{sc=Cyrillic}+$/u,
    common: oneOf(
      'и или а но в во на с со к по о об у из за от до для не ли что как где когда кто это он она они мы я',
    ),
    stems: (word) => [russian(plain(word))],
  },
  {
    script: /^\p{sc=Arabic}+$/u,
    common: oneOf('و أو في من إلى الى على عن مع أن ان لا ما ماذا هل أين اين متى كيف هو هي هذا هذه الذي التي'),
    ...arabic,
  },
  {
    script: /^\p{sc=Hebrew}+$/u,
    common: oneOf('[בהוכלמש] של את על עם אל או לא מה מי איך איפה מתי האם הוא היא זה זאת'),
    ...hebrew,
  },
  {
    script: HANGUL,
    common: oneOf('[은는이가을를에의로와과도그] 에서 으로 무엇.* 어디.* 언제 어떻게'),
    stems: korean,
  },
  {
    // Japanese writes its particles and endings in hiragana, which the segmenter cuts into short pieces.
    script: IDEOGRAPHIC,
    common: oneOf(`
      [的了吗嗎呢吧是在和我你他她何] [我你他她][们們的] 什[么麼] 怎[么麼] 哪[里裡个個]? [这這那][个個]?
      \\p{sc=Hiragana}{1,2} ください について`),
    stems: (word) => [
      word.replace(/^[おご]?(.*\p{sc=Han})\p{sc=Hiragana}*$/u, '$1').replace(/(?<=...)ー$/, ''),
    ],
  },
  {
    script: SOUTHEAST_ASIAN,
    common: oneOf('ที่ ของ และ หรือ ใน กับ เป็น คือ จะ ได้ ไม่ การ ความ อะไร ไหน ที่ไหน ไหม ครับ ค่ะ'),
    stems: (word) => [word],
  },
];

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fromVisible, visible } from '../../src/audience/visible.ts';

const RUNS = { seed: 5, numRuns: 2_000 };
const HIDDEN = [
  ...'\0\t\r\x1B\x7F\x85\xA0\xAD\u034F\u061C\u115F\u180E\u200B\u200C\u200D\u200E\u200F\u2028\u202A\u202E',
  ...'\u2060\u2066\u2069\u2800\u3164\uFE0F\uFEFF\uFFA0\u{E0041}\u{E007F}\u{E0100}\u{10FFFD}',
];
const LOOKALIKES = ['\\', 'u', '{', '}', '\\u{', '\\u{5C}', '202E', '\\u{202E}', 'a', ' ', '\n', '⇥', '␣'];
const ORDINARY = [
  'مرحبًا بالعالم',
  'שָׁלוֹם עולם',
  'می\u200Cخواهم کتاب\u200Cها را',
  'क्\u200Dष',
  '日本語\u3000です',
  '👩🏽\u200D💻',
  '👨\u200D👩\u200D👧',
  '❤\uFE0F',
  '1\uFE0F\u20E3',
  '🇩🇪',
  '🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}',
  'C:\\users naïve\n',
  'IT-отдел "Привет\\nСаша" 5μm kΩ Οδός',
];

const textOf = (...units) => fc.string({ unit: fc.oneof(...units), maxLength: 30 });
const anyCharacter = fc.string({ unit: 'binary', minLength: 1, maxLength: 1 });

it('gives back every text exactly', () => {
  const texts = textOf(anyCharacter, fc.constantFrom(...HIDDEN, ...LOOKALIKES, ...ORDINARY));
  fc.assert(
    fc.property(texts, (text) => fromVisible(visible(text)) === text),
    RUNS,
  );
});

it('leaves nothing invisible in Latin text', () => {
  const texts = textOf(fc.constantFrom(...HIDDEN, ...LOOKALIKES));
  fc.assert(
    fc.property(texts, (text) => /^[ -~\n⇥]*$/.test(visible(text))),
    RUNS,
  );
});

it('leaves no direction control in any text, and no run of joiners or selectors to hide a message in', () => {
  const texts = textOf(anyCharacter, fc.constantFrom(...HIDDEN, ...ORDINARY));
  const smuggled = /\p{Bidi_Control}|[\u200C\u200D]{2}|\uFE0F{2}|\u{E0041}|\u{E0100}/u;
  fc.assert(
    fc.property(texts, (text) => !smuggled.test(visible(text))),
    RUNS,
  );
});

it('leaves ordinary Arabic, Hebrew, Persian and emoji as they are', () => {
  const texts = fc.array(fc.constantFrom(...ORDINARY)).map((words) => words.join(' '));
  fc.assert(
    fc.property(texts, (text) => visible(text) === text),
    RUNS,
  );
});

it('shows a Cyrillic or Greek letter that passes for part of a Latin word', () => {
  expect(['pay@p\u0430ypal.com', '\u0430pple.com', 'repo/\u039Fps'].map(visible)).toEqual([
    'pay@p\\u{430}ypal.com',
    '\\u{430}pple.com',
    'repo/\\u{39F}ps',
  ]);
});

// Time that grew with the square of the size would take many minutes here.
it.each(['\u202E', '\\u{', '👨\u200D', 'ب\u200C', '🏴\u{E0067}'])('gets through a megabyte of %j', (unit) => {
  const text = unit.repeat(2 ** 20 / Buffer.byteLength(unit));
  expect(fromVisible(visible(text)) === text).toBe(true);
});

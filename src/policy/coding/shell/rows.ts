import { isUnknown, isVague, mayMatch, wordsOf } from '../text.ts';
import { RUNNERS, type Runner } from './local.ts';
import { ALWAYS_ASKS, EFFECTS, type Effect, PROMPTS, TABLE } from './table.ts';

/** An operator's own rows, from the config's `programs`. */
export type OwnRows = Readonly<Record<string, Effect>>;

interface Row {
  /** Each word is a list of alternatives. */
  operands: string[][];
  options: string[][];
  effect: Effect;
  runner: Runner | undefined;
  own: boolean;
}

export interface Match extends Pick<Row, 'effect' | 'runner' | 'own'> {
  /** The row's words that matched, such as `git push`. None is the agent's. */
  words: string[];
  /** The arguments after the row's last operand. */
  rest: string[];
  /** It would match if a word that is not known yet turned out so. */
  perhaps: boolean;
  rank: number;
}

export const isOption = (word: string): boolean => word.length > 1 && word.startsWith('-');

/** A compiler's tool for another machine, or of one version. */
const TOOLCHAIN =
  /^(?:(?:\w+-){1,3}(?:gnu\w*|musl\w*|elf|eabi\w*|mingw32)-|avr-)?(gcc|g\+\+|gfortran|clang(?:\+\+|-format|-tidy)?|llvm-[a-z]+|llc|opt|as|ld|ar|nm|ranlib|strip|size|objcopy|objdump|readelf|addr2line|gcov|gdb)(?:-[\d.]+)?$/;

/** `/usr/bin/Python3.12.exe` is `python`, and `arm-none-eabi-gcc` and `gcc-13` are `gcc`. */
export const programName = (word: string): string =>
  word
    .slice(word.lastIndexOf('/') + 1)
    .toLowerCase()
    .replace(/\.(exe|cmd)$/, '')
    .replace(TOOLCHAIN, '$1')
    .replace(/^(python|pypy|pip|ruby|perl|php|lua|node)[\d.]+$|^(mkfs)\..+/, '$1$2');

type Line = [text: string, effect: Effect, runner?: Runner | undefined];

function index(rows: Line[], own = false): Map<string, Row[]> {
  const byProgram = new Map<string, Row[]>();
  for (const [text, effect, runner] of rows) {
    const [programs = [], ...words] = wordsOf(text).map((word) => word.split('|'));
    const options = words.filter(([first = '']) => isOption(first));
    const row = { operands: words.filter((word) => !options.includes(word)), options, effect, runner, own };
    for (const name of programs.map(programName)) byProgram.set(name, [...(byProgram.get(name) ?? []), row]);
  }
  return byProgram;
}

const linesOf = (text: string, effect: Effect, runner?: Runner) =>
  text.split('\n').map((line): Line => [line, effect, runner]);
const BUILT_IN = index([
  ...EFFECTS.flatMap((effect) => linesOf(TABLE[effect], effect)),
  ...Object.entries(RUNNERS).flatMap(([runner, text]) => linesOf(text, 'runs', runner as Runner)),
]);
const PROMPTING = index(linesOf(PROMPTS, 'runs'));
const indexed = new WeakMap<OwnRows, Map<string, Row[]>>();

function rowsFor(name: string, own: OwnRows): Row[] {
  if (!indexed.has(own)) indexed.set(own, index(Object.entries(own), true));
  return [BUILT_IN, indexed.get(own)].flatMap((rows) => rows?.get(name) ?? []);
}

export const hasRows = (name: string, own: OwnRows): boolean => rowsFor(name, own).length > 0;

/** Whatever it is given, it only works on files. */
export const isLocalTool = (name: string): boolean =>
  BUILT_IN.get(name)?.every(({ effect, runner }) => effect === 'runs' && !runner) ?? false;

export const prompts = (name: string, args: string[]): boolean =>
  (PROMPTING.get(name) ?? []).some((row) => match(row, name, args));

/** The row that decides. Where the arguments can be read in two ways, the reading that asks wins. */
export function lookUp(name: string, args: string[], own: OwnRows): Match | undefined {
  const rows = rowsFor(name, own);
  const isWary = rows.some(
    (row) => row.effect in ALWAYS_ASKS && row.operands.length + row.options.length === 0,
  );
  const matches = rows.flatMap((row) => match(row, name, args, isWary) ?? []);
  const [best] = matches.filter(({ perhaps }) => !perhaps).sort((one, other) => other.rank - one.rank);
  if (best && ALWAYS_ASKS[best.effect]) return best;
  return matches.find(({ perhaps, rank }) => perhaps && rank > (best?.rank ?? 0)) ?? best;
}

/** `isWary` is for a program that asks unless a row excuses it, such as `kubectl`. */
function match(row: Row, name: string, args: string[], isWary = true): Match | undefined {
  const asks = row.effect in ALWAYS_ASKS;
  const mustBeSure = !asks && row.effect !== 'installs' && (isWary || row.effect !== 'runs');
  const words = [name];
  let perhaps = false;
  let next = 0;
  for (const choices of row.operands) {
    const places = operandPlaces(args, next);
    // A row that lets more pass must not match what may be an option's value.
    if (mustBeSure && choices[0] !== '*' && places.length > 1) return undefined;
    const exact = places.find((at) => choices.some((choice) => isChoice(args[at] as string, choice)));
    const place = exact ?? (asks ? places.find((at) => mayBeOneOf(choices, args[at] as string)) : undefined);
    if (place === undefined) return undefined;
    if (exact === undefined) perhaps = true;
    else if (choices.includes(args[place] as string)) words.push(args[place] as string);
    next = place + 1;
  }
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  for (const choices of row.options) {
    const found = choices.find((choice) => options.some((arg) => isSpelling(arg, choice)));
    if (found) words.push(found);
    else if (asks && options.some(mayBeOption)) perhaps = true;
    else return undefined;
  }
  const length = row.operands.length + row.options.length;
  const rank = (length * 2 + Number(row.own)) * EFFECTS.length + EFFECTS.indexOf(row.effect);
  return {
    effect: row.effect,
    runner: row.runner,
    own: row.own,
    words,
    rest: args.slice(next),
    perhaps,
    rank,
  };
}

/** Where the next operand may be, since any option may take the word after it as its value. */
function operandPlaces(args: string[], from: number): number[] {
  const places: number[] = [];
  for (let at = from; at < args.length; at++) {
    if (isOption(args[at] as string) || args[at]?.startsWith('+')) continue;
    places.push(at);
    const before = args[at - 1] ?? '';
    if (at === from || !isOption(before) || before.includes('=')) break;
  }
  return places;
}

const isChoice = (arg: string, choice: string) =>
  choice.startsWith('*') ? arg.endsWith(choice.slice(1)) : arg === choice;

const mayBeOneOf = (choices: string[], arg: string) =>
  isUnknown(arg) || (isVague(arg) && choices.some((choice) => mayMatch(arg, choice)));

const mayBeOption = (arg: string) =>
  isUnknown(arg.slice(0, 1)) || (isOption(arg) && isVague(arg.split('=')[0] as string));

/** `-f` is also in `-rf`, and `--force` is also `--force=yes` and `--forc`. */
export function isSpelling(arg: string, option: string): boolean {
  if (option.length === 2) return /^-[a-z\d]+/i.exec(arg)?.[0].includes(option.slice(1)) ?? false;
  const [typed = ''] = arg.split('=', 1);
  return typed === option || (typed.length > 3 && typed.startsWith('--') && option.startsWith(typed));
}

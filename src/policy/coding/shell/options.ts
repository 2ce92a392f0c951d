import { wordsOf } from '../text.ts';
import { isOption, isSpelling } from './rows.ts';

export interface Options {
  operands: string[];
  has(names: string): boolean;
  hasOnly(names: string): boolean;
  values(names: string): string[];
}

/**
 * Reads arguments as getopt does. `valued` names the options that take a value. A wrapper's options end at its first
 * operand, which is what `inOrder` is for.
 */
export function readOptions(args: string[], valued = '', inOrder = false): Options {
  const takesValue = wordsOf(valued);
  const found: [name: string, value: string | undefined][] = [];
  let operands: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    if (arg === '--' || (inOrder && !isOption(arg))) {
      operands = operands.concat(args.slice(arg === '--' ? at + 1 : at));
      break;
    }
    if (!isOption(arg)) operands.push(arg);
    else if (arg.startsWith('--') || takesValue.includes(arg)) {
      const [name = '', ...value] = arg.split('=');
      found.push([
        name,
        value.length > 0 ? value.join('=') : takesValue.includes(name) ? args[++at] : undefined,
      ]);
    } else {
      const letters = [...arg.slice(1, 40)].map((letter) => `-${letter}`);
      const last = letters.findIndex((letter) => takesValue.includes(letter));
      for (const letter of last < 0 ? letters : letters.slice(0, last)) found.push([letter, undefined]);
      if (last >= 0) found.push([letters[last] as string, arg.slice(last + 2) || args[++at]]);
    }
  }
  const named = (names: string) => {
    const wanted = wordsOf(names);
    return found.filter(([name]) =>
      wanted.some((one) => name === one || (one.length > 2 && isSpelling(name, one))),
    );
  };
  return {
    operands,
    has: (names) => named(names).length > 0,
    hasOnly: (names) => found.every(([name]) => wordsOf(names).includes(name)),
    values: (names) => named(names).flatMap(([, value]) => value ?? []),
  };
}

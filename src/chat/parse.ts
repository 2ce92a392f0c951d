import { COMMANDS, type CommandName, UMBRELLA } from './command-table.ts';

export interface Parsed {
  /** Unset when the first word is no command. */
  name: CommandName | undefined;
  word: string;
  /** What follows, as it was typed. */
  rest: string;
}

const NAMES = new Map<string, CommandName>([
  ...COMMANDS.map(({ name }) => [name, name] as const),
  ['status', 'agent-status'],
  ['memories', 'memory'],
  ['', 'help'],
]);

/** Takes a command in any letter case, with or without its slash, as phones and pasted text deliver it. */
export function parseCommand(text: string): Parsed {
  let [word, rest] = firstWord(text.replaceAll('\0', '').toWellFormed());
  if (commandWord(word) === UMBRELLA.name) [word, rest] = firstWord(rest);
  const [second, afterSecond] = firstWord(rest);
  const joined = NAMES.get(`${commandWord(word)}-${commandWord(second)}`);
  if (joined) return { name: joined, word, rest: afterSecond };
  return { name: NAMES.get(commandWord(word)), word: commandWord(word), rest };
}

const STOPS: CommandName[] = ['pause', 'cancel', 'disconnect', 'schedule-disable', 'credential-revoke'];

export const isStop = (name: CommandName | undefined): boolean => STOPS.includes(name ?? 'help');

export const isStopCommand = (text: string): boolean => isStop(parseCommand(text).name);

export function firstWord(text: string): [word: string, rest: string] {
  const trimmed = text.trim();
  const end = trimmed.search(/\s/);
  return end < 0 ? [trimmed, ''] : [trimmed.slice(0, end), trimmed.slice(end).trim()];
}

const WRAPPING = /["'`“”‘’„«»*_<>@#/.,!?;:\s]/;

/** A name as someone typed it: without quotes, formatting, a full stop, or a phone's clever dashes. */
export function plainName(typed: string): string {
  const name = typed
    .normalize('NFC')
    .replace(/\p{Cf}/gu, '')
    .replace(/[\p{Pd}−]/gu, '-');
  let from = 0;
  let to = name.length;
  while (from < to && WRAPPING.test(name.charAt(from))) from++;
  while (from < to && WRAPPING.test(name.charAt(to - 1))) to--;
  return name.slice(from, to);
}

/** The config's own spelling of a typed name. No two names there differ only in case. */
export function nameAmong(typed: string, names: readonly string[]): string | undefined {
  const wanted = [typed.trim(), plainName(typed)].map((one) => one.toLowerCase());
  return wanted.map((one) => names.find((name) => name.toLowerCase() === one)).find(Boolean);
}

const commandWord = (word: string): string => plainName(word).toLowerCase().replaceAll('_', '-');

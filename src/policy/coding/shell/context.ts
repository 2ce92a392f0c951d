import type { Access, Findings } from '../findings.ts';
import type { OwnRows } from './rows.ts';
import type { Scope } from './scope.ts';

/**
 * Where a part of a command runs. Judging a part gives the text that it prints, as far as that is known: `find src`
 * gives `src/*`, so that whatever takes those names is judged for them.
 */
export interface Context {
  findings: Findings;
  own: OwnRows;
  scope: Scope;
  /** Its standard input. Only a here-document or a here-string is `literal`: exactly this text. */
  input: { text: string; literal?: boolean };
  depth: number;
  /** These let a program run others, as `bash -c` and `xargs` do. */
  knows(context: Context, program: string): boolean;
  script(context: Context, source: string): string;
  run(context: Context, words: string[]): string;
}

/** One program with its arguments. */
export interface Invocation extends Context {
  name: string;
  args: string[];
}

/** Returns what the program prints, if that is known. */
// biome-ignore lint/suspicious/noConfusingVoidType: most programs print what cannot be known, and return nothing.
export type Handler = (call: Invocation) => string | void;

export const handlers = (byNames: Record<string, Handler>): [string, Handler][] =>
  Object.entries(byNames).flatMap(([names, handler]) =>
    names.split('|').map((name): [string, Handler] => [name, handler]),
  );

export function touch({ findings, scope }: Context, access: Access, paths: string[], isFolder = false): void {
  for (const path of paths) {
    if (path === '-') continue;
    for (const folder of scope.folders) findings.touch(access, path, folder, isFolder);
  }
}

/** Everywhere that a path may lead from here. */
export const placesOf = ({ findings, scope }: Context, path: string): string[] =>
  scope.folders.flatMap((from) => findings.resolve(path, from));

/** A program that runs may do anything in the folder where it runs. */
export function works(context: Context): void {
  context.findings.need({ kind: 'work' });
  touch(context, 'use', ['.'], true);
}

/** An install changes the folder and runs the packages' own scripts, so it is work there too. */
export function installs(context: Context): void {
  context.findings.need({ kind: 'install' });
  works(context);
}

/** For a child process, whose `cd` and variables end with it. */
export function child<Parent extends Context>(context: Parent, folder?: string): Parent {
  context.findings.spend(context.scope.variables.size / 4);
  const scope = context.scope.copy();
  if (folder !== undefined) scope.folders = placesOf(context, folder);
  return { ...context, scope };
}

/** For a child that nothing is piped or typed into. */
export const childWithoutInput = <Parent extends Context>(context: Parent, folder?: string): Parent => ({
  ...child(context, folder),
  input: { text: '' },
});

export const UNCLEAR_COMMAND = 'part of the command is known only once it runs';
export const UNKNOWN_PROGRAM = 'it runs a program that Signoff does not know';

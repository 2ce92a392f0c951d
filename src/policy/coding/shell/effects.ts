import { isInside } from '../../paths.ts';
import { baseName, isUnknown, looksLikeFile, UNKNOWN, wordsOf } from '../text.ts';
import { type Context, child, type Invocation, touch, UNCLEAR_COMMAND, works } from './context.ts';
import { judgeUrl } from './programs/network.ts';
import { isOption, lookUp, programName } from './rows.ts';
import { ALWAYS_ASKS } from './table.ts';

const URL_START = /^(git\+)?[a-z]+:\/\//i;

/** Judges a program by its row in the table. */
export function byTable(call: Invocation): undefined {
  const { findings, name, args, own } = call;
  const row = lookUp(name, args, own);
  const effect = row?.effect ?? 'runs';
  const why = ALWAYS_ASKS[effect];
  if (row && why) {
    findings.ask(row.perhaps ? UNCLEAR_COMMAND : `${row.words.join(' ')} ${why}`);
    return;
  }
  const subcommands = row?.words.slice(1) ?? [];
  const places = subcommands.map((word) => args.indexOf(word));
  const rest = args.filter((arg, at) => isOption(arg) || !places.includes(at));
  const operands = rest.filter((arg) => !isOption(arg));
  switch (effect) {
    case 'lists':
      touch(
        call,
        'list',
        operands.length > 0 ? operands : ['.'],
        name !== 'test' && name !== '[' && !operands.some(looksLikeFile),
      );
      break;
    case 'reads':
    case 'edits':
      touch(call, effect === 'reads' ? 'read' : 'write', [...operands, ...pathsIn(rest.filter(isOption))]);
      if (effect === 'edits' && operands.length === 0) works(call);
      if (subcommands.length > 0) touch(call, 'list', ['.'], true);
      break;
    case 'installs':
      findings.need({ kind: 'install' });
      for (const path of pathsIn(rest)) touch(call, /^([/~]|\.\.)/.test(path) ? 'use' : 'read', [path]);
      if (operands.some((operand) => /^signoff(@|$)/.test(operand)))
        findings.ask('it changes Signoff’s own hook');
      if (!call.scope.folders.every((folder) => isInside(folder, findings.folder))) works(call);
      for (const url of urlsIn(rest)) judgeUrl(call, url);
      break;
    case 'runs':
      runs(call, rest);
      if (!row?.own && name !== 'git') judgeArguments(call);
  }
}

/** A program that runs code, of which only the paths and addresses that it is given can be judged. */
export function runs(context: Context, args: string[]): void {
  works(context);
  touch(context, 'use', pathsIn(args));
  for (const url of urlsIn(args)) judgeUrl(context, url);
}

const valueIn = (arg: string) => arg.replace(/^(-{0,2}[\w.-]+=|-[a-z](?=[/~.]))?@?/i, '');
const urlsIn = (args: string[]) => args.map(valueIn).filter((arg) => URL_START.test(arg));

/** The arguments that look like paths, including the one in `--out=a.txt` and the first in `/data:/data`. */
function pathsIn(args: string[]): string[] {
  return args
    .map(valueIn)
    .filter((arg) => !isOption(arg) && !URL_START.test(arg) && arg.length < 1_000)
    .map((arg) => (/^[/~.]/.test(arg) ? (arg.split(':', 1)[0] as string) : arg.replaceAll(UNKNOWN, '_')))
    .filter((arg) => /^([/~]|\.\.)/.test(arg) || (/[./]|^id_/.test(arg) && !/\s/.test(arg)));
}

const VERBS =
  'deploy|publish|release|upload|push|send|destroy|delete|drop|wipe|purge|nuke|flush|truncate|teardown';
const VERB = new RegExp(`(?:^|[-_:.])(${VERBS})(?:$|[-_:.A-Z])|^(db:reset|migrate:(?:fresh|refresh|reset))`);

/** What a script or a task does cannot be seen, but one that is called `deploy` is taken at its word. */
export function judgeName({ findings }: Context, word: string): void {
  const name = baseName(word);
  const verb = /(^|[-_:.])(test|spec|check|lint|build)s?($|[-_:.])/.test(name) ? null : VERB.exec(name);
  if (verb) findings.ask(`it runs something called “${verb[1] ?? verb[2]}”`);
}

/** Words that are programs, and far more often a subcommand of another. */
const COMMON_WORDS =
  /^(env|set|export|declare|read|test|install|init|exec|source|eval|command|watch|time|type|service|http|pass|op|at|ip|security|enable|alias|bind|link|cd|script|unset|local|\.)$/;

/** Any program may be a wrapper that is in no table, as in `poetry run twine upload`. */
export function judgeArguments(call: Invocation): void {
  const { args } = call;
  const isProgram = (word = '') =>
    !COMMON_WORDS.test(word) && !/^[^/].*\//.test(word) && call.knows(call, programName(word));
  const inner = { ...child(call), input: { text: UNKNOWN } };
  const start = args.findIndex((arg, at) => at < args.length - 1 && !/\s/.test(arg) && isProgram(arg));
  if (start >= 0) call.run(inner, args.slice(start));
  else if (/^(run|exec)$/.test(args.at(-2) ?? '') && isProgram(args.at(-1)))
    call.run(child(call), args.slice(-1));
  const own = start < 0 ? args : args.slice(0, start);
  for (const arg of own) if (/\s/.test(arg) && isProgram(wordsOf(arg)[0])) call.script(inner, arg);

  if (!call.name.includes('.')) judgeName(call, call.name);
  const isTask = (arg: string, at: number) =>
    !isOption(arg) && !/[\s/]|\.\w+$/.test(arg) && !(arg === 'release' && /^--\w+$/.test(own[at - 1] ?? ''));
  const tasks = own.filter(isTask).slice(0, 4);
  const target = own.find((_, at) => own[at - 1] === 'run') ?? '';
  for (const task of [...tasks, target]) judgeName(call, task);
  if (/^(npm|pnpm|yarn|bun|make|just|task|rake|gradlew?|mvnw?)$/.test(call.name) && tasks.some(isUnknown))
    call.findings.ask(UNCLEAR_COMMAND);
}

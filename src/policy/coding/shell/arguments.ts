import { isUnknown, UNKNOWN, wordsOf } from '../text.ts';
import { judgeCode, judgeScriptFile } from './code.ts';
import { child, type Invocation } from './context.ts';
import { judgeNames } from './names.ts';
import { namesOtherComputer, OTHER_COMPUTER } from './programs/network.ts';
import { isLocalTool, isOption, programName } from './rows.ts';

/** Words that are programs, and far more often a subcommand of another. */
const COMMON_WORDS =
  wordsOf(`env set export declare read test install init exec source eval command watch time type
  service http pass op at ip security enable alias bind link cd script unset local open defaults lt ab gt ko .
  build sync task invoke trace coverage halt`);
/** Later operands are more often data than subcommands. */
const MOST_SUBCOMMANDS = 4;
const GENERATOR = /^(generate|g|startapp|make:\w+)$/;
/** Variables that say which of a team's environments a program acts on. */
const STAGE = /(^|_)(ENV|ENVIRONMENT|STAGE|PROFILE|CONTEXT|WORKSPACE)$/;

export const namesProgram = (call: Invocation, word: string): boolean =>
  !COMMON_WORDS.includes(word) && !/^[^/].*\//.test(word) && call.knows(call, programName(word));

/** What the arguments of the folder's own code say of it. It may be a wrapper, as in `./retry.sh git push`. */
export function judgeArguments(call: Invocation, script = call.name): void {
  const { args } = call;
  const isProgram = (word = '') => namesProgram(call, word) && !isLocalTool(programName(word));
  const inner = { ...child(call), input: { text: UNKNOWN } };
  const start = args.findIndex((arg, at) => at < args.length - 1 && !/\s/.test(arg) && isProgram(arg));
  if (start >= 0) call.run(inner, args.slice(start));

  const own = start < 0 ? args : args.slice(0, start);
  for (const [at, arg] of own.entries()) {
    const [setting = '', value = own[at + 1] ?? ''] = arg.split('=');
    if (isOption(arg) && namesOtherComputer(setting, value)) call.findings.ask(OTHER_COMPUTER);
    if (/\s/.test(arg) && isProgram(wordsOf(arg)[0])) call.script(inner, arg);
    else if (/^(runner|-c|--eval|--execute)$/.test(own[at - 1] ?? '') && !isUnknown(arg))
      judgeCode(call, arg);
    else if (
      /\.(py|[cm]?[jt]s|rb|sh)$/.test(arg) &&
      (own[at - 1] === 'run' || /^(bun|deno)$/.test(call.name))
    )
      judgeScriptFile(call, arg, arg.endsWith('.sh'));
  }
  // What follows a generator is the name of the code that it writes.
  const generator = own.slice(0, 2).findIndex((arg) => GENERATOR.test(arg));
  judgeWords(call, script, generator < 0 ? own : own.filter((arg, at) => at < generator || isOption(arg)));
}

/** Judges the names among a program's arguments, and the environment that it is aimed at. */
export function judgeWords(call: Invocation, script: string, args: string[], most = MOST_SUBCOMMANDS): void {
  // `--profile release` names a kind of build, and `--filter upload` a package.
  const isValue = (at: number) =>
    /^(--filter|-F|(--)?workspace|-pl|--projects|--tests|--mode)$/.test(args[at - 1] ?? '') ||
    (/^release$/i.test(args[at] ?? '') && /^(--\w+|-c)$/.test(args[at - 1] ?? ''));
  const isFile = (arg: string) => arg.includes('/') || (call.name !== 'mix' && /\.\w+$/.test(arg));
  const operands = args.filter(
    (arg, at) => !isOption(arg) && !/\s/.test(arg) && !isFile(arg) && !isValue(at),
  );
  const tasks = operands.slice(0, most);
  const targets = args.filter((arg, at) => args[at - 1] === 'run' && !isOption(arg));
  const switches = args.filter((arg) => /^--[a-z]+(=prod\w*)?$/.test(arg) && arg !== '--release');
  const properties = args
    .flatMap((arg) => /^-[DP](?:.*\.)?(\w+)=true$/.exec(arg)?.[1] ?? [])
    .filter((name) => !/skip/i.test(name));
  // `NODE_ENV=production` mostly names a kind of build, unless the task works on a database.
  const counts = (name: string) =>
    name === 'NODE_ENV' ? /db|migrat|seed/.test([script, ...tasks].join()) : STAGE.test(name);
  const stages = [...call.scope.variables].flatMap(([name, value]) => (counts(name) ? value : []));
  judgeNames(call, [script, ...tasks, ...targets, ...switches, ...properties, ...stages]);
}

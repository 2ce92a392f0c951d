import { looksLikeFile, UNKNOWN } from '../text.ts';
import {
  type Context,
  type Invocation,
  installs,
  touch,
  UNCLEAR_COMMAND,
  UNKNOWN_PROGRAM,
  works,
} from './context.ts';
import { runsInitializer } from './origin.ts';
import { judgeUrl } from './programs/network.ts';
import { hasRows, isOption, lookUp } from './rows.ts';
import { judgeRunner } from './runners.ts';
import { ALWAYS_ASKS } from './table.ts';

const URL_START = /^(git\+)?[a-z]+:\/\//i;
/** Naming one of these is no more than installing. */
const PUBLIC_INDEX =
  /^https:\/\/(pypi\.org|download\.pytorch\.org|registry\.npmjs\.org|registry\.yarnpkg\.com|rubygems\.org)(\/[\w./-]*)?$/;
/** No installed program has such a name. It is mostly the rest of a broken line, and the shell will not find it. */
const NO_PROGRAM = /^(:\w+$|-)|\s|\.(json|ya?ml|txt|md|csv|log|gz|zip)$/;

/** Judges a program by its row in the table. */
export function byTable(call: Invocation): undefined {
  const { findings, name, args, own } = call;
  const row = lookUp(name, args, own);
  if (!row) return unlisted(call);
  const { effect } = row;
  const why = ALWAYS_ASKS[effect];
  if (why) {
    findings.ask(row.perhaps ? UNCLEAR_COMMAND : `${row.words.join(' ')} ${why}`);
    return;
  }
  const subcommands = row.words.slice(1);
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
      installs(call);
      for (const path of pathsIn(rest)) touch(call, /^([/~]|\.\.)/.test(path) ? 'use' : 'read', [path]);
      if (operands.some((operand) => /^signoff(@|$)/.test(operand)))
        findings.ask('it changes Signoff’s own hook');
      for (const url of urlsIn(rest)) if (!PUBLIC_INDEX.test(url)) judgeUrl(call, url);
      if (/^(dlx|run|x)$/.test(subcommands.at(-1) ?? '')) call.run(call, ['npx', ...row.rest]);
      if (/^(npm|pnpm|yarn|bun) (create|init)$/.test(row.words.join(' ')))
        runsInitializer(call, args.slice((places[0] as number) + 1));
      break;
    case 'runs':
      runs(call, rest);
      judgeRunner(call, row);
  }
}

/** No grant can cover what has no row: one that was given for `acme users list` would let `acme users delete` pass. */
function unlisted(call: Invocation): undefined {
  const { findings, name, args, own } = call;
  const isListed = hasRows(name, own);
  const describesItself = isListed ? /^(-[vVh]|-?version|help)$/ : /^(-h|--help|--version)$/;
  if (describesItself.test(args.join(' ')) || NO_PROGRAM.test(name)) runs(call, args);
  else if (isListed) findings.ask(`it uses ${name} in a way that Signoff does not know`);
  else findings.ask(UNKNOWN_PROGRAM);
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

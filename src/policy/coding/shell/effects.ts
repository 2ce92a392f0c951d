import { isInside } from '../../paths.ts';
import { looksLikeFile, UNKNOWN } from '../text.ts';
import { judgeArguments } from './arguments.ts';
import { type Context, type Invocation, touch, UNCLEAR_COMMAND, works } from './context.ts';
import { judgeUrl } from './programs/network.ts';
import { isOption, lookUp } from './rows.ts';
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
      if (subcommands.includes('dlx')) call.run(call, ['npx', ...args.slice(args.indexOf('dlx') + 1)]);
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

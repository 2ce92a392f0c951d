import { TooIntricate } from '../findings.ts';
import { isVague, TYPED, UNKNOWN } from '../text.ts';
import { judgeArguments } from './arguments.ts';
import { judgeScriptFile } from './code.ts';
import { type Context, type Handler, type Invocation, touch, UNCLEAR_COMMAND, works } from './context.ts';
import { byTable, runs } from './effects.ts';
import { judgeNames } from './names.ts';
import { isOwnFile } from './origin.ts';
import { BUILTINS } from './programs/builtins.ts';
import { CONTAINERS } from './programs/containers.ts';
import { DEBUGGERS } from './programs/debuggers.ts';
import { FILES } from './programs/files.ts';
import { FILTERS } from './programs/filters.ts';
import { GIT } from './programs/git.ts';
import { INTERPRETERS } from './programs/interpreters.ts';
import { NETWORK } from './programs/network.ts';
import { CMDLETS, isCmdlet, mayTakeFiles, UNREAD_POWERSHELL } from './programs/powershell.ts';
import { SEARCHES } from './programs/searches.ts';
import { WRAPPERS } from './programs/wrappers.ts';
import { hasRows, isLocalTool, lookUp, programName, prompts } from './rows.ts';

const HANDLERS = new Map<string, Handler>(
  [
    BUILTINS,
    CMDLETS,
    CONTAINERS,
    DEBUGGERS,
    FILES,
    FILTERS,
    GIT,
    INTERPRETERS,
    NETWORK,
    SEARCHES,
    WRAPPERS,
  ].flat(),
);
const DEEPEST = 50;

export const isKnownProgram = ({ own }: Context, name: string): boolean =>
  HANDLERS.has(name) || hasRows(name, own);

/** These show their help and do nothing else, whatever subcommand comes before `--help`. */
const asksForHelp = (name: string, args: string[]) =>
  /^(gh|glab|gcloud|az|kubectl|helm|terraform|tofu|pulumi)( [a-z][a-z-]*){1,3} --help$/.test(
    [name, ...args].join(' '),
  );

/** Judges one program with its arguments, and gives what it prints. */
export function judgeProgram(context: Context, words: string[]): string {
  const { findings, scope, own } = context;
  const [first, ...args] = words;
  if (first === undefined) return '';
  if (context.depth > DEEPEST) throw new TooIntricate();
  findings.spend(1 + words.length / 4);
  findings.commands.push(words);
  if ((isVague(first) && first !== '[') || first.startsWith('=')) {
    if (first.includes(TYPED)) findings.opensInput = true;
    findings.ask(UNCLEAR_COMMAND);
    return UNKNOWN;
  }
  const name = programName(first);
  const call: Invocation = { ...context, depth: context.depth + 1, name, args };
  if ((isCmdlet(first) && !HANDLERS.has(name)) || mayTakeFiles(call)) findings.ask(UNREAD_POWERSHELL);
  if (context.input.text === TYPED && prompts(name, args)) findings.opensInput = true;

  const sets = scope.functions.get(first);
  for (const variable of sets ?? []) scope.variables.set(variable, UNKNOWN);
  // A file of the project may be called `ls` or `git`, and be anything.
  const isFile = first.includes('/') && !/^\/(usr\/(local\/)?|opt\/homebrew\/)?s?bin\/[^/]+$/.test(first);
  const row = lookUp(name, args, own);
  const isOwn = isFile ? isOwnFile(call, first) : sets !== undefined;
  if (isFile) {
    works(call);
    // A virtual environment's programs are links to wherever the language is installed.
    if (!/^(\.\/)?\.?\w+\/bin\/python[\d.]*$/.test(first)) touch(call, 'read', [first]);
    if (!row?.own) judgeNames(call, [first]);
    judgeScriptFile(call, first);
  }
  if (isOwn && !HANDLERS.has(name) && (!row || (isLocalTool(name) && !row.own))) {
    runs(call, args);
    judgeArguments(call);
    return UNKNOWN;
  }
  if (asksForHelp(name, args)) {
    works(call);
    return UNKNOWN;
  }
  if (args.length === 1 && /^--(version|help)$/.test(args[0] as string) && isKnownProgram(context, name))
    return UNKNOWN;
  const output = (row?.own ? byTable : (HANDLERS.get(name) ?? byTable))(call);
  return sets || isFile ? UNKNOWN : (output ?? UNKNOWN);
}

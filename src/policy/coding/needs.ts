import { isWindows, resolvePath } from '../paths.ts';
import { isObject } from '../subschemas.ts';
import { withinTime } from '../time-limit.ts';
import { judgeFileTool } from './file-tools.ts';
import { Findings, TooIntricate, UNCLEAR_PATH } from './findings.ts';
import type { Permission } from './permissions.ts';
import { isKnownProgram, judgeProgram } from './shell/program.ts';
import { UNREAD_POWERSHELL, withForwardSlashes } from './shell/programs/powershell.ts';
import type { OwnRows } from './shell/rows.ts';
import { Scope } from './shell/scope.ts';
import { judgeScript } from './shell/script.ts';
import { TYPED, UNKNOWN } from './text.ts';

type Args = Record<string, unknown>;

/** What a coding agent's call needs of a person. With no `permissions` and no `asks`, it only looks. */
export interface Needs {
  permissions: Permission[];
  /** Why it asks every time, whatever was granted. Signoff's own words, so any audience may read them. */
  asks: string[];
  /** It leaves a shell or an interpreter waiting for input, which would pass no hook. */
  opensInput: boolean;
  /** Each program that it would run, with its arguments. */
  commands: string[][];
  /** Each path that it names, resolved. */
  paths: string[];
}

const LONGEST_COMMAND = 250_000;
const TOO_INTRICATE = 'it is too long or intricate for Signoff to follow';
const TIME_LIMIT_MS = 1_000;
const NO_ROWS: OwnRows = {};

export const isCodingTool = (tool: string): boolean =>
  tool === 'shell.run' || /^file\.(read|list|search|write|edit|patch)$/.test(tool);

/**
 * Undefined for a tool that is no shell or file tool. `folder` is where the session began, and `args.cwd` only says
 * where relative paths start. `programs` is the config's.
 */
export function needsOf(
  { tool, args }: { tool: string; args: Args },
  folder: string,
  programs: OwnRows = NO_ROWS,
): Needs | undefined {
  if (!isCodingTool(tool)) return undefined;
  let findings = new Findings('/', new Map());
  const { cwd = folder, links = {} } = args;
  try {
    findings = new Findings(resolvePath(folder, '/'), linksOf(args));
    if (folder === '' || typeof cwd !== 'string' || !isObject(links)) findings.ask(UNCLEAR_PATH);
    else if (tool === 'shell.run')
      bounded(args, () => judgeCommand(findings, args, resolvePath(cwd, folder), programs));
    else bounded(args, () => judgeFileTool(findings, tool, args, resolvePath(cwd, folder)));
  } catch {
    // Whatever stopped the judging, the rest of the call has not been seen.
    findings.ask(TOO_INTRICATE);
  }
  if (findings.opensInput) findings.ask('it leaves a shell or an interpreter open for input');
  return {
    permissions: findings.permissions,
    asks: [...findings.asks],
    opensInput: findings.opensInput,
    commands: findings.commands.map((words) =>
      words.map((word) => word.replaceAll(TYPED, UNKNOWN).replaceAll(UNKNOWN, '?')),
    ),
    paths: [...findings.paths],
  };
}

/** The steps of judging are counted, but not those inside the parser or a pattern, where only a long text can take long. */
function bounded(args: Args, judge: () => void): void {
  const finish = () => {
    judge();
    return true;
  };
  const isShort = JSON.stringify(args).length < 300;
  if (!(isShort ? finish() : withinTime(TIME_LIMIT_MS, finish))) throw new TooIntricate();
}

function linksOf({ links }: Args): Map<string, string> {
  const entries = Object.entries(isObject(links) ? links : {});
  const resolved = (path: unknown) => (typeof path === 'string' ? resolvePath(path, '/') : `/${UNKNOWN}`);
  return new Map(entries.map(([link, target]) => [resolved(link), resolved(target)]));
}

/** On Windows the shell may be either. Both take a backslash in quotes as it is, unless Bash finds an escape there. */
function differsInPowerShell(command: string): boolean {
  const unquoted = command.replace(/'[^']*'|"[^"]*"/g, (text) => (/^".*\\["\\$\n]/s.test(text) ? '\\' : ''));
  return unquoted.includes('\\') || /`|%\w+%|(\$|\s)env:/i.test(command);
}

function judgeCommand(findings: Findings, args: Args, cwd: string, own: OwnRows): void {
  const { command, dir_path = '.', workdir = dir_path } = args;
  if (typeof command !== 'string' || typeof workdir !== 'string' || command.length > LONGEST_COMMAND)
    throw new TooIntricate();
  if (args.dangerouslyDisableSandbox || args.sandbox_permissions === 'require_escalated')
    findings.ask('it would run outside the coding agent’s sandbox');
  const source = isWindows(cwd) ? withForwardSlashes(command) : command;
  if (isWindows(cwd) && differsInPowerShell(source)) findings.ask(UNREAD_POWERSHELL);
  const scope = new Scope(findings.resolve(workdir, cwd));
  const context = { findings, own, scope, input: { text: TYPED }, depth: 0 };
  judgeScript({ ...context, script: judgeScript, run: judgeProgram, knows: isKnownProgram }, source);
}

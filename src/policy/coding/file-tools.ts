import { isInside } from '../paths.ts';
import { type Findings, UNCLEAR_PATH } from './findings.ts';
import { isSecretVariable } from './sensitive.ts';
import { expandBraces, looksLikeFile, UNKNOWN, wordsOf } from './text.ts';

type Args = Record<string, unknown>;

const textsOf = (args: Args, names: string[]) =>
  names.flatMap((name) => args[name] ?? []).map((value) => (typeof value === 'string' ? value : UNKNOWN));

/** The arguments are the hosts' own, so each has several names. */
export function judgeFileTool(findings: Findings, tool: string, args: Args, folder: string): void {
  const [cwd = folder] = textsOf(args, ['dir_path']).flatMap((path) => findings.resolve(path.trim(), folder));
  // Some hosts trim a path, and some do not.
  const paths = [...new Set(textsOf(args, ['file_path', 'path']).flatMap((path) => [path, path.trim()]))];
  if (tool === 'file.patch')
    judgePatch(findings, textsOf(args, ['command', 'input', 'patch']).join('\n'), cwd);
  else if (tool === 'file.list' || tool === 'file.search')
    for (const root of paths.length > 0 ? paths : ['.']) lookThrough(findings, tool, args, root, cwd);
  else if (paths.length === 0) findings.ask(UNCLEAR_PATH);
  else for (const path of paths) findings.touch(tool === 'file.read' ? 'read' : 'write', path, cwd);
}

function lookThrough(findings: Findings, tool: string, args: Args, root: string, cwd: string): void {
  const below = (pattern: string) => (/^([/\\~]|[a-z]:)/i.test(pattern) ? pattern : `${root}/${pattern}`);
  const included = textsOf(args, ['glob', 'include', 'include_pattern'])
    .flatMap(wordsOf)
    .flatMap(expandBraces)
    .filter((pattern) => !pattern.startsWith('!'));
  const patterns = textsOf(args, ['pattern']);
  // Even a search that gives only names tells whether a file holds some text.
  const isFile = looksLikeFile(root);
  findings.touch(tool === 'file.search' || isFile ? 'read' : 'list', root, cwd, !isFile);
  for (const pattern of included) findings.touch('read', below(pattern), cwd);
  if (tool === 'file.search') {
    if (included.length === 0 && args.type === undefined) judgeSearch(findings, patterns, [root], cwd);
  } else if (args.output_mode === undefined)
    for (const pattern of patterns.flatMap(expandBraces)) findings.touch('list', below(pattern.trim()), cwd);
}

/** A search through every file shows lines of `.env` too, so it asks when it looks for such lines, or for any line. */
export function judgeSearch(findings: Findings, patterns: string[], roots: string[], cwd: string): void {
  const isNarrow = (path: string) =>
    isInside(path, findings.folder) ? path !== findings.folder : looksLikeFile(path);
  const seeksSecrets = (pattern: string) =>
    /secret|passw|credential|(api|access|private).?key|_token|AKIA|bearer|\bsk[-_]|ghp_|xox[bp]/i.test(
      pattern,
    ) ||
    /^[.*+^$=]*$|(?<![A-Z])(KEY|TOKEN)S?(?![A-Z])/.test(pattern) ||
    /(postgres(ql)?|mysql|mongodb|redis|amqp):/i.test(pattern) ||
    pattern.split(/\W+/).some((word) => word === word.toUpperCase() && isSecretVariable(word));
  if (patterns.some(seeksSecrets) && !roots.flatMap((root) => findings.resolve(root, cwd)).every(isNarrow))
    findings.ask('it searches every file in a way that may show a secret');
}

/** Codex's own format, which is a tool and also a program. */
export function judgePatch(findings: Findings, patch: string, cwd: string): void {
  const lines = patch
    .split('\n')
    .map((line) => /^\*\*\* (Add File|Update File|Delete File|Move to):(.*)/s.exec(line.trim()));
  const files = lines.filter((line) => line !== null);
  if (files.length === 0) findings.ask(UNCLEAR_PATH);
  for (const [, verb, path = ''] of files)
    findings.touch(verb === 'Delete File' ? 'remove' : 'write', path.trim(), cwd);
}

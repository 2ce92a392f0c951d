import { isWindows } from '../../../paths.ts';
import { TYPED, UNKNOWN, wordsOf } from '../../text.ts';
import { type Handler, handlers, type Invocation, touch } from '../context.ts';
import { itemsOf } from '../words.ts';
import { judgeFoundFiles } from './searches.ts';

export const UNREAD_POWERSHELL = 'Signoff reads only the simplest PowerShell';

/** Lines of text, which may be searched, but name no file that Signoff knows. */
const LINES = `${UNKNOWN}lines`;

export const isCmdlet = (word = ''): boolean =>
  /^(get|set|new|add|remove|rename|invoke|start|stop|restart|clear|copy|move|out|send|format|select|sort|measure|test|where|foreach|export|import|publish)-[a-z]+$/i.test(
    word,
  );

/** Words, quotes, pipes and lists, which Bash and PowerShell split alike. Nothing in them is computed. */
export const isPlain = (command: string): boolean =>
  !/[^\n -~]|\\["'\s]|''|""/.test(command) &&
  /^[\w\s.,:;|&*?/\\=-]*$/.test(command.replace(/(?<![^\s,])('[^']*'|"[^"$`]*")(?![^\s,;|])/g, ''));

/** Bash has none of these programs, so in a command that has no other, a backslash is part of a path. */
export function withForwardSlashes(command: string): string {
  const parts = command.replace(/'[^']*'|"[^"]*"/g, '').split(/[;|&\n]+/);
  const onlyCmdlets = isPlain(command) && parts.every((part) => isCmdlet(wordsOf(part)[0]));
  return onlyCmdlets ? command.replaceAll('\\', '/') : command;
}

/** PowerShell pipes files and not their names, and its `rm` and `cat` act on them: `ls | rm` empties the folder. */
export function mayTakeFiles({ findings, input, name }: Invocation): boolean {
  if (!isWindows(findings.folder) || input.text === TYPED || isCmdlet(name)) return false;
  const isAlias = /^(rm|rmdir|mv|move|mi|cp|copy|cpi|ren|cat|type|gc|sls|sc|clc|foreach|%)$/.test(name);
  return findings.commands.some(
    ([first = '']) => isCmdlet(first) || (isAlias && /^(ls|dir|gci|gi)$/i.test(first)),
  );
}

/** Any parameter that is not named here asks. Operands are kept under the empty name. */
function parameters({ args: given, findings }: Invocation, valued: string, switches = '') {
  // `a, b` is one list.
  const args =
    given.length > 0
      ? given.join('\x01').replaceAll(',\x01', ',').replaceAll('\x01,', ',').split('\x01')
      : [];
  const found: [name: string, value: string][] = [];
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    const name = arg.slice(1).toLowerCase();
    if (!arg.startsWith('-')) found.push(['', arg]);
    else if (wordsOf(`${valued} erroraction`).includes(name)) found.push([name, args[++at] ?? '']);
    else if (wordsOf(switches).includes(name)) found.push([name, '']);
    else findings.ask(UNREAD_POWERSHELL);
  }
  return (...names: string[]) => found.filter(([name]) => names.includes(name)).map(([, value]) => value);
}

/** A comma makes a list. A drive such as `Env:` or `HKLM:` holds no files. */
function pathsIn({ findings }: Invocation, values: string[]): string[] {
  const paths = values.flatMap((value) => value.split(',')).filter(Boolean);
  if (paths.some((path) => path.replace(/^[a-z]:[/\\]/i, '').includes(':'))) findings.ask(UNREAD_POWERSHELL);
  return paths;
}

/** A cmdlet takes paths from its input too. */
const piped = ({ input }: Invocation) => (input.text === TYPED ? [] : itemsOf(input.text));

/** Unlike Bash's, PowerShell's `*` takes in `.env`. */
function read(call: Invocation, paths: string[], patterns: string[]): void {
  touch(call, 'read', paths);
  const everyFile = paths.map((path) => path.replace(/(^|[/\\])(\*\*\/)?[*.]*\*$/, '$1./**/*'));
  judgeFoundFiles(call, patterns, everyFile);
}

const lists: Handler = (call) => {
  const values = parameters(
    call,
    'path literalpath filter include exclude depth pathtype',
    'recurse file directory force name',
  );
  const named = values('path', 'literalpath');
  const operands = values('');
  const given = pathsIn(call, [...(named.length > 0 ? named : operands.splice(0, 1)), ...piped(call)]);
  const roots = given.length > 0 ? given : ['.'];
  const names = pathsIn(call, [...values('filter', 'include'), ...operands]);
  const found = roots.flatMap((root) => (names.length > 0 ? names : ['*']).map((one) => `${root}/**/${one}`));
  touch(call, 'list', [...roots, ...found]);
  // What it prints is split at spaces.
  return [...roots, ...names].some((path) => /\s/.test(path)) ? UNKNOWN : [...roots, ...found].join('\n');
};

/** The cmdlets that only look. They are read with the Bash parser, which is sound only for a command that `isPlain`. */
export const CMDLETS = handlers({
  'get-childitem|get-item|test-path': lists,
  'get-location': () => UNKNOWN,
  'get-content'(call) {
    const values = parameters(call, 'path literalpath totalcount head first tail last encoding', 'raw');
    read(call, pathsIn(call, [...values('', 'path', 'literalpath'), ...piped(call)]), ['']);
    return LINES;
  },
  'select-string'(call) {
    const values = parameters(
      call,
      'path literalpath pattern context encoding',
      'simplematch casesensitive list allmatches quiet',
    );
    const operands = values('');
    const sought = values('pattern').length > 0 ? values('pattern') : operands.splice(0, 1);
    const files = call.input.text === LINES ? [] : piped(call);
    const paths = pathsIn(call, [...values('path', 'literalpath'), ...operands, ...files]);
    read(
      call,
      paths,
      sought.flatMap((patterns) => patterns.toUpperCase().split(',')),
    );
    return LINES;
  },
  'select-object|sort-object|measure-object|format-table|format-list|out-string'(call) {
    parameters(
      call,
      'first last skip index property expandproperty width',
      'unique descending line word character sum autosize',
    );
    // A property of a file may be any path.
    return call.input.text === LINES ? LINES : UNKNOWN;
  },
});

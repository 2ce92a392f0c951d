import { judgeSearch } from '../../file-tools.ts';
import { expandBraces, isUnknown, isVague, looksLikeFile, TYPED, UNKNOWN } from '../../text.ts';
import { childWithoutInput, handlers, type Invocation, touch, UNCLEAR_COMMAND } from '../context.ts';
import { readOptions } from '../options.ts';

const GREP_VALUED =
  '-e -f -m -A -B -C -d -D --regexp --file --max-count --context --include --exclude --exclude-dir';
const RG_VALUED = '-g -t -T -j -M -r -E --glob --iglob --type --type-not --max-depth --replace --sort --pre';

/** What `grep -n` prints for one file. */
export const NUMBERED_LINES = `*:${UNKNOWN}`;

/** Unlike the shell's `*`, all that `find` finds includes hidden files such as `.env`. */
export function judgeFoundFiles(call: Invocation, patterns: string[], paths: string[]): void {
  const roots = paths.filter((path) => path.endsWith('/**/*')).map((path) => path.slice(0, -'**/*'.length));
  for (const from of call.scope.folders) judgeSearch(call.findings, patterns, roots, from);
}

function grep(call: Invocation): string {
  const isGrep = call.name.endsWith('grep');
  const { operands, values, has, hasOnly } = readOptions(
    call.args,
    isGrep ? GREP_VALUED : `${GREP_VALUED} ${RG_VALUED}`,
  );
  const listsOnly = !isGrep && has('--files');
  const given = has('-e -f --regexp --file') || listsOnly;
  const patterns = given ? values('-e --regexp') : operands.slice(0, 1);
  const paths = operands.slice(given ? 0 : 1);
  const recursive = isGrep
    ? call.name === 'rgrep' || has('-r -R -d --recursive --dereference-recursive --directories')
    : true;
  const fromInput = paths.length === 0 && (isGrep ? !recursive : ![TYPED, ''].includes(call.input.text));
  if (has('--pre --hostname-bin --pager') || (!isGrep && operands.some((word) => word.startsWith(UNKNOWN))))
    call.findings.ask(UNCLEAR_COMMAND);
  touch(call, 'read', listsOnly ? [] : values('-f --file'));
  if (fromInput) return has('-o -n -c -b -H --label --only-matching') ? UNKNOWN : call.input.text;

  const roots = paths.length > 0 ? paths : ['.'];
  const names = values('--include -g --glob --iglob')
    .filter((name) => !name.startsWith('!'))
    .flatMap(expandBraces);
  const follows = has(isGrep ? '-R --dereference-recursive' : '-L --follow');
  for (const root of roots) {
    touch(call, listsOnly ? 'list' : 'read', [root], recursive && !looksLikeFile(root));
    touch(
      call,
      listsOnly ? 'list' : 'read',
      names.map((name) => `${root}/${name}`),
    );
    if (follows) touch(call, 'read', [`${root}/**/*`]);
  }
  const showsLines = !has('-l -L -c -q --files-with-matches --count') && !listsOnly;
  // The others leave out hidden and ignored files unless they are told not to.
  const seesAll = isGrep ? recursive : has('-u -. --hidden --no-ignore');
  const sought = has('-v')
    ? ['']
    : patterns.map((one) => (has('-i --ignore-case') ? one.toUpperCase() : one));
  if (showsLines) judgeFoundFiles(call, sought, paths);
  if (showsLines && seesAll && names.length === 0 && !has('-t --type'))
    for (const from of call.scope.folders) judgeSearch(call.findings, sought, roots, from);
  const isOneFile = !recursive && paths.length === 1 && !paths.some(isVague);
  if (isOneFile && has('-n') && hasOnly('-n -m -E -F -i -w')) return NUMBERED_LINES;
  if (!listsOnly && !has('-l --files-with-matches')) return UNKNOWN;
  return roots
    .flatMap((root) =>
      recursive ? (names.length > 0 ? names : ['*']).map((name) => `${root}/${name}`) : root,
    )
    .join('\n');
}

const FIND_RUNS = /^-(exec|execdir|ok|okdir)$/;
const FIND_VALUED =
  /^-(i?name|i?path|i?wholename|i?regex|type|[acm](time|min)|size|newer\w*|m..depth|perm|user|group|printf)$/;

function find(call: Invocation): string {
  const args = call.args.slice(call.args.findIndex((arg) => !/^-[HLPEx]$/.test(arg)));
  const end = args.findIndex((arg) => /^[-(!]/.test(arg));
  const starts = end < 0 ? args : args.slice(0, end);
  const roots = starts.length > 0 ? starts : ['.'];
  const tests: string[] = [];
  const commands: string[][] = [];
  let narrowed = true;
  for (let at = starts.length; at < args.length; at++) {
    const word = args[at] as string;
    if (FIND_RUNS.test(word)) {
      const stop = args.findIndex(
        (arg, place) => place > at && (arg === ';' || (arg === '+' && args[place - 1] === '{}')),
      );
      commands.push(args.slice(at + 1, stop < 0 ? undefined : stop));
      at = stop < 0 ? args.length : stop;
    } else if (/^-(fprint[0f]?|fls)$/.test(word)) touch(call, 'write', [args[++at] ?? UNKNOWN]);
    else if (FIND_VALUED.test(word)) tests.push(word, args[++at] ?? '');
    else if (isUnknown(word) || word === '-files0-from') call.findings.ask(UNCLEAR_COMMAND);
    else tests.push(word);
    // An action that comes before the tests takes every file.
    if ((FIND_RUNS.test(word) || word === '-delete') && !tests.some((test) => /^-i?name$/.test(test)))
      narrowed = false;
  }
  const isName = (at: number) =>
    /^-i?(name|path|wholename)$/.test(tests[at] ?? '') &&
    !/^(!|-not)$/.test(tests[at - 1] ?? '') &&
    tests[at + 2] !== '-prune';
  const names = tests.filter((_, at) => isName(at - 1));
  if (
    tests.some((test, at) => /^(-o|-or|,)$/.test(test) && !(isName(at - 2) && isName(at + 1))) ||
    tests.some((test, at) => /^(!|-not)$/.test(test) && tests[at + 1] === '(')
  )
    narrowed = false;
  if (tests.some((test) => /^-i?regex$/.test(test))) names.push(UNKNOWN);
  const found = roots.flatMap((root) =>
    [...names, ...(narrowed && names.length > 0 ? [] : ['*'])].map(
      (name) => `${root.replace(/\/$/, '')}/**/${name}`,
    ),
  );

  touch(call, 'list', roots, true);
  if (call.args.includes('-L'))
    touch(
      call,
      'list',
      roots.map((root) => `${root}/*`),
    );
  if (tests.includes('-delete')) touch(call, 'clear', found);
  for (const words of commands)
    for (const path of found)
      call.run(
        childWithoutInput(call),
        words.map((word) => word.replaceAll('{}', () => path)),
      );
  return commands.length > 0 || tests.includes('-printf') ? UNKNOWN : found.join('\n');
}

/** Programs that look through folders. */
export const SEARCHES = handlers({
  'grep|egrep|fgrep|rgrep|zgrep|rg|ag|ack': grep,
  find,
  'fd|fdfind'(call) {
    const { operands, has, values } = readOptions(
      call.args,
      '-e -t -d -E --extension --type --max-depth --exclude --search-path --base-directory',
    );
    if (has('-x -X --exec --exec-batch'))
      call.findings.ask('fd runs a command on files that are known only once it runs');
    touch(call, 'list', ['.', ...operands.slice(1), ...values('--search-path --base-directory')], true);
  },
});

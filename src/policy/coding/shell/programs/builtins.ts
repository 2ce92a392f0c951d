import { MADE_BY_MKTEMP } from '../../findings.ts';
import { isSecretVariable } from '../../sensitive.ts';
import { baseName, isUnknown, isVague, TYPED, UNKNOWN, wordsOf } from '../../text.ts';
import { type Context, child, handlers, type Invocation, touch, UNCLEAR_COMMAND, works } from '../context.ts';
import { readOptions } from '../options.ts';
import { currentFolder, itemsOf } from '../words.ts';
import { namesOtherComputer, OTHER_COMPUTER } from './network.ts';

export const SHOWS_ENVIRONMENT = 'it shows the environment, which may hold secrets';

/** Variables that only change how output looks. */
const COSMETIC = /^(LANG|LC_\w+|TZ|TERM|COLUMNS|LINES|CI|NO_COLOR|FORCE_COLOR|CLICOLOR|GIT_OPTIONAL_LOCKS)$/;
/** Variables whose value is a command that some program will run. */
const COMMANDS = /(PAGER|EDITOR|VISUAL|BROWSER|_COMMAND|ASKPASS|EXTERNAL_DIFF|GIT_SSH|LESSOPEN)$/;
/** Variables that change what later words mean, or where a program connects. */
const MEANING =
  /^(IFS|CDPATH|PS4|ENV|BASH_\w+|GLOBIGNORE|LD_PRELOAD|DYLD_INSERT\w+|GIT_(CONFIG\w*|DIR|WORK_TREE)|DOCKER_HOST|(https?|all)_proxy)$/i;

export function assign(context: Context, name: string, value: string, exported = false): void {
  const { findings, scope } = context;
  scope.variables.set(name, value);
  if (/^(SIGNOFF_|CLAUDE_|CODEX_|GEMINI_CLI)/.test(name))
    findings.ask('it changes the settings of Signoff or of the coding agent');
  else if (isVague(name) || (MEANING.test(name) && name !== 'env' && name !== 'ENV'))
    findings.ask('it sets a variable that changes what commands do');
  else if (COMMANDS.test(name)) context.script({ ...child(context), input: { text: UNKNOWN } }, value);
  else if (exported && namesOtherComputer(name, value)) findings.ask(OTHER_COMPUTER);
  // `PATH` and its like are exported already, and can make any program run other code.
  else if (exported ? !COSMETIC.test(name) : /PATH$|^(path|HOME|XDG_\w+|GIT_\w+|LD_\w+)$/.test(name))
    findings.need({ kind: 'work' });
}

function declare(call: Invocation): string {
  const { operands, has } = readOptions(call.args);
  if (operands.length === 0 && call.name !== 'local') call.findings.ask(SHOWS_ENVIRONMENT);
  if (has('-n -u -l')) call.findings.ask(UNCLEAR_COMMAND);
  for (const operand of operands) {
    const [name = '', ...value] = operand.split('=');
    if (value.length > 0 || isUnknown(name))
      assign(call, name, value.join('='), call.name === 'export' || has('-x'));
    else if (has('-p') && isSecretVariable(name)) call.findings.ask(SHOWS_ENVIRONMENT);
    else if (call.name === 'export') call.findings.need({ kind: 'work' });
  }
  return has('-p') ? UNKNOWN : '';
}

function changeFolder(call: Invocation): string {
  const { scope, findings } = call;
  const [target = scope.variables.get('HOME') ?? '~'] = readOptions(call.args).operands;
  if (call.name === 'popd' || target === '-') {
    scope.mayBeIn(findings.visited.length > 0 ? findings.visited : [`/${UNKNOWN}`]);
    return UNKNOWN;
  }
  findings.visited.push(...scope.folders);
  const folders = scope.folders.flatMap((from) => findings.resolve(target, from));
  // The shell takes `link/..` to be where the link is.
  const logical = /[^./][./]*\/\.\./.test(target) && findings.links.size > 0 ? [`/${UNKNOWN}`] : [];
  scope.folders = [];
  scope.mayBeIn([...folders, ...logical]);
  return '';
}

function read(call: Invocation): string {
  const { operands, values, has } = readOptions(call.args, '-a -d -n -N -p -t -u -i');
  const [only = UNKNOWN, ...more] = itemsOf(call.input.text);
  const isExact = call.name === 'read' && operands.length === 1 && more.length === 0 && !has('-n -N -u');
  const value = isExact || only === TYPED ? only : UNKNOWN;
  for (const name of [...operands, ...values('-a')]) assign(call, name, value);
  return '';
}

/** The shell's own commands, and small programs whose output is known. */
export const BUILTINS = handlers({
  'cd|pushd|popd': changeFolder,
  'export|declare|typeset|local|readonly': declare,
  'read|mapfile|readarray|getopts': (call) => {
    if (call.name !== 'read' && readOptions(call.args).has('-C')) call.findings.ask(UNCLEAR_COMMAND);
    return read(call);
  },
  'unset|let': (call) => {
    for (const arg of readOptions(call.args).operands)
      assign(call, arg.split('=', 1)[0] as string, call.name === 'let' ? '*' : UNKNOWN);
  },
  set({ args, findings }) {
    if (args.length === 0) findings.ask(SHOWS_ENVIRONMENT);
    return '';
  },
  'shopt|ulimit|umask|disown': works,
  hash: (call) => (call.args.includes('-p') ? call.findings.ask(UNCLEAR_COMMAND) : ''),
  history: ({ findings }) => findings.ask('it touches the shell’s history, which may hold secrets'),
  printenv({ args, findings }) {
    const { operands } = readOptions(args);
    if (operands.length === 0 || operands.some((name) => isVague(name) || isSecretVariable(name)))
      findings.ask(SHOWS_ENVIRONMENT);
  },
  eval: (call) => call.script(call, call.args.join(' ')),
  trap(call) {
    const [action = '', ...signals] = readOptions(call.args).operands;
    if (signals.length > 0 && action !== '-') call.script(child(call), action);
  },
  echo({ args }) {
    const text = args.slice(args.findIndex((arg) => !/^-[neE]+$/.test(arg))).join(' ');
    return text.includes('\\') ? UNKNOWN : text;
  },
  printf(call) {
    for (const name of readOptions(call.args, '-v', true).values('-v')) assign(call, name, UNKNOWN);
    const [format = '', ...values] = call.args;
    if (/^%s(\\n)?$/.test(format)) return values.join(format === '%s' ? '' : '\n');
    if (/^%\d*d$/.test(format)) return '*';
    const text = format.replaceAll('\\n', '\n');
    return /[%\\]/.test(text) ? UNKNOWN : text;
  },
  pwd: currentFolder,
  'nproc|whoami|uname|arch': () => '*',
  seq: ({ args }) => (args.every((arg) => /^(-w|[-\d.*]+)$/.test(arg)) ? '*' : UNKNOWN),
  basename({ args: [path = '', suffix] }) {
    if (isUnknown(path) || path.startsWith('-')) return UNKNOWN;
    const name = baseName(path.replace(/\/$/, ''));
    return suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
  },
  dirname: ({ args: [path = ''] }) =>
    isUnknown(path) ? UNKNOWN : path.replace(/(^|\/)[^/]*\/?$/, '') || (path.startsWith('/') ? '/' : '.'),
  which: ({ args }) => args.map((name) => (name.includes('/') ? name : `/usr/bin/${name}`)).join('\n'),
  mktemp(call) {
    const { operands, has } = readOptions(call.args);
    const made = operands.length > 0 || has('-p --tmpdir') ? UNKNOWN : MADE_BY_MKTEMP;
    touch(call, 'write', isUnknown(made) ? operands : [made]);
    works(call);
    return made;
  },
  kill(call) {
    const targets = wordsOf(call.args.join(' ')).slice(
      call.args.length > 1 && call.args[0]?.startsWith('-') ? 1 : 0,
    );
    // As `pkill` does, a search by name or by port finds the developer's own processes too.
    const byName =
      targets.some(isUnknown) &&
      call.findings.commands.some(([name = '']) =>
        /^(pgrep|pidof|ps|lsof|fuser|ss|netstat)$/.test(baseName(name)),
      );
    if (byName || targets.some((target) => /^(-?1|0)$/.test(target)))
      call.findings.ask('kill may stop processes that are not the session’s');
    works(call);
  },
});

import { baseName, isUnknown, TYPED, UNKNOWN } from '../../text.ts';
import { judgeArguments } from '../arguments.ts';
import { judgeCode, judgeScriptFile } from '../code.ts';
import {
  type Context,
  child,
  type Handler,
  handlers,
  type Invocation,
  touch,
  UNCLEAR_COMMAND,
  works,
} from '../context.ts';
import { byTable, runs } from '../effects.ts';
import { readOptions } from '../options.ts';
import { isOwnFile, runsInstalledFile } from '../origin.ts';
import { isLoopback } from './network.ts';
import { runsModule } from './python-modules.ts';

const STANDARD_INPUT = /^(-|\/dev\/(stdin|tty|fd\/0)|\/proc\/self\/fd\/0)$/;

/** The program that an interpreter reads from its input, if it can be known. */
function programFromInput({ input, findings }: Context): string | undefined {
  if (input.literal) return input.text;
  if (input.text.includes(TYPED)) findings.opensInput = true;
  if (input.text !== '') findings.ask('it runs code that comes from its input, which Signoff cannot see');
  return undefined;
}

function runsFile(call: Invocation, [file = '', ...args]: string[], isShell: boolean): void {
  // A sourced file, such as a virtual environment's `activate`, sets up the shell and is no program.
  const isProgram = !/^(source|\.)$/.test(call.name) || file.includes('node_modules/');
  const isInstalled = isProgram && !isOwnFile(call, file);
  touch(call, 'read', [file]);
  judgeScriptFile(call, file, isShell);
  runs(call, args);
  if (isInstalled) runsInstalledFile(call, file, args);
  else if (/(^|\/)(manage\.py|artisan)$/.test(file)) call.run(child(call), [baseName(file), ...args]);
  else judgeArguments({ ...call, args }, file);
}

function shell(call: Invocation): string | undefined {
  const args = call.args.map((arg) => arg.replace(/^\+(?=[a-z]+$)/i, '-'));
  const { operands, has } = readOptions(args, '-o -O --rcfile --init-file', true);
  const inner = child(call);
  // The new shell gets only the variables that were exported, so none is sure.
  for (const name of inner.scope.variables.keys()) inner.scope.variables.set(name, UNKNOWN);
  if (has('--rcfile --init-file')) works(call);
  if (has('-c')) {
    const [source = '', ...parameters] = operands;
    for (const [index, value] of parameters.entries()) inner.scope.variables.set(String(index), value);
    return call.script(inner, source);
  }
  if (has('-n')) touch(call, 'read', operands);
  else if (operands.length > 0 && !has('-s') && !STANDARD_INPUT.test(operands[0] as string))
    runsFile(call, operands, true);
  else return call.script({ ...inner, input: { text: '' } }, programFromInput(call) ?? '');
  return undefined;
}

/** `inline` names the options whose value is code, `valued` the others with a value, and `done` those that need no code. */
const interpreter =
  (inline: string, valued = '', done = ''): Handler =>
  (call) => {
    if (call.args.length === 1 && /^-[vV]$/.test(call.args[0] as string)) return;
    const module = call.name.startsWith('py') ? call.args.findIndex((arg) => /^-[a-zA-Z]?m/.test(arg)) : -1;
    const before = readOptions(
      module < 0 ? call.args : call.args.slice(0, module),
      `${inline} ${valued}`,
      true,
    );
    const { operands, values, has } = before;
    works(call);
    touch(call, 'read', values('--env-file --env-file-if-exists'));
    if (call.name === 'node' && has('--run')) return call.run(child(call), ['npm', 'run', ...operands]);
    if (/^(ruby|perl)$/.test(call.name) && has('-S')) return call.run(child(call), operands);
    if (has('-i --interactive') && !/^(perl|ruby|php)$/.test(call.name) && call.input.text === TYPED)
      call.findings.opensInput = true;
    if (has(inline)) {
      for (const code of values(inline)) judgeCode(call, code);
      runs(call, operands);
    } else if (operands.length > 0 && !STANDARD_INPUT.test(operands[0] as string))
      runsFile(call, call.args.slice(-operands.length - (module < 0 ? 0 : call.args.length - module)), false);
    else if (module >= 0) {
      const words = [
        call.args[module]?.replace(/^-[a-zA-Z]??m/, '') ?? '',
        ...call.args.slice(module + 1),
      ].filter(Boolean);
      runsModule(call, words);
    } else if (!has(done)) judgeCode(call, programFromInput(call) ?? '');
  };

/** A client that waits at its prompt unless one of these options, or more than so many operands, gives it something to do. */
const client =
  (commands: string, valued: string, operands: number): Handler =>
  (call) => {
    const options = readOptions(call.args, `${commands} ${valued}`);
    const waits = !options.has(commands) && options.operands.length <= operands;
    const endsInShell = /^(\S*\/)?(ba|z|da)?sh$/.test(options.operands.at(-1) ?? '');
    if (call.input.text === TYPED && (waits || endsInShell)) call.findings.opensInput = true;
    byTable(call);
  };

/** Shells, and programs that run code in another language. */
export const INTERPRETERS = handlers({
  'sh|bash|dash|ash|ksh|zsh': shell,
  'source|.'(call) {
    if (STANDARD_INPUT.test(call.args[0] ?? '')) call.script(call, programFromInput(call) ?? '');
    else runsFile(call, call.args, true);
    for (const name of call.scope.variables.keys()) call.scope.variables.set(name, UNKNOWN);
  },
  'python|pypy|py': interpreter('-c', '-W -X', '-h'),
  'node|nodejs|tsx|ts-node': interpreter(
    '-e -p -pe --eval --print',
    '-r --require --import --loader --env-file',
    '--test -h',
  ),
  perl: interpreter('-e -E', '-I -M'),
  ruby: interpreter('-e', '-I -r'),
  php: interpreter('-r', '-d -c -S -t', '-S -m -i'),
  'lua|r|rscript|julia': interpreter('-e'),
  'racket|guile|sbcl|clisp|ecl|chez|chibi-scheme|csi|swipl|gprolog|tclsh|octave|octave-cli|ocaml|luajit|raku|gforth':
    interpreter('-e -c --eval'),
  'deno|bun'(call) {
    const [verb = 'repl', code = ''] = call.args;
    if (verb === 'repl' && call.input.text === TYPED) call.findings.opensInput = true;
    if (/^(eval|-e|--eval)$/.test(verb)) {
      works(call);
      judgeCode(call, code);
    } else byTable(call);
  },
  'sqlite3|duckdb'(call) {
    const { operands, values, has } = readOptions(call.args, '-cmd -c -init -separator');
    const statements = [...operands.slice(1), ...values('-cmd -c')];
    const readsInput = operands.length < 2 && !has('-c');
    const code = [...statements, (readsInput && programFromInput(call)) || ''].join('\n');
    if (/(^|\n)\s*\.(shell|system|read|restore)/.test(code) || has('-init') || statements.some(isUnknown))
      call.findings.ask(UNCLEAR_COMMAND);
    runs(call, operands.slice(0, 1));
    judgeCode(call, code);
  },
  'vi|vim|nvim|nano'(call) {
    const given = call.args.filter((arg) => !/^\+\d+$/.test(arg));
    // An option may hold a command for the editor, which can start any other.
    if (given.some((arg) => /^[-+\0]/.test(arg)) || (call.input.text !== '' && call.input.text !== TYPED))
      call.findings.ask(UNCLEAR_COMMAND);
    touch(call, 'write', given);
  },
  'psql|mysql|mariadb|mongo|mongosh': client(
    '-c -f -e -l --command --file --execute --eval --list',
    '',
    Number.POSITIVE_INFINITY,
  ),
  nc(call) {
    const { operands, has, hasOnly } = readOptions(call.args, '-w');
    // It only sees whether a port is open, as a script does that waits for a server.
    if (has('-z') && hasOnly('-z -v -w') && isLoopback(operands.join(':'))) works(call);
    else byTable(call);
  },
  'redis-cli': client('--scan', '-h -p -a -n -u', 0),
  'ssh|mosh': client('-N -V -G -T -W', '-i -l -p -o -F -J -L -R -D', 1),
  'pwsh|powershell|cmd|fish|csh|tcsh|nu|wsl': client('-c', '', 0),
});

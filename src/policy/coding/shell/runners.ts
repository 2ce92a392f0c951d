import { isUnknown, TYPED } from '../text.ts';
import { judgeArguments, judgeWords, namesProgram } from './arguments.ts';
import { judgeShellEscapes } from './code.ts';
import { child, childWithoutInput, type Invocation, installs, UNCLEAR_COMMAND } from './context.ts';
import { isCheck, isLocalTask, judgeNames } from './names.ts';
import { readOptions } from './options.ts';
import { isOwnFile, runsInstalledFile, runsPackage } from './origin.ts';
import type { Match } from './rows.ts';

/** The value of any other option is taken for a task or a program, and so asks unless it is a known one. */
const TASK_OPTIONS = `--file --filter --prefix --workspace --cwd --dir --directory --project --projects
  --tests --app --settings --args --configuration --console --concurrency`;
const COMMAND_OPTIONS = `--name --prefix --python --with --extra --group --package --project --directory
  --env-file --exts --reporter --include --exclude --output`;
/** A short option is listed by program, because one that takes no value there would hide the word after it. */
const SHORT_OPTIONS = Object.entries({
  npm: '-w -C',
  'pnpm|turbo': '-C -F',
  'make|gmake|rake|just|ant': '-C -f -I',
  'gradle|gradlew': '-p -P -x',
  'mvn|mvnw': '-f -P -pl',
  nx: '-p',
  uv: '-p -w',
  'conda|mamba|micromamba': '-p -n',
  'strace|ltrace': '-e -o -p -s',
  'perf|py-spy|heaptrack': '-e -o -p -F -r',
  'xvfb-run': '-n -s',
  'mpirun|mpiexec': '-n -np',
  'watchexec|tox': '-e -w',
  'nyc|c8': '-r -x',
});
const shortOptions = (name: string) =>
  SHORT_OPTIONS.find(([programs]) => programs.split('|').includes(name))?.[1] ?? '';
const FILE_TARGET =
  /\.([achios]|so|ko|bin|elf|hex|out|exe|jar|wasm|pdf|html|css|[cm]?[jt]sx?|py|txt|csv|json|png|svg)$/;

/** Judges what a runner is told to run. */
export function judgeRunner(call: Invocation, { runner, rest }: Match): void {
  if (runner === 'code') judgeCodeRunner(call, rest);
  else if (runner === 'python') judgePythonRunner(call, rest);
  else if (runner === 'console') judgeConsole(call);
  else if (runner === 'task') judgeOneTask(call, rest);
  else if (runner === 'command') judgeCommand(call, rest);
  else if (runner === 'tasks') {
    const { operands } = readOptions(rest, `${TASK_OPTIONS} ${shortOptions(call.name)}`);
    for (const task of operands.filter((word) => !/^[\w.]+=|^[\d*]+$/.test(word))) judgeTask(call, task);
    judgeWords(call, call.name, rest, rest.length);
  }
}

function judgeCodeRunner(call: Invocation, rest: string[]): void {
  const [first = '', ...args] = readOptions(rest, '', true).operands;
  const jar = rest.includes('-jar') ? rest.slice(rest.indexOf('-jar') + 1) : [];
  // Go and Deno also run a package straight from its registry.
  if (/^(go|deno)$/.test(call.name) && /^(npm:|jsr:|https?:|[\w-]+(\.[\w-]+)+\/)/.test(first)) {
    installs(call);
    runsPackage(call, first.replace(/^npm:/, ''), args);
  } else if (jar[0] && !isOwnFile(call, jar[0])) runsInstalledFile(call, jar[0], jar.slice(1));
  else judgeArguments(call);

  const inner = childWithoutInput(call);
  const options =
    { nodemon: '-x --exec', cargo: call.args[0] === 'watch' ? '-s --shell' : '' }[call.name] ?? '';
  for (const command of readOptions(rest, options).values(options)) call.script(inner, command);
}

function judgePythonRunner(call: Invocation, rest: string[]): void {
  const start = rest.findIndex((arg) => /^(-m|--module)$|^[^-].*(\.py$|\/bin\/)/.test(arg));
  judgeArguments({ ...call, args: start < 0 ? rest : rest.slice(0, start) });
  if (start >= 0)
    call.run(child(call), ['python', ...rest.slice(start).map((arg) => arg.replace(/^--module$/, '-m'))]);
}

function judgeConsole(call: Invocation): void {
  if (call.args.length === 0 && call.input.text === TYPED) call.findings.opensInput = true;
  judgeShellEscapes(call, [call.input.text, ...call.args]);
  judgeArguments(call);
}

function judgeOneTask(call: Invocation, rest: string[]): void {
  const { operands } = readOptions(rest, `${TASK_OPTIONS} ${shortOptions(call.name)}`, true);
  const start = operands.findIndex((word) => !/^\w+=/.test(word));
  const task = operands[start];
  const isScript = start === operands.length - 1 && isLocalTask(task ?? '');
  if (task !== undefined && !isScript && namesProgram(call, task)) {
    call.run(child(call), operands.slice(start));
    return;
  }
  if (task !== undefined) judgeTask(call, task);
  // What follows a package's `test` script is a filter for it.
  const filters = task && isCheck(task) ? operands.length - start - 1 : 0;
  judgeArguments({ ...call, args: call.args.slice(0, call.args.length - filters) });
}

function judgeTask(call: Invocation, task: string): void {
  if (isUnknown(task)) call.findings.ask(UNCLEAR_COMMAND);
  if (isUnknown(task) || (call.name !== 'mix' && FILE_TARGET.test(task))) return;
  const name = task.replaceAll('/', ':');
  if (!judgeNames(call, [name]) && !isLocalTask(name))
    call.findings.ask(`it gives ${call.name} a task that Signoff does not know`);
}

function judgeCommand(call: Invocation, rest: string[]): void {
  const { operands, has } = readOptions(rest, `${COMMAND_OPTIONS} ${shortOptions(call.name)}`, true);
  const [first = ''] = operands;
  const inner = child(call);
  if (call.name === 'uv' && has('-m --module')) call.run(inner, ['python', '-m', ...operands]);
  else if (/^@/.test(first) || (call.name === 'npm' && /^\w.*[@/]/.test(first) && !first.includes('bin/')))
    runsPackage(call, first, operands.slice(1));
  else if (first.endsWith('.py')) call.run(inner, ['python', ...operands]);
  else if (first.includes('=')) call.run(inner, ['env', ...operands]);
  else if (/\s/.test(first)) call.script(inner, operands.join(' '));
  else call.run(inner, operands);
}

import { isUnknown } from '../text.ts';
import { judgeArguments, judgeWords, namesProgram } from './arguments.ts';
import { child, type Invocation, UNCLEAR_COMMAND } from './context.ts';
import { isCheck, isLocalTask, judgeNames } from './names.ts';
import { readOptions } from './options.ts';
import type { Match } from './rows.ts';

/** The value of any other option is taken for a task or a program, and so asks unless it is a known one. */
const TASK_OPTIONS = `-C -f -F -p -P -pl -x --file --filter --prefix --workspace --cwd --dir --directory --project --projects
  --tests --app --settings --args --configuration --console --concurrency`;
const COMMAND_OPTIONS = `-e -n -np -o -p -s --name --prefix --python --with --extra --group --package --project --directory
  --env-file --exts`;
const FILE_TARGET =
  /\.([achios]|so|ko|bin|elf|hex|out|exe|jar|wasm|pdf|html|css|[cm]?[jt]sx?|py|txt|csv|json|png|svg)$/;

/** Judges what a runner is told to run. */
export function judgeRunner(call: Invocation, { runner, rest }: Match): void {
  if (runner === 'code') judgeCodeRunner(call, rest);
  else if (runner === 'task') judgeOneTask(call, rest);
  else if (runner === 'command') judgeCommand(call, rest);
  else if (runner === 'tasks') {
    const { operands } = readOptions(rest, TASK_OPTIONS);
    for (const task of operands.filter((word) => !/^[\w.]+=|^[\d*]+$/.test(word))) judgeTask(call, task);
    judgeWords(call, call.name, rest, rest.length);
  }
}

function judgeCodeRunner(call: Invocation, rest: string[]): void {
  const [first = '', ...args] = readOptions(rest, '', true).operands;
  // Go and Deno also run a package straight from its registry.
  if (/^(go|deno)$/.test(call.name) && /^(npm:|jsr:|https?:|[\w-]+(\.[\w-]+)+\/)/.test(first))
    call.run(child(call), ['uvx', first.replace(/^.*[/:]/, ''), ...args]);
  else judgeArguments(call);
}

function judgeOneTask(call: Invocation, rest: string[]): void {
  // npm's `-w` names a workspace, where pnpm's takes no value.
  const { operands } = readOptions(rest, `${TASK_OPTIONS}${call.name === 'npm' ? ' -w' : ''}`, true);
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
  const { operands, has } = readOptions(rest, COMMAND_OPTIONS, true);
  const [first = ''] = operands;
  const inner = child(call);
  if (call.name === 'uv' && has('-m --module')) call.run(inner, ['python', '-m', ...operands]);
  else if (first.endsWith('.py')) call.run(inner, ['python', ...operands]);
  else if (first.includes('=')) call.run(inner, ['env', ...operands]);
  else if (/\s/.test(first)) call.script(inner, operands.join(' '));
  else call.run(inner, operands);
}

import { TYPED, wordsOf } from '../../text.ts';
import { judgeCode, judgeShellEscapes } from '../code.ts';
import { childWithoutInput, handlers, type Invocation } from '../context.ts';
import { runs } from '../effects.ts';
import { readOptions } from '../options.ts';

const COMMANDS = '-ex --ex -iex --eval-command -o --one-line -k';
const SCRIPTS = '-x --command -s --source';
const STARTS = /^[ \t]*(r|run|starti?|process launch)\b/m;
const ARGUMENTS = /^[ \t]*(?:r|run|start|set args) (.*)/gm;

/** A program that is only inspected is a file. One that is started is judged as if it ran by itself. */
function debug(call: Invocation): void {
  // Both take a long option after one dash, which would be read as several short ones.
  const args = call.args.map((arg) =>
    arg.replace(/^-(?=(batch|args|quiet|silent|nx|command|eval-command)\b)/, '--'),
  );
  const end = args.findIndex((arg) => arg === '--args' || arg === '--');
  const { operands, values, has } = readOptions(
    end < 0 ? args : args.slice(0, end),
    `${COMMANDS} ${SCRIPTS} -p --pid -c --core -d`,
  );
  const commands = [...values(COMMANDS), call.input.text];
  if (call.input.text === TYPED && !has('--batch -b')) call.findings.opensInput = true;
  runs(call, args);
  judgeShellEscapes(call, commands);
  for (const command of commands) if (/^(python|script) /.test(command)) judgeCode(call, command);

  const given = end < 0 ? [] : args.slice(end + 1);
  if (!commands.some((command) => STARTS.test(command)) && given.length === 0 && !has(SCRIPTS)) return;
  const [program, ...own] = [...operands, ...given];
  if (program === undefined) return;
  const typed = [...commands.join('\n').matchAll(ARGUMENTS)].flatMap(([, words = '']) => wordsOf(words));
  // A bare name is looked for in the folder, and then among installed programs.
  const path = program.replace(/^[^/]+\.(out|elf|bin)$/, './$&');
  call.run(childWithoutInput(call), [path, ...own, ...typed]);
}

export const DEBUGGERS = handlers({ 'gdb|gdb-multiarch|rust-gdb|lldb|rust-lldb': debug });

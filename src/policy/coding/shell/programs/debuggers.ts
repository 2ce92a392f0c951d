import { TYPED, wordsOf } from '../../text.ts';
import { judgeShellEscapes } from '../code.ts';
import { child, handlers, type Invocation } from '../context.ts';
import { runs } from '../effects.ts';
import { readOptions } from '../options.ts';

const COMMANDS = '-ex --ex -iex --eval-command -o --one-line -k';
const SCRIPTS = '-x --command -s --source';
const STARTS = /^\s*(r|run|starti?|process launch)\b(.*)/m;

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
  const given = end < 0 ? [] : args.slice(end + 1);
  const target = [...operands.slice(0, 1), ...given];
  const [starts, , more = ''] = STARTS.exec(commands.join('\n')) ?? [];
  if (starts || given.length > 0 || has(SCRIPTS))
    call.run({ ...child(call), input: { text: '' } }, [
      ...target,
      ...(target.length > 0 ? wordsOf(more) : []),
    ]);
}

export const DEBUGGERS = handlers({ 'gdb|gdb-multiarch|rust-gdb|lldb|rust-lldb': debug });

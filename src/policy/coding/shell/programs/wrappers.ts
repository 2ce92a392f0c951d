import { isUnknown, TYPED, UNKNOWN } from '../../text.ts';
import {
  child,
  childWithoutInput,
  type Handler,
  handlers,
  type Invocation,
  touch,
  UNCLEAR_COMMAND,
  works,
} from '../context.ts';
import { byTable, runs } from '../effects.ts';
import { readOptions } from '../options.ts';
import { runsPackage } from '../origin.ts';
import { itemsOf } from '../words.ts';
import { assign, SHOWS_ENVIRONMENT } from './builtins.ts';

/** Runs the rest of its arguments, after the options in `valued` and `skipped` operands of its own. */
const wrapper =
  (valued = '', skipped = 0): Handler =>
  (call) => {
    const { operands } = readOptions(call.args, valued, true);
    if (operands.slice(0, skipped).some(isUnknown)) call.findings.ask(UNCLEAR_COMMAND);
    return call.run(child(call), operands.slice(skipped));
  };

function env(call: Invocation): string {
  const { operands, values, has } = readOptions(
    call.args,
    '-u --unset -C --chdir -S --split-string -a --argv0',
    true,
  );
  const inner = child(call, values('-C --chdir').at(-1));
  if (has('-S --split-string'))
    return call.script(inner, ['env', ...values('-S --split-string'), ...operands].join(' '));
  const start = operands.findIndex((word) => word !== '-' && !word.includes('='));
  if (start < 0) call.findings.ask(SHOWS_ENVIRONMENT);
  for (const setting of operands.slice(0, Math.max(start, 0))) {
    const [name = '', ...value] = setting.split('=');
    assign(inner, name, value.join('='), true);
  }
  return start < 0 ? UNKNOWN : call.run(inner, operands.slice(start));
}

function xargs(call: Invocation): void {
  const valued = '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars';
  const { operands, values, has } = readOptions(call.args, valued, true);
  touch(call, 'read', values('-a --arg-file'));
  const items =
    has('-a --arg-file -d --delimiter') || /["'\\]/.test(call.input.text)
      ? [UNKNOWN]
      : itemsOf(call.input.text);
  const inner = childWithoutInput(call);
  const [mark = has('-i --replace') ? '{}' : undefined] = values('-I -J --replace');
  if (operands.length === 0) return;
  if (!mark) call.run(inner, [...operands, ...items]);
  else
    for (const item of [...items, items.join(' ')])
      call.run(
        inner,
        operands.map((word) => word.replaceAll(mark, () => item)),
      );
}

/** Keys sent to a terminal are judged as the command that they spell. */
function typeKeys(call: Invocation, keys: string[]): void {
  const typed = keys.map((key) =>
    /^(Enter|C-m|C-j|KPEnter)$/.test(key) ? '\n' : key === 'Space' ? ' ' : key,
  );
  const text = typed.filter((key) => !/^C-[cdlz]$/.test(key)).join('');
  // Half a line could be finished by a later call, and an editing key changes what was typed.
  const edits = typed.some((key) =>
    /^([CMS]-[^cdlz]|Up|Down|Left|Right|Tab|BSpace|Home|End|Escape)$/.test(key),
  );
  if (edits || !/(^|\n)$/.test(text))
    call.findings.ask('it types into a terminal, and Signoff cannot see the whole line');
  call.script(childWithoutInput(call), text);
}

function tmux(call: Invocation): void {
  works(call);
  const [verb = 'new', ...rest] = readOptions(call.args, '-L -S -f', true).operands;
  const { operands, values, has } = readOptions(rest, '-t -s -n -c -x -y -e -F -S -E -b', true);
  if (call.args.some((arg) => arg === ';' || arg.includes('#('))) call.findings.ask(UNCLEAR_COMMAND);
  else if (/^send(-keys)?$/.test(verb) && !has('-H')) typeKeys(call, operands);
  else if (/^(new|new-session|new-window|neww|split-window|splitw)$/.test(verb)) {
    if (/^new(-session)?$/.test(verb) && !has('-d')) call.findings.opensInput = true;
    const inner = childWithoutInput(call, values('-c').at(-1));
    works(inner);
    if (operands.length === 1) call.script(inner, operands.join());
    else call.run(inner, operands);
  } else if (/^(a|at|attach|attach-session)$/.test(verb)) call.findings.opensInput = true;
  else if (
    !/^(ls|list-\w+|capture-pane|has-session|kill-(session|window|pane)|select-\w+|resize-\w+)$/.test(verb)
  )
    call.findings.ask('tmux may run commands that Signoff cannot see');
}

/** Programs that run the command which they are given. */
export const WRAPPERS = handlers({
  env,
  xargs,
  tmux,
  'nohup|setsid|busybox|unbuffer|caffeinate|noglob': wrapper(),
  'nice|ionice|stdbuf': wrapper('-n -c -i -o -e --adjustment --class'),
  'timeout|gtimeout': wrapper('-s -k --signal --kill-after', 1),
  'taskset|chrt|faketime': wrapper('', 1),
  numactl: wrapper('-N -m -C -i --cpunodebind --membind --physcpubind --interleave'),
  time(call) {
    touch(call, 'write', readOptions(call.args, '-o -f --output --format', true).values('-o --output'));
    return wrapper('-o -f --output --format')(call);
  },
  'command|builtin|exec'(call) {
    const { operands, has } = readOptions(call.args, '-a', true);
    return has('-v -V') ? UNKNOWN : call.run(call, operands);
  },
  watch: (call) => call.script(child(call), readOptions(call.args, '-n --interval', true).operands.join(' ')),
  'hyperfine|concurrently'(call) {
    const valued =
      '-w -r -n -c -p -s --warmup --runs --names --prefix-colors --prefix --success --prepare --cleanup --setup';
    const { operands, values } = readOptions(
      call.args,
      `${valued} --export-json --export-markdown --export-csv`,
    );
    runs(call, values('--export-json --export-markdown --export-csv'));
    const others = call.name === 'hyperfine' ? values('-c -p -s --prepare --cleanup --setup') : [];
    for (const source of [...operands, ...others])
      call.script(child(call), source.replace(/^npm:/, 'npm run '));
  },
  'flock|script|screen'(call) {
    const { values, operands } = readOptions(call.args, '-c --command');
    works(call);
    if (call.name === 'screen') call.findings.ask('screen may run commands that Signoff cannot see');
    else if (values('-c --command').length > 0) {
      touch(call, 'write', operands);
      for (const source of values('-c --command')) call.script(child(call), source);
    } else if (call.name === 'flock') wrapper('-w -E --timeout', 1)(call);
    else {
      call.findings.ask(UNCLEAR_COMMAND);
      call.findings.opensInput ||= call.input.text === TYPED;
    }
  },
  'sudo|doas'(call) {
    byTable(call);
    const { operands, has } = readOptions(call.args, '-u -g -h -p -C -D -R -T -U --user --group', true);
    call.run(child(call), operands.length === 0 && has('-i -s --login --shell') ? ['sh'] : operands);
  },
  'npx|bunx|pnpx|uvx'(call) {
    const { operands, values, has } = readOptions(call.args, '-p --package -c --call --from --with', true);
    const [program = '', ...args] = operands;
    const inner = child(call);
    works(call);
    if (call.name !== 'npx' || has('-y --yes -p --package') || /.@/.test(program))
      call.findings.need({ kind: 'install' });
    for (const source of values('-c --call')) call.script(inner, source);
    if (/^([./~]|node_modules\/)/.test(program)) call.run(inner, operands);
    else if (program) runsPackage(call, program, args);
  },
});

import { isSecretVariable } from '../../sensitive.ts';
import { isUnknown, UNKNOWN } from '../../text.ts';
import { handlers, type Invocation, touch, UNCLEAR_COMMAND, works } from '../context.ts';
import { byTable } from '../effects.ts';
import { readOptions } from '../options.ts';
import { SHOWS_ENVIRONMENT } from './builtins.ts';
import { judgeFoundFiles, NUMBERED_LINES } from './searches.ts';

/** A program's own script, from an option or else its first operand, and the files that follow. */
function scriptAndFiles(call: Invocation, valued: string, inline: string) {
  const options = readOptions(call.args, `${valued} ${inline} -f --file --from-file`);
  const fromFiles = options.values('-f --file --from-file');
  const given = options.has(inline) || fromFiles.length > 0;
  const script = (given ? options.values(inline) : options.operands.slice(0, 1)).join('\n');
  touch(call, 'read', fromFiles);
  if (fromFiles.length > 0) works(call);
  return { ...options, script, files: options.operands.slice(given ? 0 : 1) };
}

/** A delimiter inside square brackets does not end a pattern. */
const BRACKETS = String.raw`\[(?:\^?\]|(?!\^?\]))(?:\[:\w+:\]|\[(?![:.=])|[^\][\n])*\]`;

/** One piece of a sed script that neither runs a command nor names a file. */
const SED_PIECE = new RegExp(
  [
    /[\s;{}!,$\d~+*]+/.source, // line numbers and punctuation
    String.raw`/(?:\\.|${BRACKETS}|[^\\/[\n])*/[IM]*`, // an address
    String.raw`[sy]([^\w\s\\[])(?:\\.|${BRACKETS}|(?!\1)[^\\[\n])*\1(?:\\.|(?!\1)[^\\])*\1[gpiImM\d]*`, // a substitution
    /[aic](?:\\.|[^\\\n])*/.source, // text to add
    /#[^\n]*|[:btT] *\w*|[pdDnNPqQgGhHxlzF=]/.source, // a comment, a label, or a command of one letter
  ].join('|'),
  'sy',
);

function sed(call: Invocation): void {
  // The BSD form, `-i ''`, has an empty suffix as a word of its own.
  const args = call.args.filter((arg) => arg !== '').map((arg) => arg.replace(/^(-[nErsz]*i)\W.*/, '$1'));
  const { script, files, has } = scriptAndFiles({ ...call, args }, '-l', '-e --expression');
  touch(call, has('-i -I --in-place') ? 'write' : 'read', files);
  let end = 0;
  for (SED_PIECE.lastIndex = 0; SED_PIECE.test(script); ) end = SED_PIECE.lastIndex;
  const [, verb, file = ''] = /^([rRwW]) *([^\n]+)\s*\}?\s*$/.exec(script.slice(end, end + 2_000)) ?? [];
  if (verb && script.length < end + 2_000) touch(call, /r/i.test(verb) ? 'read' : 'write', [file]);
  else if (end < script.length) call.findings.ask('its sed script may run a command');
  else if (isUnknown(script)) works(call);
}

function awk(call: Invocation): void {
  const { script, files, has } = scriptAndFiles(call, '-F -v -i --field-separator --assign', '-e --source');
  touch(
    call,
    has('-i') ? 'write' : 'read',
    files.filter((file) => !/^\w+=/.test(file)),
  );
  const bare = script.replace(/"(?:\\.|[^"\\\n]){0,500}"/g, '""');
  if (/ENVIRON/.test(script)) call.findings.ask(SHOWS_ENVIRONMENT);
  if (
    /\bsystem\b|@(load|include|\w+\()|\/inet|ARGV/.test(script) ||
    /\|&|(?<!\|)\|\s*(""|getline)|printf?\b[^;}\n|]{0,500}\|(?!\|)/.test(bare) ||
    isUnknown(script)
  )
    call.findings.ask('its awk script may run a command');
  for (const [, sign, file] of script.matchAll(
    /(?:printf?\b[^;}\n>]{0,500}(>)>?|getline[^;}\n<]{0,80}<)\s*(?:"([^"]*)"(?=\s*([;})\n]|$))|(?=[^\d\s=]))/g,
  ))
    touch(call, sign ? 'write' : 'read', [file ?? UNKNOWN]);
}

/** Gives some of its input's lines, unchanged. */
function passesLines(call: Invocation): string {
  byTable(call);
  judgeFoundFiles(call, [''], call.args);
  const plain = call.args.every((arg) => /^(-[nruV]*\d*|\+?\d+)$/.test(arg));
  return plain && (call.name !== 'cat' || call.args.every((arg) => arg === '-')) ? call.input.text : UNKNOWN;
}

/** Programs that work on text. */
export const FILTERS = handlers({
  'sed|gsed': sed,
  'awk|gawk|mawk|nawk': awk,
  'jq|yq'(call) {
    const args = call.args.filter(
      (_, at) => ![1, 2].some((back) => /^--arg(json)?$/.test(call.args[at - back] ?? '')),
    );
    const { script, files, has, operands } = scriptAndFiles({ ...call, args }, '--indent', '--expression');
    const variable = /(?:(?<![.\w"])(?:str)?env\b|\$ENV)\W?(\w*)/.exec(script)?.[1];
    if (variable === '' || isSecretVariable(variable ?? '')) call.findings.ask(SHOWS_ENVIRONMENT);
    if (/\b(load\w*|import|include)\b\s*[("]/.test(script)) call.findings.ask(UNCLEAR_COMMAND);
    touch(
      call,
      has('-i --inplace') ? 'write' : 'read',
      call.name === 'yq' && operands.length === 1 && !script.startsWith('.') ? operands : files,
    );
  },
  'cat|head|tail|uniq': passesLines,
  'cut|paste|column|join'(call) {
    touch(call, 'read', readOptions(call.args, call.name === 'column' ? '-s' : '-d -t --delimiter').operands);
    const takesNumbers = call.name === 'cut' && /^(-d:-f1|-f1-d:)$/.test(call.args.join(''));
    return takesNumbers && call.input.text === NUMBERED_LINES ? '*' : UNKNOWN;
  },
  sort: (call) =>
    passesLines({
      ...call,
      args: call.args.filter((arg, at) => !/^-t.$/.test(arg) && call.args[at - 1] !== '-t'),
    }),
  wc(call) {
    byTable(call);
    return readOptions(call.args).operands.length === 0 ? '*' : UNKNOWN;
  },
  date(call) {
    byTable(call);
    const { operands, values } = readOptions(call.args, '-f --file -d --date -r -I');
    touch(call, 'read', values('-f --file'));
    return (
      operands
        .find((arg) => arg.startsWith('+'))
        ?.slice(1)
        .replace(/%\W?\w/g, '0') ?? UNKNOWN
    );
  },
  ls(call) {
    byTable(call);
    const { operands, hasOnly } = readOptions(call.args);
    if (!hasOnly('-1 -t -r -S')) return UNKNOWN;
    return operands.every((path) => path.includes('*')) ? operands.join('\n') || '*' : '*';
  },
});

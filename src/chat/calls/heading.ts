import type { CallOutline, CallSheet, Part } from '../../operations/sheets/call.ts';
import { filesOfPatch, isPatch } from '../layout/patch.ts';
import { holdsCommand } from '../layout/shown.ts';
import { present } from '../layout/words.ts';
import { excerpt, type ViewContext } from '../view-context.ts';

const LONGEST = 60;

const FILE_KEY = /^(file_?(path|name)?|(notebook_|dir_)?path)$/i;
const PLACE_KEY = /^(url|uri|query|pattern)$/i;
const ARGUMENTS_KEY = /^(args|arguments)$/i;
const METHOD = /^(get|head|post|put|patch|delete)$/i;

/** Blank lines, comments and a plain `cd`, which would give many commands the same start. */
const PREAMBLE = /^(?:\s*#.*\n|\s*cd [\w./~-]+ *(?:&&|;|\n))+/;
/** Plain variables before a program, when they would leave little room for it. */
const VARIABLES = /^(?:[A-Z_\d]+=(?:"[^"\n$`]*"|'[^'\n]*'|[\w@./:,-]*) +){1,20}(?<=.{30})(?=\S)/;

/** The tool's own name where the audience may see it. One that could pass for more of the sentence is quoted. */
export function toolOf(context: ViewContext, { toolName, exactTool }: CallOutline): string {
  const name = context.read(exactTool);
  if (name === undefined) return toolName;
  return /^[\w.:/-]+$/.test(name) ? excerpt(name, LONGEST) : JSON.stringify(excerpt(name, LONGEST));
}

/** What tells this call from others of its tool, as far as the audience may see: a command, a file or a resource. */
export function subjectOf(context: ViewContext, call: CallSheet): string | undefined {
  const args = call
    .parts()
    .flatMap((written) => context.read(written) ?? [])
    .filter(({ kind }) => kind === 'argument' || kind === 'resource');
  const first = (test: (part: Part) => boolean) => args.filter(test).map(wordsOf).find(Boolean);
  const holdsPatch = ({ name, value }: Part) =>
    typeof value === 'string' && isPatch(value, holdsCommand(name), call.toolName);

  const command = first((part) => holdsCommand(part.name) && !holdsPatch(part) && !isShortCode(part));
  const file = first(({ name }) => FILE_KEY.test(name));
  // An editor's `command` is one word, such as `create`.
  if (command && file && /^\w+$/.test(command)) return `${startOf(command)} ${endOf(file)}`;
  if (command)
    return startOf(
      present(
        command,
        first(({ name }) => ARGUMENTS_KEY.test(name)),
      ).join(' '),
    );
  const resource = first(({ kind }) => kind === 'resource');
  if (file && (resource ?? file) === file) return endOf(file);
  const [patched, ...more] = filesOfPatch(first(holdsPatch) ?? '');
  if (patched) return `${endOf(patched)}${more.length > 0 ? ` and ${more.length} more` : ''}`;
  const other = resource ?? first(({ name }) => PLACE_KEY.test(name));
  const method = first(
    ({ name, value }) => name === 'method' && typeof value === 'string' && METHOD.test(value),
  );
  return other && excerpt(present(method, other).join(' '), LONGEST);
}

/** A voucher's or a country's, and no program. */
const isShortCode = (part: Part): boolean =>
  /^code$/i.test(part.name) && /^[\w-]*$/.test(wordsOf(part) ?? '');

function wordsOf({ value }: Part): string | undefined {
  const words = [value].flat();
  const isPlain = words.every((word) => typeof word === 'string' || typeof word === 'number');
  return (isPlain && words.join(' ').trim()) || undefined;
}

/** Its first line. An ellipsis stands wherever something is left out. */
function startOf(command: string): string {
  const rest = command.replace(PREAMBLE, '').trim().replace(VARIABLES, '') || command;
  const [line = '', next] = rest.split(/[\r\n]/, 2);
  const start = excerpt(line, LONGEST, true);
  return `${rest === command ? '' : '… '}${start}${next === undefined || start.endsWith('…') ? '' : ' …'}`;
}

/** A path's end has the file's name in it. */
const endOf = (path: string): string =>
  path.length > LONGEST ? `…${excerpt(path.slice(-LONGEST), LONGEST)}` : excerpt(path, LONGEST);

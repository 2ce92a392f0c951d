import { wordsOf } from '../text.ts';
import type { Invocation } from './context.ts';
import { isOption } from './rows.ts';
import { LOCAL_TOOLS, TASK_RUNNERS } from './table.ts';

/** Subcommands that only show something, wherever they stand. */
const SHOWS = wordsOf('list ls status version help info search doctor check validate lint test');
/** Subcommands that work on the folder's files, when they come first. */
const WORKS = wordsOf(`build compile run exec dev serve start watch preview init new generate gen install add
  format fmt fix clean bench analyze scan audit report convert render parse extract view show diff sort index merge stats`);
/** Subcommands that ask even with no other word. */
const CHANGES =
  wordsOf(`apply sync trigger invoke import restore restart reboot stop halt kill cancel scale rm remove
  uninstall prune gc forget reset revert put post pub share invite login auth token unlock decrypt cloud`);

const CLIENT_NAME = /(ctl|adm|admin|cli)$|sql|mail|smtp|cloud|vault|secret|kafka|ldap|mqtt|mosquitto|snmp/;
const LOGIN_OPTION = /^--([a-z]+-)*(token|api-?key|password|secret|region|account|tenant|org|webhook)(=|$)/;
const ACCOUNT = /^[\w.+/-]+@[a-z][\w-]*(\.[a-z]+)+$/i;

/**
 * No table can name every service's client, so an installed program with no row is judged by how it is called.
 * A client mostly takes a noun and a verb, as in `acme users suspend`, where a local tool takes files.
 */
export function judgeUnknownProgram({ findings, name, args }: Invocation): void {
  if (LOCAL_TOOLS.includes(name) || TASK_RUNNERS.includes(name) || args.length === 0) return;
  const operands = args.filter((arg, at) => !isOption(arg) && !/^-[^=]+$/.test(args[at - 1] ?? ''));
  const end = operands.findIndex((word) => !/^[a-z][a-z\d-]*$/.test(word));
  const words = operands.slice(0, end < 0 ? undefined : end);
  const verb = words.find((word) => SHOWS.includes(word) || CHANGES.includes(word));
  const isHarmless = verb
    ? SHOWS.includes(verb) && words.indexOf(verb) < (words.length > 2 ? 2 : 3)
    : WORKS.includes(words[0] ?? '') || /^(--help|--version|-h|-V)$/.test(args.join(' '));
  const isClient = verb !== undefined || words.length > 1 || CLIENT_NAME.test(name);
  if ((isClient && !isHarmless) || args.some((arg) => LOGIN_OPTION.test(arg) || ACCOUNT.test(arg)))
    findings.ask('it runs a program that Signoff does not know, which may act on a service or the computer');
}

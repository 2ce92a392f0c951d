import { fileURLToPath } from 'node:url';
import type { Host, Input } from '../hosts.ts';

const WAIT_SECONDS = 3_600;
/** The hook must deny before the host's timeout does the opposite. */
const MARGIN_SECONDS = 30;

export const quoted = (path: string): string =>
  /^[\w/.@+-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;

/** Whole paths, since npx would take longer than the hook, and the host's PATH may not be this one. */
export function ownCommand(): string {
  const main = fileURLToPath(new URL('../../main.js', import.meta.url));
  return `${quoted(process.execPath)} ${quoted(main)} hook`;
}

export const eventsOf = (host: Host): string[] => [host.before, ...Object.keys(host.after), ...host.ends];

/** The entry for each of the host's events, where `hook` is a command that stands for `signoff hook HOST`. */
export function entriesOf(host: Host, hook: string, wait = WAIT_SECONDS): [string, Input][] {
  return eventsOf(host).map((event) => {
    // `exit 2` denies when the hook cannot so much as start.
    const [command, seconds] = event === host.before ? [`${hook} --wait ${wait} || exit 2`, wait] : [hook, 0];
    return [event, { type: 'command', command, ...host.entry(event, seconds + MARGIN_SECONDS) }];
  });
}

/** Whether a command runs this hook: as installed, as printed, or as a person would type it. */
export const isOurs = (command: unknown, name: string): command is string =>
  typeof command === 'string' &&
  new RegExp(`(\\bsignoff/hook|(\\bsignoff|/cli/main\\.js)['"]? hook)['"]? ${name}( |$)`).test(command);

export function waitIn(command: string | undefined): number | undefined {
  return Number(/ --wait[ =](\d+)/.exec(command ?? '')?.[1]) || undefined;
}

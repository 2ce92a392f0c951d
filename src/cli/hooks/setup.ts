import { fileURLToPath } from 'node:url';
import type { Host } from './hosts.ts';

const WAIT_SECONDS = 3_600;
/** The hook must deny before the host's timeout does the opposite. */
const MARGIN_SECONDS = 30;

export const USAGE = `Usage: signoff hook claude-code|codex|gemini [--wait SECONDS] [--print-settings]
       signoff hook --print-policy

Answers one hook event of a coding agent, on stdin and stdout, with SIGNOFF_URL and SIGNOFF_KEY.

  --wait SECONDS     How long a call may wait for a person before it is denied
  --print-settings   Print the settings that install this hook in the coding agent
  --print-policy     Print a starter signoff.yaml for shell and file tools`;

export function printSettings(name: string, host: Host, wait = WAIT_SECONDS): void {
  // Whole paths, since npx would take longer than the hook, and the host's PATH may not be this one.
  const main = fileURLToPath(new URL('../main.js', import.meta.url));
  const hook = `${quoted(process.execPath)} ${quoted(main)} hook ${name}`;
  const entry = (event: string, command: string, seconds: number) => [
    event,
    [{ hooks: [{ type: 'command', command, ...host.entry(event, seconds + MARGIN_SECONDS) }] }],
  ];
  // With no matcher, every tool is covered. `exit 2` denies when the hook cannot so much as start.
  const hooks = Object.fromEntries([
    entry(host.before, `${hook} --wait ${wait} || exit 2`, wait),
    ...[...Object.keys(host.after), ...host.ends].map((event) => entry(event, hook, 0)),
  ]);
  console.log(JSON.stringify({ hooks }, null, 2));
  console.error(
    `Merge this into ${host.settingsFile}, and start ${host.title} with SIGNOFF_URL and SIGNOFF_KEY set.`,
  );
}

const quoted = (path: string): string =>
  /^[\w/.@+-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;

// This runs before every tool call, so it imports no package and nothing of the server.
import { messageOf, objectIn } from '../client/link.ts';
import { after, contextAfter } from './hooks/after.ts';
import { before } from './hooks/before.ts';
import { type Host, hostOf, type Input } from './hooks/hosts.ts';
import { folderOf } from './hooks/session.ts';
import { connect } from './hooks/transport.ts';

const fs = process.getBuiltinModule('node:fs');

/** Under the shortest of the hosts' own default timeouts, past which they would run the tool. */
const DEFAULT_WAIT_SECONDS = 50;
const LONGEST_WAIT_SECONDS = 86_400;
const REPORT_MS = 10_000;

/** Every host takes exit code 2 for a denial, and any other failure for permission. */
const BLOCK = 2;

export async function run(args: string[]): Promise<number> {
  try {
    const { values, positionals } = process.getBuiltinModule('node:util').parseArgs({
      args,
      allowPositionals: true,
      options: {
        wait: { type: 'string' },
        trust: { type: 'boolean', default: false },
        'print-settings': { type: 'boolean' },
        'print-policy': { type: 'boolean' },
        help: { type: 'boolean', short: 'h' },
      },
    });
    const words = positionals.map((word) => word.toLowerCase());
    const [verb, ...names] = words;
    const name = words.join(' ');
    const wait = secondsOf(values.wait);
    const setup = () => import('./hooks/install/index.ts');
    if (values.help) console.log((await setup()).USAGE);
    else if (values['print-policy']) process.stdout.write((await import('./hooks/policy.ts')).STARTER_POLICY);
    else if (values['print-settings']) (await setup()).printSettings(name, wait);
    else if (verb === 'install' || verb === 'check' || verb === 'uninstall')
      return (await (await setup())[verb](names, { wait, trust: values.trust })) ? 0 : 1;
    else await answer(hostOf(name), wait ?? DEFAULT_WAIT_SECONDS);
    return 0;
  } catch (error) {
    console.error(`signoff hook: ${messageOf(error)}`);
    return BLOCK;
  }
}

function secondsOf(typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  if (/^[1-9]\d*$/.test(typed) && Number(typed) <= LONGEST_WAIT_SECONDS) return Number(typed);
  throw new Error(`--wait takes a whole number of seconds, from 1 to ${LONGEST_WAIT_SECONDS}.`);
}

async function answer(host: Host, waitSeconds: number): Promise<void> {
  const event = objectIn(fs.readFileSync(0, 'utf8').trim());
  const name = String(event?.hook_event_name);
  if (event && (Object.hasOwn(host.after, name) || host.ends.includes(name))) {
    // The tool has run, and to block here would hide its result or keep the turn from ending.
    try {
      // This is how `signoff hook check` learns that a host has run the hook.
      const trace = process.env.SIGNOFF_HOOK_TRACE;
      if (trace) fs.writeFileSync(trace, '', { flag: 'wx' });
      // A session's first prompt settles its folder, whether or not the server can be reached.
      if (host.ends.includes(name)) folderOf(host, event);
      print(contextAfter(host, event));
      return await after(connect(), host, event, AbortSignal.timeout(REPORT_MS));
    } catch (error) {
      return console.error(`Signoff has yet to hear how a call went. ${messageOf(error)}`);
    }
  }
  const output = await decide(host, event, waitSeconds).catch((error) =>
    host.deny(`Signoff: This call was not run. ${messageOf(error)}`),
  );
  print(output);
}

function print(output: Input | undefined): void {
  if (output) console.log(JSON.stringify(output));
}

async function decide(host: Host, event: Input | undefined, waitSeconds: number): Promise<Input | undefined> {
  if (!event) throw new Error('The hook’s input is not a JSON object.');
  if (event.hook_event_name !== host.before)
    throw new Error(
      `${host.title} has no hook event ${JSON.stringify(event.hook_event_name)} that Signoff takes.`,
    );
  const waiting = new AbortController();
  const link = connect();
  const end = (why: string) => () => waiting.abort(new Error(`${why} ${link.trouble ?? ''}`.trim()));
  setTimeout(end(`No answer came within ${waitSeconds} s.`), waitSeconds * 1_000).unref();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, end('The wait was interrupted.'));
  return before(link, host, event, waiting.signal);
}

// This runs before every tool call, so it imports no package and nothing of the server.
import { Attempt } from '../client/attempt.ts';
import { Link, messageOf, objectIn, SignoffError } from '../client/link.ts';
import type { CallRecord } from '../wire/calls.ts';
import { after } from './hooks/after.ts';
import { callOf, HOSTS, type Host, type Input } from './hooks/hosts.ts';
import { isSame, OpenCalls } from './hooks/open-calls.ts';
import { sessionOf } from './hooks/session.ts';
import { socketTransport } from './hooks/transport.ts';

/** Under the shortest of the hosts' own default timeouts, past which they would run the tool. */
const DEFAULT_WAIT_SECONDS = 50;
const LONGEST_WAIT_SECONDS = 86_400;
const REPORT_MS = 10_000;
const FIRST_CONTACT_MS = 2_000;

/** Every host takes exit code 2 for a denial, and any other failure for permission. */
const BLOCK = 2;

export async function run(args: string[]): Promise<number> {
  try {
    const { values, positionals } = process.getBuiltinModule('node:util').parseArgs({
      args,
      allowPositionals: true,
      options: {
        wait: { type: 'string' },
        'print-settings': { type: 'boolean' },
        'print-policy': { type: 'boolean' },
        help: { type: 'boolean', short: 'h' },
      },
    });
    const name = positionals.join(' ').toLowerCase();
    const wait = secondsOf(values.wait);
    if (values.help) console.log((await import('./hooks/setup.ts')).USAGE);
    else if (values['print-policy']) process.stdout.write((await import('./hooks/policy.ts')).STARTER_POLICY);
    else if (values['print-settings'])
      (await import('./hooks/setup.ts')).printSettings(name, hostOf(name), wait);
    else await answer(hostOf(name), wait ?? DEFAULT_WAIT_SECONDS);
    return 0;
  } catch (error) {
    console.error(`signoff hook: ${messageOf(error)}`);
    return BLOCK;
  }
}

function hostOf(name: string): Host {
  const host = HOSTS.get(name);
  if (!host) throw new Error(`Name one of ${[...HOSTS.keys()].join(', ')}. See signoff hook --help.`);
  return host;
}

function secondsOf(typed: string | undefined): number | undefined {
  if (typed === undefined) return undefined;
  if (/^[1-9]\d*$/.test(typed) && Number(typed) <= LONGEST_WAIT_SECONDS) return Number(typed);
  throw new Error(`--wait takes a whole number of seconds, from 1 to ${LONGEST_WAIT_SECONDS}.`);
}

async function answer(host: Host, waitSeconds: number): Promise<void> {
  const event = objectIn(process.getBuiltinModule('node:fs').readFileSync(0, 'utf8').trim());
  const name = String(event?.hook_event_name);
  if (event && (Object.hasOwn(host.after, name) || host.ends.includes(name))) {
    // The tool has run, and to block here would hide its result or keep the turn from ending.
    try {
      return await after(connect(), host, event, AbortSignal.timeout(REPORT_MS));
    } catch (error) {
      return console.error(`Signoff has yet to hear how a call went. ${messageOf(error)}`);
    }
  }
  const output = await decide(host, event, waitSeconds).catch((error) =>
    host.deny(`Signoff: This call was not run. ${messageOf(error)}`),
  );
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

function connect(): Link {
  const { SIGNOFF_URL: url, SIGNOFF_KEY: key } = process.env;
  return new Link({ url, key, transport: socketTransport, firstContactMs: FIRST_CONTACT_MS, warn: () => {} });
}

/** An id need not be secret, since only the key gives access, and `crypto` is slow to load. */
const uniqueId = () => [Date.now(), Math.random(), Math.random()].map((part) => part.toString(36)).join('-');

/** What to tell the host before a tool runs. A throw is a denial too. */
async function before(link: Link, host: Host, event: Input, signal: AbortSignal): Promise<Input | undefined> {
  const { tool, args, input, inputOf } = callOf(host, event);
  const open = new OpenCalls(event.session_id);
  const offered = open.list().find(({ offer }) => offer?.tool === tool && isSame(offer.args, args));
  if (offered) open.drop(offered);
  const request = offered?.offer ?? { call_id: uniqueId(), tool, args };
  const attempt = new Attempt(link, { ...request, session: sessionOf(host, event) }, uniqueId());

  const editOf = ({ call }: CallRecord) =>
    call.call_id === request.call_id || isSame(call.args, args) ? undefined : inputOf(call.args);
  const canRun = (replacement: CallRecord) => {
    const edited = editOf(replacement);
    return !edited || host.canEdit(input, edited);
  };
  const { tool_name, tool_use_id, agent_id } = event;
  const use = () => {
    const { call_id } = attempt.request;
    return { call_id, claim_id: attempt.claimId, at: Date.now(), tool_name, tool_use_id, agent_id };
  };

  try {
    const answer = await attempt.obtain({ signal, canRun });
    if ('permit' in answer) {
      const edited = editOf(answer.permit);
      open.keep({ ...use(), inputs: tool_use_id ? undefined : [input, edited ?? {}] });
      return host.allow({ approvers: answer.permit.votes.map(({ person }) => person), edited });
    }
    const { notice, record } = answer;
    if (!record) await attempt.giveUp({ withdraw: true });
    if (record?.state !== 'allowed') return host.deny(`Signoff: ${notice.message}`);
    open.keep({ ...use(), offer: record.call });
    return host.deny(
      `Signoff: An approver changed this call, so it was not run. Call ${tool_name} again with exactly this input, which is approved: ${JSON.stringify(editOf(record))}`,
    );
  } catch (error) {
    if (!(error instanceof SignoffError)) await attempt.giveUp({ withdraw: true });
    throw error;
  }
}

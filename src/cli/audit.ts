import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { visible } from '../audience/visible.ts';
import { suggestion } from '../config/suggest.ts';
import type { Dossier } from '../operations/audit/dossier.ts';
import { time } from '../wire/primitives.ts';
import { describeCall } from './audit-show.ts';
import { verifyLedger } from './audit-verify.ts';
import { askServer, bodyOf } from './server-link.ts';

const USAGE = `Usage: signoff audit verify [--checkpoint CHECKPOINT] [--key PUBLIC_KEY]...
       signoff audit export [--format jsonl|csv] [--from TIME] [--until TIME] [--agent NAME] [--task REF]
       signoff audit show CALL [--agent NAME] [--json]

Asks the running server, with SIGNOFF_AUDIT_KEY.

  verify  Checks the ledger’s chain and the stored calls. Exits 1 if anything is amiss
  export  Writes events to standard output. TIME is a UTC day such as 2027-03-01, or a time with its zone
  show    Tells all that is known of one call, named by its ref or its call_id`;

const TEXT = { type: 'string' } as const;

const VERBS: Record<string, (args: string[]) => Promise<number>> = {
  verify(args) {
    const { values } = parseArgs({ args, options: { checkpoint: TEXT, key: { ...TEXT, multiple: true } } });
    return verifyLedger(values.key ?? [], values.checkpoint);
  },

  async export(args) {
    const options = { format: TEXT, from: TEXT, until: TEXT, agent: TEXT, task: TEXT };
    const { format, from, until, agent, task } = parseArgs({ args, options }).values;
    const query = queryOf({
      format: format?.toLowerCase(),
      from: timeOf('--from', from),
      until: timeOf('--until', until),
      agent,
      task: task?.toLowerCase(),
    });
    const response = await askServer(`/audit/events?${query}`, 'audit');
    await pipeline(bodyOf(response), process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
      // A reader such as `head` has had enough.
      if (error.code !== 'EPIPE') throw error;
    });
    return 0;
  },

  async show(args) {
    const options = { agent: TEXT, json: { type: 'boolean' } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [call, ...others] = positionals;
    if (!call || others.length > 0) throw new Error('Name one call: signoff audit show CALL');
    const path = `/audit/calls/${encodeURIComponent(call)}?${queryOf({ agent: values.agent })}`;
    const dossier = (await (await askServer(path, 'audit')).json()) as Dossier;
    console.log(values.json ? JSON.stringify(dossier, null, 2) : visible(describeCall(dossier)));
    return 0;
  },
};

export async function run(args: string[]): Promise<number> {
  const [typed, ...rest] = args;
  const asked = args.includes('--help') || args.includes('-h');
  if (asked || typed === undefined) {
    console.log(USAGE);
    return asked ? 0 : 2;
  }
  const verb = Object.entries(VERBS).find(([name]) => name === typed.toLowerCase());
  if (verb) return verb[1](rest);
  console.error(`signoff audit has no command "${typed}"${suggestion(typed, Object.keys(VERBS))}`);
  return 2;
}

const queryOf = (values: Record<string, string | undefined>) =>
  new URLSearchParams(
    Object.entries(values).flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, value]],
    ),
  );

function timeOf(option: string, typed: string | undefined): string | undefined {
  if (typed === undefined) return undefined;
  const whole = typed
    .trim()
    .toUpperCase()
    .replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00Z')
    .replace(/[T ](\d\d:\d\d)(?=[Z+-])/, 'T$1:00')
    .replace(' ', 'T');
  if (time.safeParse(whole).success) return whole;
  throw new Error(
    `${option} takes a day such as 2027-03-01, or a time with its zone such as 2027-03-01T09:00Z.`,
  );
}

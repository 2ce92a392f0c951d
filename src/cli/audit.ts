import { parseArgs } from 'node:util';
import { visible } from '../audience/visible.ts';
import type { Config } from '../config/schema/index.ts';
import { suggestion } from '../config/suggest.ts';
import type { Dossier } from '../operations/audit/dossier.ts';
import type { HistoryQuery } from '../wire/audit.ts';
import { describeCall } from './audit-show.ts';
import { verifyLedger } from './audit-verify.ts';
import { type Schemas, secondOf, storyOf, toolAndArguments } from './call-line.ts';
import { PERIOD_OPTIONS, periodIn, print, queryOf, serverHistory } from './history.ts';
import { askServer, bodyOf } from './server-link.ts';

const USAGE = `Usage: signoff audit verify [--checkpoint CHECKPOINT] [--key PUBLIC_KEY]...
       signoff audit export [--format jsonl|csv] [--from TIME] [--until TIME] [--agent NAME] [--task REF]
       signoff audit calls [--agent NAME] [--from TIME] [--until TIME]
       signoff audit show CALL [--agent NAME] [--json]

Asks the running server, with SIGNOFF_AUDIT_KEY.

  verify  Checks the ledger’s chain and the stored calls. Exits 1 if anything is amiss
  export  Writes events to standard output. TIME is a UTC day such as 2027-03-01, or a time with its zone
  calls   Lists what agents did: each call with its arguments, who decided and how it ended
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
      ...periodIn({ from, until }),
      agent,
      task: task?.toLowerCase(),
    });
    const response = await askServer(`/audit/events?${query}`, 'audit');
    await print(bodyOf(response));
    return 0;
  },

  async calls(args) {
    const { values } = parseArgs({ args, options: { ...PERIOD_OPTIONS, agent: TEXT } });
    await print(callLines({ ...periodIn(values), agent: values.agent }));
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

async function* callLines(query: HistoryQuery): AsyncGenerator<string> {
  const configs = new Map<number, Pick<Config, 'rules'>>();
  const schemas: Schemas = {};
  let listed = 0;
  for await (const page of serverHistory(query)) {
    for (const [version, { rules }] of Object.entries(page.configs)) configs.set(Number(version), { rules });
    Object.assign(schemas, page.schemas);
    const lines = page.calls.map((call) => {
      const what = call.private
        ? '(a private call)'
        : `${toolAndArguments(call, schemas)}  ${storyOf(call, configs.get(call.version))}`;
      return `${secondOf(call.at)}  ${call.agent}  ${what}  ${call.ref}\n`;
    });
    listed += lines.length;
    yield lines.join('');
  }
  if (listed === 0) console.error('No call was made in that time.');
}

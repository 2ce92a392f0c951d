import { parseArgs } from 'node:util';
import { loadEnv } from '../config/settings.ts';
import { loadTestedConfig } from '../operations/setup/load.ts';
import { type Change, Replay } from '../rules/policy/replay.ts';
import { isoTime } from '../wire/primitives.ts';
import { historyWithProgress, PERIOD_OPTIONS, periodIn, print } from './history.ts';
import { ReplaySummary } from './replay-summary.ts';

const USAGE = `Usage: signoff replay FILE [--from TIME] [--until TIME] [--json]

Says what the config in FILE would have decided for the stored calls. It reads them from the running server, with
SIGNOFF_AUDIT_KEY, and changes nothing.

  --from TIME, --until TIME  A UTC day such as 2027-03-01, or a time with its zone. Default: every call
  --json                     Lists every call that changes, for a program to read`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { ...PERIOD_OPTIONS, json: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
  });
  const [file, ...others] = positionals;
  if (values.help || !file || others.length > 0) {
    console.log(USAGE);
    return values.help ? 0 : 2;
  }
  const { from, until } = periodIn(values);
  if (from && until && Date.parse(from) >= Date.parse(until))
    throw new Error('--from must be before --until.');
  const { config } = loadTestedConfig(file, loadEnv('.'), { withoutSecrets: true });
  const replay = new Replay(config, from ? Date.parse(from) : undefined);
  const pages = historyWithProgress({ from: from && isoTime(Math.max(0, replay.needsFrom)), until });

  if (values.json) {
    await print(asJson(replay, pages));
    return 0;
  }
  const summary = new ReplaySummary(replay);
  for await (const page of pages) for (const change of replay.changesIn(page)) summary.add(change);
  console.log(summary.text(file));
  return 0;
}

/** The changes come first, since there may be too many to hold. */
async function* asJson(
  replay: Replay,
  pages: ReturnType<typeof historyWithProgress>,
): AsyncGenerator<string> {
  const opening = '{"changed":[';
  let before = opening;
  for await (const page of pages) {
    const entries = replay.changesIn(page).map((change) => `\n${inAscii(entryOf(change))}`);
    if (entries.length === 0) continue;
    yield before + entries.join();
    before = ',';
  }
  const { calls, skipped } = replay;
  yield `${before === opening ? opening : '\n'}],"calls":${calls},"skipped":${skipped.private + skipped.erased}}\n`;
}

/** An agent chose the tool's name, and JSON leaves in some characters that a terminal obeys. */
const inAscii = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

const entryOf = ({ call, now, verdict: { rule } }: Change) => ({
  ref: call.ref,
  tool: call.tool,
  was: call.was,
  now,
  agent: call.agent,
  at: isoTime(call.at),
  rule: rule?.name ?? rule?.number ?? null,
  answer: call.repeat ? 'denied' : call.card?.answer,
});

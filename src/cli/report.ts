import { parseArgs } from 'node:util';
import { reportPage } from '../report/page.ts';
import { reportOn } from '../rules/policy/report.ts';
import { historyWithProgress, PERIOD_OPTIONS, periodIn } from './history.ts';

const USAGE = `Usage: signoff report [--from TIME] [--until TIME] > report.html

Writes one HTML page about the cards that people got, with the rules that would have saved the most of them. It reads the
calls from the running server, with SIGNOFF_AUDIT_KEY, and changes nothing.

  --from TIME, --until TIME  A UTC day such as 2027-03-01, or a time with its zone. Default: every call`;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({
    args,
    options: { ...PERIOD_OPTIONS, help: { type: 'boolean', short: 'h' } },
  });
  console.log(values.help ? USAGE : reportPage(await reportOn(historyWithProgress, periodIn(values))));
  return 0;
}

import { parseArgs } from 'node:util';
import type { JobsReport } from '../api/jobs.ts';
import { visible } from '../audience/visible.ts';
import { counted, span } from '../chat/layout/words.ts';
import { suggestion } from '../config/suggest.ts';
import { JOB_KINDS } from '../rules/jobs.ts';
import { askServer } from './server-link.ts';

const USAGE = `Usage: signoff jobs
       signoff jobs retry [KIND] [--agent NAME]
       signoff jobs discard KIND [--agent NAME]

Counts the running server’s jobs, and says what went wrong. Needs SIGNOFF_ADMIN_KEY.

  retry    Gives each failed job another attempt
  discard  Deletes failed jobs, whose work then stays undone

KIND is one of ${JOB_KINDS.join(', ')}.`;

/** Exits 1 if there was nothing to retry or discard. */
export async function run(args: string[]): Promise<number> {
  const options = { agent: { type: 'string' }, help: { type: 'boolean', short: 'h' } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [verb, kind, ...others] = positionals.map((word) => word.toLowerCase());
  const { agent } = values;
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  if (verb === undefined) {
    const { jobs } = (await (await askServer('/admin/jobs', 'audit')).json()) as JobsReport;
    console.log(describe(jobs.filter((row) => row.agent === (agent ?? row.agent))));
    return 0;
  }
  if (!(verb === 'retry' || (verb === 'discard' && kind)) || others.length > 0) {
    console.error(USAGE);
    return 2;
  }
  if (kind && !JOB_KINDS.some((known) => known === kind)) {
    console.error(`There is no kind of job "${kind}"${suggestion(kind, JOB_KINDS)}`);
    return 2;
  }
  const response = await askServer(`/admin/jobs/${verb}`, 'admin', { kind, agent });
  const { count } = (await response.json()) as { count: number };
  if (count === 0) console.log('No such job has failed.');
  else console.log(`${verb === 'retry' ? 'Retrying' : 'Discarded'} ${counted(count, 'failed job')}.`);
  return count === 0 ? 1 : 0;
}

function describe(jobs: JobsReport['jobs']): string {
  if (jobs.length === 0) return 'There are no jobs.';
  const header = ['KIND', 'AGENT', 'OPEN', 'RETRYING', 'OLDEST', 'FAILED', 'ERRORS'];
  const rows = jobs.map(({ kind, agent, open, retrying, failed, age_seconds, errors }) =>
    [kind, agent, open, retrying, open > 0 ? span(age_seconds * 1_000) : '-', failed, errors.join(', ')].map(
      (cell) => visible(String(cell)),
    ),
  );
  const table = [header, ...rows];
  const widths = header.map((_, column) => Math.max(...table.map((row) => row[column]?.length ?? 0)));
  const lines = table.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  if (jobs.some(({ failed }) => failed > 0))
    lines.push('', 'The log names each failed job. Mend the cause, then run: signoff jobs retry');
  return lines.join('\n');
}

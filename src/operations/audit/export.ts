import { stringify } from 'csv-stringify/sync';
import { suggestion } from '../../config/suggest.ts';
import type { StoredEvent } from '../../rules/audit/seal.ts';
import { BEFORE_ALL_EVENTS, eventsMatching } from '../../store/events.ts';
import { everyAgent } from '../../store/records.ts';
import { placeBefore } from '../../store/seals.ts';
import { findTask } from '../../store/tasks.ts';
import { type ExportQuery, jsonLines } from '../../wire/audit.ts';
import { isoTime } from '../../wire/primitives.ts';
import { Problem } from '../../wire/problems.ts';
import type { Core } from '../core/core.ts';

const COLUMNS = ['seq', 'at', 'type', 'actor', 'agent', 'task', 'call', 'data'];
const CSV = { columns: COLUMNS, escape_formulas: true, record_delimiter: 'windows' } as const;

export const exported = (event: StoredEvent) => ({ ...event, at: isoTime(event.at) });

export function periodOf(query: Pick<ExportQuery, 'from' | 'until'>) {
  const [from, until] = [query.from, query.until].map((time) => (time ? Date.parse(time) : undefined));
  if (Number.isNaN(from) || Number.isNaN(until) || Number(from) >= Number(until))
    throw new Problem('invalid_request', 'from must be a time before until.');
  return { from, until };
}

/** A filter that names nothing is refused, since an empty export would read as "nothing happened". */
export async function exportEvents(core: Core, query: ExportQuery): Promise<AsyncGenerator<string>> {
  const { db } = core.store;
  const { format, agent, task } = query;
  const { from, until } = periodOf(query);
  const agents = await everyAgent(db);
  if (agent !== undefined && !agents.includes(agent))
    throw new Problem('not_found', `There has never been such an agent${suggestion(agent, agents)}`);
  if (task !== undefined && !(await findTask(db, { ref: task })))
    throw new Problem('not_found', 'There is no such task. Name it by its ref, such as t-4kq7x2m.');
  const after = from === undefined ? BEFORE_ALL_EVENTS : await placeBefore(db, from);

  return (async function* () {
    // The mark tells Excel that the file is UTF-8.
    if (format === 'csv') yield stringify([], { ...CSV, header: true, bom: true });
    for await (const events of eventsMatching(db, after, { from, until, agent, task })) {
      const rows = events.map(exported);
      yield format === 'csv' ? stringify(rows, CSV) : jsonLines(rows);
    }
  })();
}

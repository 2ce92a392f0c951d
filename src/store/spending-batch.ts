import type { Write, WriteOutcome } from './batch.ts';
import type { Database } from './database/index.ts';

type Send = (
  writes: Write[],
  statement: (...parameters: string[]) => Promise<string | null>,
) => Promise<WriteOutcome[]>;

/**
 * Writes calls that take from a limit, a budget or a grant, with one more guard: that there is still room.
 * `writeCalls` is the SQL that `send` gives its parameters to, and this statement runs it only if all have room.
 */
export function spendingWriter(database: Database, writeCalls: string, send: Send) {
  const rows = `$${new Set(writeCalls.match(/\$\d+/g)).size + 1}`;
  const statement = database.prepare(
    `select coalesce(without_room(${rows}), add_spendings(${rows}, ${writeCalls}))`,
  );

  return async (all: Write[]): Promise<WriteOutcome[]> => {
    const outcomes = new Map<Write, WriteOutcome | undefined>();
    // Of two writes to one call, only one can stand, so only its spendings are sent.
    let writes = [...new Map(all.map((write) => [write.call?.ref, write])).values()];
    while (writes.length > 0) {
      const spendings = JSON.stringify(writes.flatMap(({ spent }) => spent));
      let full: string[] = [];
      const sent = await send(writes, async (...parameters) => {
        const answer = await statement(...parameters, spendings);
        full = (answer && JSON.parse(answer).full) || [];
        return answer;
      });
      if (full.length === 0) {
        for (const [index, write] of writes.entries()) outcomes.set(write, sent[index]);
        break;
      }
      writes = writes.filter(({ spent }) => !spent?.some(({ call }) => full.includes(call)));
    }
    return all.map((write) => outcomes.get(write) ?? 'stale');
  };
}

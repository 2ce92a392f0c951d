import type { StoredEvent } from '../../rules/audit/seal.ts';
import { historyOf, isHoldEvent } from '../../rules/tasks/history.ts';
import type { Db } from '../../store/database/index.ts';
import { milestonesOf } from '../../store/events.ts';
import { latestEventsOf, wideHoldEvents } from '../../store/history.ts';

const READ_AT_A_TIME = 500;

/** What started and stopped the clocks of each of these tasks, oldest first. */
export async function historiesOf(db: Db, refs: string[]): Promise<Map<string, StoredEvent[]>> {
  const milestones = await milestonesOf(db, ...refs);
  const ofTask = new Map(refs.map((ref) => [ref, [] as StoredEvent[]]));
  for (const event of milestones) ofTask.get(event.task ?? '')?.push(event);
  const agents = [...new Set(milestones.flatMap(({ agent }) => agent ?? []))];
  const wider = milestones[0] ? await wideHoldEvents(db, agents, milestones[0].seq) : [];
  return new Map([...ofTask].map(([ref, own]) => [ref, historyOf(own, wider)]));
}

export const historyOfTask = async (db: Db, ref: string): Promise<StoredEvent[]> =>
  (await historiesOf(db, [ref])).get(ref) ?? [];

/** The latest events of a task and of its calls that are wanted, newest first. Its holds come from its history. */
export async function latestEvents(
  db: Db,
  ref: string,
  history: StoredEvent[],
  limit: number,
  isWanted: (event: StoredEvent) => boolean = () => true,
): Promise<StoredEvent[]> {
  const own: StoredEvent[] = [];
  let page: StoredEvent[] = [];
  do {
    page = await latestEventsOf(db, ref, READ_AT_A_TIME, page.at(-1)?.seq);
    own.push(...page.filter((event) => !isHoldEvent(event) && isWanted(event)));
  } while (page.length === READ_AT_A_TIME && own.length < limit);
  return [...own, ...history.filter(isHoldEvent)].sort((one, other) => other.seq - one.seq).slice(0, limit);
}

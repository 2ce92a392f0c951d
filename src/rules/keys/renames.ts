import { entryName, personalAgent, REQUESTER, userOf } from '../../config/agent-names.ts';
import { Directory } from '../../config/directory.ts';
import type { Config } from '../../config/schema/index.ts';
import { partyKey } from '../calls/allowances.ts';
import { countedIn } from '../calls/carryovers.ts';
import { type Changes, merge, SIGNOFF } from '../changes.ts';
import { type Hold, lift, place, sameHold } from '../holds.ts';

/** A chat account that goes by another name in a new config. Being named, or named no longer, counts too. */
interface Rename {
  from: string;
  to: string;
  /** No account goes by the old name any more. */
  isGone: boolean;
}

function renamesBetween(before: Config, after: Config): Rename[] {
  const [old, next] = [new Directory(before, {}), new Directory(after, {})];
  const renames = [...old.accounts(), ...next.accounts()].flatMap((account) => {
    const [from, to] = [old.personWith(account), next.personWith(account)];
    const isGone = from === account || !next.isNamed(from);
    return from === to ? [] : [[`${from} ${to}`, { from, to, isGone }] as const];
  });
  return [...new Map(renames).values()];
}

/** A new name is no way out of a stop, nor out of a count by requester. Both follow the person's account. */
export function followRenames(before: Config, after: Config, holds: Hold[], now: number): Changes {
  const renames = renamesBetween(before, after);
  const counted = countedIn(after).filter(({ limit }) => limit.by === REQUESTER);
  const renamedCounts = counted.flatMap(({ key }) =>
    renames.map(({ from, to }) => ({ from: partyKey(key, from), to: partyKey(key, to) })),
  );
  const stops = holds.filter(({ scope }) => scope === 'agent');
  return merge([{ renamedCounts }, ...stops.map((hold) => followHold(hold, renames, holds, now))]);
}

function followHold(hold: Hold, renames: Rename[], holds: Hold[], now: number): Changes {
  const own = renames.filter(({ from }) => from === userOf(hold.target));
  const moved = own.map(({ from, to }): Hold => {
    const agent = personalAgent(entryName(hold.target), to);
    return { ...hold, agent, target: agent, by: hold.by === from ? to : hold.by, at: now };
  });
  return merge([
    ...moved.map((one) => !holds.some((other) => sameHold(one, other)) && place(one)),
    own.some(({ isGone }) => isGone) && lift(hold, SIGNOFF, now),
  ]);
}

import { type Audience, maySee } from '../../audience/audience.ts';
import { APPROVERS, type Label } from '../../audience/label.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import type { RecallRequest } from '../../wire/memory.ts';
import { insidersOf } from '../rights.ts';
import type { Task } from '../tasks/task.ts';

/** Which of an agent's memories a task may read. */
export interface Reach {
  /** Those with one of these labels leave the task's own label as it is. */
  labels: Label[];
  /** All of this person's too, at the price of the task becoming private. */
  owner: string | undefined;
}

const PUBLIC: Label = { level: 'public' };
const WORKSPACE: Label = { level: 'workspace' };

/** `readers` are who reads the task's channel now, on each platform. */
export function reachOf(
  rulebook: Rulebook,
  { agent, owner, channel, label }: Task,
  readers: Audience[],
  audience: RecallRequest['audience'],
): Reach {
  const asksPrivately = audience === 'private' || label.level === 'private';
  const ofChannel: Label[] = channel === null ? [] : [{ level: 'channel', channel }];
  if (label.level !== 'channel') {
    const isInside = label.level !== 'private' || insidersOf(rulebook, agent).includes(owner);
    return {
      labels: [PUBLIC, WORKSPACE, ...ofChannel, ...(isInside ? [APPROVERS] : [])],
      owner: asksPrivately ? owner : undefined,
    };
  }
  // A trusted guest who joins later is shown what the task wrote, so it must hold nothing for members only.
  const admitsGuests = rulebook.config.channels[label.channel]?.outsiders === 'allowed';
  const labels = [PUBLIC, ...(admitsGuests ? [] : [WORKSPACE]), ...ofChannel];
  return {
    labels: labels.filter((one) => readers.every((reader) => maySee(reader, one, []))),
    owner: asksPrivately ? owner : undefined,
  };
}

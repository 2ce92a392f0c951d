import { isDeepStrictEqual } from 'node:util';
import type { CallSheet, Part } from '../../operations/sheets/call.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { fits, joinFields, less, type Room, sizeOf } from '../layout/pages.ts';
import { blocksOfValue, keyName } from '../layout/values.ts';
import type { Pen } from '../pen.ts';
import type { Block } from '../view.ts';

const FEWEST_LINES_SPARED = 3;

/** What an audience is shown of what the agent wrote. */
export interface Body {
  blocks: Block[];
  /** Why it is not the whole call, if it is not. Only a whole call may be approved. */
  lacks: 'permission' | 'room' | undefined;
}

/** The parts that the audience may see and that fit. A part is shown whole or not at all. */
export function bodyOf(pen: Pen, call: CallSheet, room?: Room): Body {
  const earlierParts = call.earlierParts?.map((written) => pen.read(written));
  const earlier = new Map(earlierParts?.flatMap((part) => (part ? [[idOf(part), part]] : [])));
  // A part that is held back, then or now, must not look as if it had been added or removed.
  const knowsEarlier = earlierParts?.every(Boolean);
  const blocks: Block[] = [];
  let lacks: Body['lacks'];
  let left = room;
  const add = (more: () => Block[]) => {
    const drawn = left && left.blocks <= 0 ? undefined : more();
    const size = drawn && left && sizeOf(drawn);
    if (!drawn || (size && left && !fits(size, left))) lacks ??= 'room';
    else {
      blocks.push(...drawn);
      if (size && left) left = less(left, size);
    }
  };

  for (const written of call.parts()) {
    const part = pen.read(written);
    if (!part) {
      lacks = 'permission';
      continue;
    }
    const before = earlier.get(idOf(part));
    earlier.delete(idOf(part));
    const name = `${nameOf(call, part)}${knowsEarlier && !before ? ' (added)' : ''}`;
    add(() => [
      ...blocksOfValue(name, part.value, part.name),
      ...(before ? changeOf(name, before, part) : []),
    ]);
  }
  if (lacks !== 'permission')
    for (const part of earlier.values())
      add(() => blocksOfValue(`${nameOf(call, part)} (removed)`, part.value, part.name));
  return { blocks: room ? joinFields(blocks) : blocks, lacks };
}

/** What a part was before. Of a text in lines, only the lines that changed, so that nobody has to hunt for them. */
function changeOf(name: string, { value: was }: Part, { value: now, name: key }: Part): Block[] {
  if (isDeepStrictEqual(was, now)) return [];
  const lines = typeof was === 'string' && typeof now === 'string' && changedLines(was, now);
  if (!lines) return blocksOfValue(`${name} (was)`, was, key);
  return [
    ...blocksOfValue(`${name} (from line ${lines.first}, was)`, lines.was, key),
    ...blocksOfValue(`${name} (from line ${lines.first}, is now)`, lines.now, key),
  ];
}

/** Undefined when too few lines are the same for it to help. */
function changedLines(before: string, after: string) {
  const [was, now] = [before.split('\n'), after.split('\n')];
  const most = Math.min(was.length, now.length) - 1;
  let head = 0;
  while (head < most && was[head] === now[head]) head++;
  let tail = 0;
  while (head + tail < most && was.at(-1 - tail) === now.at(-1 - tail)) tail++;
  if (head + tail < FEWEST_LINES_SPARED) return undefined;
  const middle = (lines: string[]) => lines.slice(head, lines.length - tail).join('\n');
  return { first: head + 1, was: middle(was), now: middle(now) };
}

const idOf = ({ kind, name }: Part): string => `${kind}/${name}`;

/** The card's own labels have spaces, and an argument's name with a space is quoted, so neither passes for the other. */
function nameOf({ dryRun, replaces }: CallSheet, { kind, name }: Part): string {
  const edited = replaces !== undefined && replaces.by !== SIGNOFF;
  switch (kind) {
    case 'tool':
      return 'Exact tool';
    case 'summary':
      return edited ? 'The agent said, before the edit' : 'The agent says';
    case 'plan':
      if (dryRun) return 'Plan, from a dry run';
      return edited ? 'Plan, from the agent, before the edit' : 'Plan, from the agent';
    case 'resource':
      return `${keyName(name)} (resource)`;
    case 'argument':
      return keyName(name);
  }
}

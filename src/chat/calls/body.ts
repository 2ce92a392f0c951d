import { isDeepStrictEqual } from 'node:util';
import type { CallSheet, Part } from '../../operations/sheets/call.ts';
import { fits, joinFields, less, type Room, sizeOf } from '../layout/pages.ts';
import { blocksOfValue, keyName } from '../layout/values.ts';
import type { Pen } from '../pen.ts';
import type { Block } from '../view.ts';

/** What an audience is shown of what the agent wrote. */
export interface Body {
  blocks: Block[];
  /** Why it is not the whole call, if it is not. Only a whole call may be approved. */
  lacks: 'permission' | 'room' | undefined;
}

/** The parts that the audience may see and that fit. A part is shown whole or not at all. */
export function bodyOf(pen: Pen, call: CallSheet, room?: Room): Body {
  const earlier = new Map(
    (call.earlierParts ?? []).flatMap((written) => pen.read(written) ?? []).map((part) => [idOf(part), part]),
  );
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
    const changed = before && !isDeepStrictEqual(before.value, part.value);
    const name = nameOf(call, part);
    add(() => [
      ...blocksOfValue(name, part.value),
      ...(changed ? blocksOfValue(`${name} (was)`, before.value) : []),
    ]);
  }
  // Only privately: elsewhere, a part that is held back now would look as if it had been removed.
  if (pen.reader)
    for (const part of earlier.values())
      add(() => blocksOfValue(`${nameOf(call, part)} (removed)`, part.value));
  return { blocks: room ? joinFields(blocks) : blocks, lacks };
}

const idOf = ({ kind, name }: Part): string => `${kind}/${name}`;

/** The card's own labels have spaces, and an argument's name with a space is quoted, so neither passes for the other. */
function nameOf({ dryRun }: CallSheet, { kind, name }: Part): string {
  switch (kind) {
    case 'tool':
      return 'Exact tool';
    case 'summary':
      return 'The agent says';
    case 'plan':
      return dryRun ? 'Plan, from a dry run' : 'Plan, from the agent';
    case 'resource':
      return `${keyName(name)} (resource)`;
    case 'argument':
      return keyName(name);
  }
}

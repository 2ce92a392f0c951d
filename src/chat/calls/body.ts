import { isDialog } from '../../audience/audience.ts';
import { MASK, masked } from '../../audience/mask.ts';
import type { CallSheet, Part } from '../../operations/sheets/call.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { diffOfTexts, editIn } from '../layout/diff.ts';
import { fits, joinFields, less, type Room, sizeOf } from '../layout/pages.ts';
import { isContainer, keyName, type Setting } from '../layout/shown.ts';
import { blocksOfChange, blocksOfShown, blocksOfValue } from '../layout/values.ts';
import type { Block } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

/** What an audience is shown of what the agent wrote. */
export interface Body {
  blocks: Block[];
  /** Why it is not the whole call, if it is not. Only a whole call may be approved. */
  lacks: 'permission' | 'room' | 'secret' | undefined;
}

/** The parts that the audience may see and that fit. A part is shown whole or not at all. */
export function bodyOf(context: ViewContext, call: CallSheet, room?: Room, inFull = false): Body {
  const isMasked = [...call.parts(), ...(call.earlierParts ?? [])].some((part) => context.masks(part));
  const setting = settingOf(context, call, inFull, isMasked);
  const parts = call.parts().map((written) => context.read(written));
  const earlierParts = call.earlierParts?.map((written) => context.read(written));
  const earlier = new Map(earlierParts?.flatMap((part) => (part ? [[idOf(part), part]] : [])));
  // A part that is held back, then or now, must not look as if it had been added or removed.
  const knowsEarlier = earlierParts?.every(Boolean);
  const blocks: Block[] = [];
  let lacks: Body['lacks'];
  let left = room;
  const add = ({ value }: Part, more: () => Block[]) => {
    const isTooLong =
      value === undefined || (left && (left.blocks <= 0 || countOfValues(value) > left.weight));
    const drawn = isTooLong ? undefined : more();
    const size = drawn && left && sizeOf(drawn);
    if (!drawn || (size && left && !fits(size, left))) lacks ??= 'room';
    else {
      blocks.push(...drawn);
      if (size && left) left = less(left, size);
    }
  };

  const args = parts.flatMap((part) =>
    part?.kind === 'argument' || part?.kind === 'resource' ? [[part.name, part.value]] : [],
  );
  const edit = editIn(Object.fromEntries(args), setting);
  const blocksOf = (name: string, { name: key, value }: Part): Block[] => {
    if (key !== edit?.old && key !== edit?.new) return blocksOfValue(name, value, key, setting);
    return key === edit.old
      ? blocksOfShown(`${name} → ${edit.new}`, diffOfTexts(edit.was, edit.now, false))
      : [];
  };

  for (const part of parts) {
    if (!part) {
      lacks = 'permission';
      continue;
    }
    const before = earlier.get(idOf(part));
    earlier.delete(idOf(part));
    const name = `${nameOf(call, part)}${knowsEarlier && !before ? ' (added)' : ''}`;
    if (before && before.value === undefined) lacks ??= 'room';
    else
      add(part, () => [
        ...blocksOf(name, part),
        ...(before ? blocksOfChange(name, before.value, part.value, part.name, setting) : []),
      ]);
  }
  if (lacks !== 'permission')
    for (const part of earlier.values())
      add(part, () => blocksOfValue(`${nameOf(call, part)} (removed)`, part.value, part.name, setting));
  if (isMasked || (!isDialog(context.audience) && blocks.some(hasMask))) lacks ??= 'secret';
  if (blocks.some(isAbridged))
    blocks.push({
      type: 'buttons',
      buttons: [context.button('Full text', ['full-text', call.ref, 0], { opensDialog: true })],
    });
  return { blocks: room ? joinFields(blocks) : blocks, lacks };
}

/** Each takes some room, so counting them saves laying out a large structure that cannot fit. */
const countOfValues = (value: unknown): number =>
  isContainer(value) ? Object.values(value).reduce((sum, item) => sum + countOfValues(item), 1) : 1;

const isAbridged = (block: Block): boolean =>
  block.type === 'code' && (block.form === 'diff' || block.form === 'bytes');

const hasMask = (block: Block): boolean => block.type === 'code' && block.text.includes(MASK);

function settingOf(
  context: ViewContext,
  { tool, toolName }: CallSheet,
  inFull: boolean,
  isMasked: boolean,
): Setting {
  const schema = JSON.stringify(tool?.argsSchema ?? {});
  return {
    inFull,
    mayCompare: !inFull && !isMasked,
    toolName,
    masked: isDialog(context.audience) ? (text) => text : masked,
    declares: (key) => schema.includes(`"${key}":`),
  };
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

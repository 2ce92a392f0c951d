import type { Block, Input, Line } from '../view.ts';
import { weigh } from './literal.ts';
import { piecesOf, weighCode } from './pieces.ts';

export interface Room {
  weight: number;
  blocks: number;
}

/** Roughly what a time or a mention comes to. */
const REFERENCE_WEIGHT = 40;

export function sizeOf(blocks: Block[]): Room {
  const size = { weight: 0, blocks: 0 };
  for (const block of blocks) {
    size.blocks += block.type === 'fields' ? block.fields.length : 1;
    if (block.type === 'text') size.weight += weighLine(block.line);
    if (block.type === 'code') size.weight += weighCode(block) + weigh(block.caption ?? '');
    if (block.type === 'input') size.weight += weighInput(block);
    if (block.type === 'fields')
      for (const { name, value } of block.fields) size.weight += weigh(name) + weighLine(value);
  }
  return size;
}

const weighInput = ({ label, hint, initial, choices = [] }: Input): number =>
  weigh([label, hint, initial, ...choices.flatMap(Object.values)].join(' '));

const weighLine = (line: Line): number =>
  line.reduce((sum, span) => {
    if (typeof span === 'string') return sum + weigh(span);
    if ('bold' in span) return sum + weigh(span.bold);
    return sum + ('code' in span ? weigh(span.code) : REFERENCE_WEIGHT);
  }, 0);

export const fits = (size: Room, room: Room): boolean =>
  size.weight <= room.weight && size.blocks <= room.blocks;

export const less = (room: Room, used: Room): Room => ({
  weight: room.weight - used.weight,
  blocks: room.blocks - used.blocks,
});

/** Deals blocks onto pages, in order, losing nothing. There is always at least one page. */
export function paginate(blocks: Iterable<Block>, room: Room): Block[][] {
  const pages: Block[][] = [[]];
  let left = room;
  for (const whole of blocks) {
    for (const block of whole.type === 'code' ? piecesOf(whole) : [whole]) {
      const size = sizeOf([block]);
      if (!fits(size, left) && left !== room) {
        pages.push([]);
        left = room;
      }
      pages.at(-1)?.push(block);
      left = less(left, size);
    }
  }
  return pages.map(joinFields);
}

/** Fields that follow one another make one table. */
export function joinFields(blocks: Block[]): Block[] {
  const joined: Block[] = [];
  for (const block of blocks) {
    const last = joined.at(-1);
    if (block.type === 'fields' && last?.type === 'fields') last.fields.push(...block.fields);
    else joined.push(block.type === 'fields' ? { ...block, fields: [...block.fields] } : block);
  }
  return joined;
}

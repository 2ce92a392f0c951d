import { isoTime } from '../../wire/primitives.ts';
import type { Block, Line, View } from '../view.ts';

/** A view for a terminal, where buttons mean nothing. */
export function plainText({ title, blocks }: View): string {
  return [title, ...blocks.flatMap(linesOf)].join('\n');
}

function linesOf(block: Block): string[] {
  if (block.type === 'text') return [lineOf(block.line)];
  if (block.type === 'fields') return block.fields.map(({ name, value }) => `${name}: ${lineOf(value)}`);
  if (block.type === 'code') return [block.caption ?? '', block.text];
  return block.type === 'divider' ? [''] : [];
}

const lineOf = (line: Line): string =>
  line
    .map((span) => {
      if (typeof span === 'string') return span;
      if ('time' in span) return isoTime(span.time);
      if ('mention' in span) return span.mention.name;
      return 'bold' in span ? span.bold : span.code;
    })
    .join('');

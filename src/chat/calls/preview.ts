import { plainText } from '../layout/plain-text.ts';
import type { Block, Line } from '../view.ts';

const LONGEST_BODY = 1_500;

/**
 * A card in words, for notifications and screen readers. It is made of the card's own blocks, so it says
 * no more than they do. Only the body is cut, so a warning before or after it is always heard.
 */
export function previewOf(title: string, head: Block[], body: Block[], foot: Block[]): Line {
  const wordsOf = (blocks: Block[]) => plainText({ title: '', blocks: blocks.filter(isTimeless) });
  const whole = wordsOf(body);
  const cut = whole.length > LONGEST_BODY ? `${whole.slice(0, LONGEST_BODY).toWellFormed()}…` : whole;
  return [title, wordsOf(head), cut, wordsOf(foot)];
}

/** Plain words have no time zone. */
const isTimeless = (block: Block): boolean =>
  block.type !== 'text' || !block.line.some((span) => typeof span !== 'string' && 'time' in span);

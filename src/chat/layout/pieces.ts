import type { Code } from '../view.ts';
import { withVisibleEdges } from './blanks.ts';
import { openIsolates } from './direction.ts';
import { weigh } from './literal.ts';
import { markOf, weighDiff } from './stretches.ts';

const HEAVIEST_PIECE = 2_600;

export const weighCode = ({ text, form }: Pick<Code, 'text' | 'form'>): number =>
  form === 'diff' ? weighDiff(text) : weigh(text);

/**
 * Cuts a long block, between lines where it can. Each caption says whether a line break came before it, and
 * each piece opens with what it needs of those before: a table's heading, or its line's mark and direction.
 */
export function* piecesOf(block: Code): Generator<Code> {
  const { text: whole, caption: name = '', form } = block;
  const heading = form === 'table' ? whole.slice(0, whole.indexOf('\n') + 1) : '';
  const fits = (text: string) => text.length <= HEAVIEST_PIECE && weighCode({ text, form }) <= HEAVIEST_PIECE;
  let lastLine: string | undefined;
  for (const piece of halved(whole, fits)) {
    let { caption } = block;
    let text = piece;
    if (lastLine !== undefined && piece.startsWith('\n')) {
      caption = `${name} (continued)`;
      text = heading + piece.slice(1);
    } else if (lastLine !== undefined) {
      caption = `${name} (the same line, continued)`;
      text = (form === 'diff' ? markOf(lastLine) : '') + openIsolates(lastLine) + piece;
    }
    lastLine = text.slice(text.lastIndexOf('\n') + 1);
    yield { ...block, caption, text: withVisibleEdges(text) };
  }
}

function* halved(text: string, fits: (text: string) => boolean): Generator<string> {
  if (fits(text)) return yield text;
  const at = middleOf(text);
  yield* halved(text.slice(0, at), fits);
  yield* halved(text.slice(at), fits);
}

/** At a line break, and best at one with no empty line beside it. Never inside a surrogate pair or an escape. */
function middleOf(text: string): number {
  const half = text.length >> 1;
  const ahead = text.slice(half - 1, half + 200).search(/[^\n]\n[^\n]/);
  const lineEnds = [ahead < 0 ? -1 : half + ahead, text.lastIndexOf('\n', half), text.indexOf('\n', half)];
  const lineEnd = lineEnds.find((at) => at > 1 && at < text.length - 1);
  const unfinished = /([\uD800-\uDBFF]|\\(u(\{[0-9A-F]*)?)?)$/.exec(text.slice(Math.max(0, half - 10), half));
  return lineEnd ?? half - (unfinished?.[0].length ?? 0);
}

import type { KnownBlock, RichTextElement, SectionBlock } from '@slack/types';
import { literalLabel } from '../chat/layout/literal.ts';
import { inertMarkup } from './text.ts';

const LONGEST_SECTION = 3_000;
/** Up to this many characters, with no surrogate pair cut, always fit a section. */
const PIECE = /.{1,1400}/gsu;

/** The same words in sections, Block Kit's oldest form. Styles are lost, and nothing is cut or becomes markup. */
export function withoutRichText(blocks: KnownBlock[]): KnownBlock[] {
  return blocks.flatMap((block): KnownBlock[] => {
    if (block.type !== 'rich_text') return [block];
    return block.elements.flatMap(({ type, elements }) => {
      const inline = elements as RichTextElement[];
      return type === 'rich_text_preformatted' ? codeSections(inline) : lineSections(inline);
    });
  });
}

/** With no box around it, a bar before each line keeps an agent's text from passing for Signoff's. */
function codeSections(elements: RichTextElement[]): SectionBlock[] {
  const text = elements.map((element) => (element.type === 'text' ? element.text : '')).join('');
  return plainSections(`│ ${text.replaceAll('\n', '\n│ ')}`, '┆ ');
}

/** Only mrkdwn has mentions and local times, and it may hold only text that has no markup. */
function lineSections(elements: RichTextElement[]): SectionBlock[] {
  const parts: { text: string; isToken: boolean }[] = [];
  for (const element of elements) {
    const last = parts.at(-1);
    if (element.type !== 'text') parts.push({ text: tokenOf(element), isToken: true });
    else if (last && !last.isToken) last.text += element.text;
    else parts.push({ text: element.text, isToken: false });
  }
  const whole = parts.map(({ text }) => text).join('');
  const isInert = parts.every(({ text, isToken }) => isToken || inertMarkup([text]) !== undefined);
  if (isInert && parts.some(({ isToken }) => isToken) && whole.length <= LONGEST_SECTION)
    return [markup(whole)];
  return parts.flatMap(({ text, isToken }) => (isToken ? markup(text) : plainSections(text)));
}

function tokenOf(element: RichTextElement): string {
  if (element.type === 'user') return `<@${element.user_id}>`;
  if (element.type === 'usergroup') return `<!subteam^${element.usergroup_id}>`;
  if (element.type === 'date') return `<!date^${element.timestamp}^${element.format}|${element.fallback}>`;
  throw new Error(`Signoff draws no ${element.type}`);
}

const markup = (text: string): SectionBlock => ({
  type: 'section',
  text: { type: 'mrkdwn', text, verbatim: true },
});

/** `goesOn` marks where a section starts in the middle of the text. */
function plainSections(text: string, goesOn = '… '): SectionBlock[] {
  if (!text.trim()) return [];
  const literal = literalLabel(text);
  const pieces = literal.length <= LONGEST_SECTION ? [literal] : (literal.match(PIECE) ?? []);
  return pieces.map((piece, index) => ({
    type: 'section',
    text: {
      type: 'plain_text',
      text: (index === 0 ? '' : goesOn) + piece.replace(/^ | $/g, '\u00a0'),
      emoji: false,
    },
    expand: true,
  }));
}

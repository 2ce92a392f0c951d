import { type Card, leavesOf } from './card-schema.ts';

// What Teams' clients do to text, with the worst of each taken together. The phones' part follows the source
// in microsoft/Teams-AdaptiveCards-Mobile, and the web's follows the `adaptivecards` package.

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', nbsp: ' ' };

/** iOS looks for a list item after a bracket and after digits too, and not only where a line starts. */
const MARKDOWN: [RegExp, string][] = [
  [/(?<=(?:^|[\n\r[\])])[\d+-]*)(?:[-+*]|\d+\.) +/g, '\n• '],
  [/\[([^\]]*)\]\([^)]*\)/g, '$1'],
  [/(?<!\\)(\*{1,3})([^\s*](?:.*?[^\s\\])??)\1/gs, '$2'],
  [/(?<![\\\p{L}\p{N}])(_{1,3})([^\s_](?:.*?[^\s\\])??)\1(?![\p{L}\p{N}])/gsu, '$2'],
  [/\\([*_[\])])/g, '$1'],
];

const decoded = (text: string): string =>
  text.replace(/&(amp|lt|gt|quot|nbsp);/g, (_, name: string) => ENTITIES[name] ?? '');

/** iOS parses each run alone. It copies the run's text once, which decodes its entities a second time. */
export const runOnPhone = (text: string): string =>
  MARKDOWN.reduce((drawn, [markup, shown]) => drawn.replace(markup, shown), decoded(decoded(text)));

/** The card with each run as a phone would rewrite it, for a web renderer to draw. */
export function cardOnPhone(source: Card): Card {
  const card = structuredClone(source);
  for (const leaf of leavesOf(card.body))
    if (leaf.type === 'RichTextBlock') for (const run of leaf.inlines) run.text = runOnPhone(run.text);
  return card;
}

/** What the eye gets from text in a web page: blanks collapse, and joiners and isolates take no room. */
export const onWeb = (text: string): string =>
  text
    .replace(/[\u2060\u2066-\u2069]/g, '')
    .replace(/[ \t]+/g, ' ')
    .replace(/^ | $/gm, '')
    .replaceAll('\u00a0', ' ');

/** Text outside a run: a button, a choice, a notice or a notification. */
export const asLabel = (text: string): string => onWeb(decoded(text));

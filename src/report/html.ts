import { escapeUTF8 } from 'entities';

/** Markup that only `html` makes. Any other value in a template is text. */
export class Html {
  constructor(readonly markup: string) {}
}

type Content = Html | string | number | false | undefined | Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join('');
  return content === false || content === undefined ? '' : escapeUTF8(String(content));
}

export const html = (parts: TemplateStringsArray, ...contents: Content[]): Html =>
  new Html(parts.map((part, index) => part + markupOf(contents[index])).join(''));

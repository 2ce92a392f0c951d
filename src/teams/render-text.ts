import type { Line, Mention, Span } from '../chat/view.ts';

export interface Font {
  weight?: 'Bolder';
  size?: 'Small' | 'Medium';
  fontType?: 'Monospace';
  isSubtle?: true;
}

export type Element = { type: string } & Record<string, unknown>;

/** Words and punctuation that no Markdown dialect, link detector or template gives a meaning to. */
const PLAIN = /^(?!\s*\d+[.)])(?:[\p{L}\p{N}\p{M},;!?'’·…()]|[.:](?= |$)|(?<=\p{L})-| (?! ))*$/u;

export const isPlain = (text: string) => PLAIN.test(text);

const instant = (time: number) => new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
const localTime = (time: number) => `{{DATE(${instant(time)}, SHORT)}} {{TIME(${instant(time)})}}`;

/** Teams expands `{{DATE()}}` even in a TextRun, but not when the braces are in different runs. */
const literalRuns = (text: string, font: Font) =>
  text.split(/(?<=\{)(?=\{)/).flatMap((part) => (part ? { type: 'TextRun', text: part, ...font } : []));

function runsOf(span: Span, font: Font) {
  if (typeof span === 'string') return literalRuns(span, font);
  if ('bold' in span) return literalRuns(span.bold, { ...font, weight: 'Bolder' });
  if ('code' in span) return literalRuns(span.code, { ...font, fontType: 'Monospace' });
  if ('time' in span) return [{ type: 'TextRun', text: localTime(span.time), ...font }];
  return literalRuns(span.mention.name, font);
}

/** A RichTextBlock, the one element in which Teams reads no Markdown. */
export function literal(line: Line, font: Font = {}): Element[] {
  const inlines = line.flatMap((span) => runsOf(span, font));
  return inlines.length ? [{ type: 'RichTextBlock', inlines }] : [];
}

/** For notifications, where there is neither styling nor a time zone. */
export function plainText(line: Line): string {
  const textOf = (span: Span) => {
    if (typeof span === 'string') return span;
    if ('time' in span) return `${instant(span.time).slice(0, -4).replace('T', ' ')} UTC`;
    if ('mention' in span) return span.mention.name;
    return 'bold' in span ? span.bold : span.code;
  };
  return line.map(textOf).join('');
}

const notifies = (span: Span): span is { mention: Mention } =>
  typeof span !== 'string' && 'mention' in span && Boolean(span.mention.teams);

/** Teams turns a tag into a mention only in a TextBlock, which also reads Markdown. */
export class Mentions {
  readonly #entities = new Map<
    string,
    { type: 'mention'; text: string; mentioned: { id?: string; name: string } }
  >();

  /** `written` is all the text of the card. No tag repeats any of it, so none of it can become a mention. */
  constructor(private readonly written: string) {}

  get entities() {
    return [...this.#entities.values()];
  }

  /** A line that is not plain stays literal, and its mentions follow on a line of their own. */
  draw(line: Line, font: Font): Element[] {
    const mentions = line.filter(notifies);
    if (!mentions.length) return literal(line, font);
    const isWords = line.every((span) => typeof span === 'string' || 'mention' in span || 'time' in span);
    const words = plainText(line.map((span) => (typeof span !== 'string' && 'time' in span ? 'then' : span)));
    const block = (text: string) => ({ type: 'TextBlock', text, wrap: true, ...font });
    if (isWords && isPlain(words)) return [block(line.map((span) => this.#source(span)).join(''))];
    const tags = mentions.map((span) => this.#source(span));
    return [...literal(line, font), { ...block(tags.join(' ')), spacing: 'None' }];
  }

  #source(span: Span): string {
    if (notifies(span)) return this.#tag(span.mention);
    return typeof span !== 'string' && 'time' in span ? localTime(span.time) : plainText([span]);
  }

  #tag({ name: given, teams: id }: Mention): string {
    const name =
      given.replace(/[^\p{L}\p{N}\p{M}]+/gu, (gap) => (isPlain(`a${gap}a`) ? gap : ' ')) || 'someone';
    for (let suffix = 0; ; suffix++) {
      const text = `<at>${name}${suffix || ''}</at>`;
      const taken = this.#entities.get(text)?.mentioned.id ?? id;
      if (taken !== id || this.written.includes(text)) continue;
      this.#entities.set(text, { type: 'mention', text, mentioned: { id, name } });
      return text;
    }
  }
}

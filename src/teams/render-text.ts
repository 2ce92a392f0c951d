import { keepSpaces, RUN_ENDS } from '../chat/layout/literal.ts';
import { stretchesOf } from '../chat/layout/stretches.ts';
import type { Code, Line, Mention, Span } from '../chat/view.ts';

export interface Font {
  weight?: 'Bolder';
  size?: 'Small' | 'Medium';
  fontType?: 'Monospace';
  isSubtle?: true;
  color?: 'Good' | 'Attention';
  highlight?: true;
}

export type Element = { type: string } & Record<string, unknown>;

/** Words and punctuation that no Markdown dialect, link detector or template gives a meaning to. */
const PLAIN = /^(?!\s*\d+[.)])(?:[\p{L}\p{N}\p{M},;!?'’·…()]|[.:](?= |$)|(?<=\p{L})-| (?! ))*$/u;

export const isPlain = (text: string) => PLAIN.test(text);

const instant = (time: number) => new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
const localTime = (time: number) => `{{DATE(${instant(time)}, SHORT)}} {{TIME(${instant(time)})}}`;

interface Run extends Font {
  text: string;
  /** It is one of our own templates. */
  live?: true;
}

function runOf(span: Span): Run {
  if (typeof span === 'string') return { text: span };
  if ('bold' in span) return { text: span.bold, weight: 'Bolder' };
  if ('code' in span) return { text: span.code, fontType: 'Monospace' };
  return 'time' in span ? { text: localTime(span.time), live: true } : { text: span.mention.name };
}

/** A RichTextBlock, the one element whose text can be cut into runs that hold no markup. */
function richText(runs: Run[], common: Font): Element[] {
  // Spaces collapse across runs too.
  const spaced = keepSpaces(runs.map(({ text }) => text).join(''));
  let end = 0;
  const inlines = runs.flatMap(({ text, live, ...font }) => {
    const whole = spaced.slice(end, end + text.length);
    end += text.length;
    const parts = live ? [whole] : whole.split(RUN_ENDS);
    return parts.filter(Boolean).map((part) => ({ type: 'TextRun', text: part, ...common, ...font }));
  });
  return inlines.length ? [{ type: 'RichTextBlock', inlines }] : [];
}

export const literal = (line: Line, font: Font = {}): Element[] => richText(line.map(runOf), font);

const COLOURS = { removed: 'Attention', added: 'Good' } as const;

export function literalCode({ text, form }: Code): Element[] {
  const runs = (form === 'diff' ? stretchesOf(text) : [{ text }]).map(
    ({ text, change, stressed }): Run => ({
      text,
      ...(change && { color: COLOURS[change] }),
      ...(stressed && { weight: 'Bolder', highlight: true }),
    }),
  );
  return richText(runs, { fontType: 'Monospace' });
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
  typeof span !== 'string' && 'mention' in span && Boolean(span.mention.user?.teams);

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

  #tag({ name: given, user }: Mention): string {
    const id = user?.teams;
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

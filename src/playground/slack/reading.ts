import type { KitBlock, KitInline, KitText } from './block-kit.ts';

/** Text as a person reads it, and what in it Slack would act on. */
export class Reading {
  /** A boxed passage is a block of code. */
  readonly passages: { text: string; boxed: boolean }[] = [];
  /** Who is notified: user and group ids, `channel`, `here` and `everyone`. */
  readonly mentions: string[] = [];
  readonly links: string[] = [];
  /** Stretches that Slack would turn into bold, italics, code, a quotation or an emoji. */
  readonly formatting: string[] = [];

  constructor(private readonly nameOf: (id: string) => string) {}

  get text(): string {
    return this.passages.map(({ text }) => text).join('\n');
  }

  add(text: string, boxed = false): void {
    this.passages.push({ text: text.replace(NO_WIDTH, '').replaceAll('\u00a0', ' '), boxed });
  }

  block(block: KitBlock): void {
    switch (block.type) {
      case 'header':
        this.line(block.text);
        break;
      case 'section':
        for (const part of [block.text, ...(block.fields ?? [])]) this.line(part);
        break;
      case 'context':
        for (const part of block.elements) this.line(part);
        break;
      case 'rich_text':
        for (const { type, elements } of block.elements)
          this.add(
            elements.map((element) => this.inline(element)).join(''),
            type === 'rich_text_preformatted',
          );
        break;
      case 'actions':
        this.add(block.elements.map((button) => `[${this.plain(button.text)}]`).join(' '));
        break;
      case 'input':
        this.line(block.label);
        this.line(block.hint);
    }
  }

  line(part: KitText | undefined): void {
    if (!part) return;
    const autolink = part.type === 'mrkdwn' && !part.verbatim;
    this.add(
      part.type === 'mrkdwn'
        ? this.markup(part.text, { format: true, autolink, names: autolink })
        : this.plain(part),
    );
  }

  markup(source: string, parsing: { format: boolean; autolink: boolean; names: boolean }): string {
    const bare = source.replace(ANGLED, ' ');
    if (parsing.format) this.formatting.push(...(bare.match(FORMATTED) ?? []), ...(bare.match(EMOJI) ?? []));
    if (parsing.autolink) this.links.push(...(bare.match(BARE_URL) ?? []));
    if (parsing.names) this.mentions.push(...(bare.match(BARE_BROADCAST) ?? []));
    return source.replace(/<([^<>]+)>|&(amp|lt|gt);/g, (_, inside?: string, entity?: 'amp' | 'lt' | 'gt') =>
      entity ? ENTITIES[entity] : this.angled(inside ?? ''),
    );
  }

  private plain(part: Extract<KitText, { type: 'plain_text' }>): string {
    if (part.emoji !== false) this.formatting.push(...(part.text.match(EMOJI) ?? []));
    return asLabel(part.text);
  }

  private angled(inside: string): string {
    const [target = '', label] = inside.split('|');
    if (target.startsWith('!date^')) return readableTime(Number(target.split('^')[1]));
    if (/^[@!]/.test(target)) return this.mention(target.replace(/^(!subteam\^|[@!])/, ''));
    this.links.push(target);
    return label ?? target;
  }

  private inline(element: KitInline): string {
    switch (element.type) {
      case 'text':
        return element.text;
      case 'user':
        return this.mention(element.user_id);
      case 'usergroup':
        return this.mention(element.usergroup_id);
      case 'broadcast':
        return this.mention(element.range);
      case 'date':
        return readableTime(element.timestamp);
      case 'link':
        this.links.push(element.url);
        return element.text ?? element.url;
    }
  }

  private mention(id: string): string {
    this.mentions.push(id);
    return `@${this.nameOf(id)}`;
  }
}

/** Slack does not say what becomes of entities and runs of blanks in plain text, so this assumes the worst. */
export const asLabel = (text: string): string =>
  text
    .replace(/&(amp|lt|gt);/g, (_, entity: keyof typeof ENTITIES) => ENTITIES[entity])
    .replace(NO_WIDTH, '')
    .replace(/[ \t]+/g, ' ')
    .replace(/^ | $/g, '')
    .replaceAll('\u00a0', ' ');

const ENTITIES = { amp: '&', lt: '<', gt: '>' };
const NO_WIDTH = /[\u2060\u2066-\u2069]/g;
const ANGLED = /<[^<>]+>/g;
const FORMATTED = /(?<!\w)([*_~`])[^\n]+?\1(?!\w)|^(?:>|&gt;)/gm;
const EMOJI = /:[a-z][\w+-]*:/g;
const BARE_URL = /\b(?:https?:\/\/|www\.)\S+/g;
const BARE_BROADCAST = /(?<=@)(?:here|channel|everyone)\b/g;

const readableTime = (seconds: number) =>
  `${new Date(seconds * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

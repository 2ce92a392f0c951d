import { type Action, type Block, type Card, type Leaf, leavesOf } from './card-schema.ts';

/** What a person sees of a message or a dialog. */
export interface Reading {
  /** A line for each element. Templates are expanded in UTC, and a button reads `[Label]`. */
  text: string;
  buttons: string[];
  inputs: { id: string; label: string; value: string; choices?: string[] }[];
  /** What Teams would act on instead of showing it as written. `mentions` holds ids. */
  live: { markdown: string[]; links: string[]; mentions: string[]; templates: string[] };
}

const TEMPLATE = /\{\{(DATE|TIME)\((\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\d(?:Z|[+-]\d\d:\d\d)(?:, ?\w+)?\)\}\}/g;
const LINK = /\[[^\]]*\]\([^)]*\)|\b(?:https?:\/\/|www\.)\S+/g;
const MARKDOWN =
  /\*[^*]+\*|\b_.+?_\b|`[^`]+`|~~.+?~~|<\/?[a-z][^>]*>|&#?\w+;|\\[^\w\s]|^ *(?:[-+*>]|#+|\d+[.)]) /gim;

class Reader {
  readonly live: Reading['live'] = { markdown: [], links: [], mentions: [], templates: [] };

  constructor(readonly card?: Card) {}

  /** A TextRun shows Markdown as written, but still expands templates. */
  run(text: string): string {
    return text.replace(TEMPLATE, (template, kind, date, time) => {
      this.live.templates.push(template);
      return kind === 'DATE' ? date : time;
    });
  }

  markdown(source: string): string {
    let text = source;
    for (const { text: tag, mentioned } of this.card?.msteams?.entities ?? []) {
      if (text.includes(tag)) this.live.mentions.push(mentioned.id);
      text = text.replaceAll(tag, () => `@${mentioned.name}`);
    }
    this.live.links.push(...(text.match(LINK) ?? []));
    this.live.markdown.push(...(text.match(MARKDOWN) ?? []));
    return text;
  }

  block(block: Block): string {
    const lines = (items: Leaf[]) => items.map((item) => this.block(item)).join('\n');
    switch (block.type) {
      case 'TextBlock':
        return this.markdown(this.run(block.text));
      case 'RichTextBlock':
        return block.inlines.map(({ text }) => this.run(text).replaceAll('\u00a0', ' ')).join('');
      case 'FactSet':
        return block.facts
          .map(({ title, value }) => this.markdown(this.run(`${title}: ${value}`)))
          .join('\n');
      case 'Container':
        return lines(block.items);
      case 'ColumnSet':
        return block.columns.map(({ items }) => lines(items)).join(': ');
      case 'ActionSet':
        for (const action of block.actions) if ('url' in action) this.live.links.push(action.url);
        return block.actions.map(({ title }) => `[${title}]`).join(' ');
      default:
        return `${this.run(block.label ?? '')}: ${block.value ?? ''}`;
    }
  }
}

export function actionsOf(card: Card): Action[] {
  const inBody = leavesOf(card.body).flatMap((leaf) => (leaf.type === 'ActionSet' ? leaf.actions : []));
  return [...inBody, ...(card.actions ?? [])];
}

export function inputsOf(card: Card): Reading['inputs'] {
  return leavesOf(card.body).flatMap((leaf) => {
    if (leaf.type !== 'Input.Text' && leaf.type !== 'Input.ChoiceSet') return [];
    const choices =
      leaf.type === 'Input.ChoiceSet' ? { choices: leaf.choices.map(({ value }) => value) } : {};
    return { id: leaf.id, label: leaf.label ?? '', value: leaf.value ?? '', ...choices };
  });
}

export function readCard(card: Card): Reading {
  const reader = new Reader(card);
  const footer: Block[] = card.actions ? [{ type: 'ActionSet', actions: card.actions }] : [];
  return {
    text: [...card.body, ...footer].map((block) => reader.block(block)).join('\n'),
    buttons: actionsOf(card).map(({ title }) => title),
    inputs: inputsOf(card),
    live: reader.live,
  };
}

/** A text message is Markdown unless it says otherwise. */
export function readText(text: string, format = 'markdown'): Reading {
  const reader = new Reader();
  return {
    text: format === 'plain' ? text : reader.markdown(text),
    buttons: [],
    inputs: [],
    live: reader.live,
  };
}

import { type Action, type Block, type Card, type Leaf, leavesOf } from './card-schema.ts';
import { asLabel, onWeb, runOnPhone } from './clients.ts';

/** What a person sees of a message or a dialog, on the least literal client. */
export interface Reading {
  /** A line for each element. Templates are expanded in UTC, and a button reads `[Label]`. */
  text: string;
  /** The same, element by element. A boxed one has a background of its own. */
  passages: { text: string; boxed: boolean }[];
  buttons: string[];
  inputs: { id: string; label: string; value: string; choices?: string[]; titles?: string[] }[];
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

  run(source: string): string {
    const text = runOnPhone(source);
    if (text !== source) this.live.markdown.push(source);
    return this.expanded(text);
  }

  expanded(text: string): string {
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
        return onWeb(this.markdown(this.expanded(block.text)));
      case 'RichTextBlock':
        return onWeb(block.inlines.map(({ text }) => this.run(text)).join(''));
      case 'FactSet':
        return block.facts
          .map(({ title, value }) => onWeb(this.markdown(this.expanded(`${title}: ${value}`))))
          .join('\n');
      case 'Container':
        return lines(block.items);
      case 'ColumnSet':
        return block.columns.map(({ items }) => lines(items)).join(': ');
      case 'ActionSet':
        for (const action of block.actions) if ('url' in action) this.live.links.push(action.url);
        return block.actions.map(({ title }) => `[${asLabel(title)}]`).join(' ');
      default:
        return `${onWeb(this.run(block.label ?? ''))}: ${block.value ?? ''}`;
    }
  }
}

/** The buttons at the card's top level, with those that one of them unfolds. */
export const topActionsOf = ({ actions = [] }: Card): Action[] =>
  actions.flatMap((action) => (action.type === 'Action.ShowCard' ? action.card.actions : action));

export function actionsOf(card: Card): Action[] {
  const inBody = leavesOf(card.body).flatMap((leaf) => (leaf.type === 'ActionSet' ? leaf.actions : []));
  return [...inBody, ...topActionsOf(card)];
}

/** The page's inputs, and those that unfold together with `action`, which that button sends too. */
export function inputsOf(card: Card, action?: Action): Reading['inputs'] {
  const folded = (card.actions ?? []).flatMap((top) =>
    top.type === 'Action.ShowCard' && action && top.card.actions.includes(action)
      ? (top.card.body ?? [])
      : [],
  );
  return leavesOf([...card.body, ...folded]).flatMap((leaf) => {
    if (leaf.type !== 'Input.Text' && leaf.type !== 'Input.ChoiceSet') return [];
    const choices = leaf.type === 'Input.ChoiceSet' && {
      choices: leaf.choices.map(({ value }) => value),
      titles: leaf.choices.map(({ title }) => asLabel(title)),
    };
    return { id: leaf.id, label: leaf.label ?? '', value: leaf.value ?? '', ...choices };
  });
}

export function readCard(card: Card): Reading {
  const reader = new Reader(card);
  const footer: Block[] = card.actions ? [{ type: 'ActionSet', actions: topActionsOf(card) }] : [];
  const passages = [...card.body, ...footer].map((block) => ({
    text: reader.block(block),
    boxed: block.type === 'Container',
  }));
  return {
    text: passages.map(({ text }) => text).join('\n'),
    passages,
    buttons: actionsOf(card).map(({ title }) => title),
    inputs: inputsOf(card),
    live: reader.live,
  };
}

/** A text message is Markdown unless it says otherwise. */
export function readText(source: string, format = 'markdown'): Reading {
  const reader = new Reader();
  const text = asLabel(format === 'plain' ? source : reader.markdown(source));
  return { text, passages: [{ text, boxed: false }], buttons: [], inputs: [], live: reader.live };
}

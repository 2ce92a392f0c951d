import { escapeUTF8 } from 'entities';
import { literalLabel } from '../chat/layout/literal.ts';
import type { Block, Field, Input, View } from '../chat/view.ts';
import { isTooLarge } from './limits.ts';
import {
  actionSets,
  type ButtonCanvas,
  foldedButtons,
  footOf,
  footRow,
  TAG_KEY,
  topLevelRow,
} from './render-buttons.ts';
import { type Element, isPlain, literal, literalCode, Mentions, plainText } from './render-text.ts';

/** Columns take so much JSON that more rows than this could put a full dialog over Teams' size limit. */
const MOST_ROWS_IN_COLUMNS = 40;
/** On a phone, a longer word would be broken in the middle to fit the names' column. */
const TOO_LONG_FOR_A_COLUMN = /\S{12}/;

interface Canvas extends ButtonCanvas {
  mentions: Mentions;
  inColumns: boolean;
}

/** The submit button is the primary one, unless the page has its own. */
function withSubmit({ blocks, submit }: View): Block[] {
  if (!submit) return blocks;
  const hasPrimary = blocks.some((row) => row.type === 'buttons' && row.buttons[0]?.style === 'primary');
  const style = submit.style ?? (hasPrimary ? undefined : 'primary');
  return [...blocks, { type: 'buttons', buttons: [{ ...submit, style }] }];
}

/** A FactSet would look the same, but it reads its values as Markdown. */
function fieldRow({ name, value }: Field, index: number, { mentions, inColumns }: Canvas): Element[] {
  if (!inColumns) return mentions.draw([{ bold: `${name}: ` }, ...value], {});
  const row = {
    type: 'ColumnSet',
    ...(index > 0 && { spacing: 'Small' }),
    columns: [
      { type: 'Column', width: 1, items: literal([name], { isSubtle: true }) },
      { type: 'Column', width: 2, items: mentions.draw(value, {}) },
    ],
  };
  return [row];
}

function fieldRows(fields: Field[], canvas: Canvas): Element[] {
  const inColumns = canvas.inColumns && !fields.some(({ name }) => TOO_LONG_FOR_A_COLUMN.test(name));
  return fields.flatMap((field, index) => fieldRow(field, index, { ...canvas, inColumns }));
}

function input({ id, label, hint, initial, multiline, choices }: Input): Element[] {
  const control = choices?.length
    ? {
        type: 'Input.ChoiceSet',
        placeholder: 'Select an option',
        choices: choices.map(({ label, value }) => ({ title: literalLabel(label), value })),
      }
    : { type: 'Input.Text', ...(multiline && { isMultiline: true }) };
  // Screen readers want the `label` property, but it is not literal.
  const labelled = isPlain(label);
  return [
    ...(labelled ? [] : literal([label])),
    { ...control, id, ...(labelled ? { label } : { spacing: 'Small' }), ...(initial && { value: initial }) },
    ...literal([hint ?? ''], { isSubtle: true, size: 'Small' }).map((element) => ({
      ...element,
      spacing: 'None',
    })),
  ];
}

function elements(block: Block, canvas: Canvas): Element[] {
  switch (block.type) {
    case 'text':
      return canvas.mentions.draw(block.line, block.subtle ? { isSubtle: true, size: 'Small' } : {});
    case 'fields':
      return fieldRows(block.fields, canvas);
    case 'code':
      return [
        ...literal([block.caption ?? ''], { isSubtle: true }),
        {
          type: 'Container',
          style: 'emphasis',
          ...(block.caption && { spacing: 'Small' }),
          items: literalCode(block),
        },
      ];
    case 'buttons':
      return actionSets(block.buttons, canvas);
    case 'input':
      return input(block);
    case 'divider':
      return [];
  }
}

/** `speak` is for screen readers, and is escaped because it is read as SSML. */
function cardAttachment(view: View, surface: Canvas['surface'], data: Canvas['data'] = {}, onPhone = false) {
  const mentions = new Mentions(JSON.stringify(view));
  const rows = view.blocks.flatMap((block) => (block.type === 'fields' ? block.fields : [])).length;
  const canvas = { surface, mentions, data, inColumns: rows <= MOST_ROWS_IN_COLUMNS };
  const all = withSubmit(view);
  const foot = footOf(all);
  const lastRow = topLevelRow(all, canvas);
  const page = lastRow.length > 0 ? all.slice(0, -1) : all;
  const actions = [...lastRow, ...(onPhone ? foldedButtons(page, canvas) : [])];
  const blocks = page.flatMap((block, index) => {
    const [first, ...rest] =
      block.type === 'buttons' && index >= foot ? footRow(block.buttons, canvas) : elements(block, canvas);
    if (!first) return [];
    return [all[index - 1]?.type === 'divider' ? { ...first, separator: true } : first, ...rest];
  });
  const { entities } = mentions;
  return {
    contentType: 'application/vnd.microsoft.card.adaptive',
    content: {
      type: 'AdaptiveCard',
      version: '1.5',
      ...(view.preview && { speak: escapeUTF8(plainText(view.preview)) }),
      body: [...literal([view.title], { weight: 'Bolder', size: 'Medium' }), ...blocks],
      ...(actions.length > 0 && { actions }),
      msteams: { width: 'Full', ...(entities.length > 0 && { entities }) },
    },
  };
}

/** It has no `text`: Teams splits text and a card into two messages, and then refuses to edit them. */
export const cardMessage = (view: View, data?: Canvas['data']) => ({
  type: 'message',
  summary: literalLabel(plainText(view.preview ?? [view.title])),
  attachments: [cardAttachment(view, 'message', data)] as const,
});

/**
 * A card whose tag comes back when a client shows it, or with any press. Only a post has one: a message that
 * is edited is known already, and each edit makes the clients refresh again.
 */
export function taggedMessage(
  view: View,
  tag: string,
  refreshers: (mentioned: string[]) => string[] | undefined,
) {
  const data = { [TAG_KEY]: tag };
  const message = cardMessage(view, data);
  const [card] = message.attachments;
  const refresh = {
    action: { type: 'Action.Execute', title: 'Refresh', verb: 'refresh', data },
    userIds: refreshers(card.content.msteams.entities?.flatMap(({ mentioned }) => mentioned.id ?? []) ?? []),
  };
  return { ...message, attachments: [{ ...card, content: { ...card.content, refresh } }] };
}

export const textMessage = (text: string) => ({
  type: 'message',
  textFormat: 'plain',
  text: literalLabel(text),
});

const dialogOf = (card: object, height: 'small' | 'medium' | 'large') => ({
  task: { type: 'continue', value: { title: 'Signoff', width: 'medium', height, card } },
});

/** A phone gets its second set of buttons unless they would make Teams refuse the whole dialog. */
export function dialogAnswer(view: View, onPhone = false): ReturnType<typeof dialogOf> {
  const card = cardAttachment(view, 'dialog', {}, onPhone);
  const answer = dialogOf(card, view.blocks.length > 4 ? 'large' : 'medium');
  return onPhone && isTooLarge(JSON.stringify(answer)) ? dialogAnswer(view) : answer;
}

/**
 * A sentence that only the person who pressed sees. A refusal is a 200 too, or Teams would not show it.
 * In a dialog it is a card, since iOS is reported not to show a dialog's message.
 */
export const noticeAnswer = (text: string, toDialog: boolean) =>
  toDialog
    ? dialogOf(cardAttachment({ title: '', blocks: [{ type: 'text', line: [text] }] }, 'dialog'), 'small')
    : { statusCode: 200, type: 'application/vnd.microsoft.activity.message', value: literalLabel(text) };

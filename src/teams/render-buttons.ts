import { literalLabel } from '../chat/layout/literal.ts';
import type { Block, Button } from '../chat/view.ts';
import { excerpt } from '../chat/view-context.ts';
import { type Element, plainText } from './render-text.ts';

/** Teams merges inputs into a button's data, and no id of a view's input can hold a dot. */
export const ACTION_KEY = 'signoff.action';
/** The input in which a button is chosen from a list. */
export const CHOSEN_KEY = 'signoff.chosen';
export const TAG_KEY = 'signoff.tag';
/** Marks a targeted message's buttons, since Teams may not say that a press was on one. */
export const TARGETED_KEY = 'signoff.targeted';

/** The most that every Adaptive Cards host shows side by side. */
const BUTTONS_IN_A_SET = 5;
const LONGEST_HEADING = 80;
const STYLES = { primary: 'positive', danger: 'destructive' } as const;

export interface ButtonCanvas {
  surface: 'message' | 'dialog';
  /** What every button sends beside its own action. */
  data: Record<string, string>;
}

function action(
  { label, action, style, opensDialog }: Button,
  { surface, data: common }: ButtonCanvas,
): Element {
  const button = { title: literalLabel(label), ...(style && { style: STYLES[style] }) };
  const data = { ...common, [ACTION_KEY]: action };
  if (surface === 'dialog') return { type: 'Action.Submit', ...button, data };
  if (opensDialog)
    return { type: 'Action.Submit', ...button, data: { ...data, msteams: { type: 'task/fetch' } } };
  const fallback = { type: 'Action.Submit', title: button.title, data };
  return { type: 'Action.Execute', ...button, verb: 'press', data, fallback };
}

export function actionSets(buttons: Button[], canvas: ButtonCanvas): Element[] {
  return Array.from({ length: Math.ceil(buttons.length / BUTTONS_IN_A_SET) }, (_, set) => ({
    type: 'ActionSet',
    actions: buttons
      .slice(set * BUTTONS_IN_A_SET, (set + 1) * BUTTONS_IN_A_SET)
      .map((button) => action(button, canvas)),
  }));
}

const allDecide = (buttons: Button[]) => buttons.every(({ decides }) => decides);

/**
 * A dialog has no frame for its main button, and how far down its foot comes depends on the phone. So the foot's
 * deciding buttons stand in the right half, clear of every button that leads there. Teams aligns no ActionSet.
 */
export function footRow(buttons: Button[], canvas: ButtonCanvas): Element[] {
  if (canvas.surface !== 'dialog' || !allDecide(buttons)) return actionSets(buttons, canvas);
  const halves = [[], buttons.flatMap((button) => actionSets([button], canvas))];
  return [{ type: 'ColumnSet', columns: halves.map((items) => ({ type: 'Column', width: 1, items })) }];
}

/** Phones are reported to ignore an ActionSet in a dialog, so its last row is at the top level unless it decides. */
export function topLevelRow(blocks: Block[], canvas: ButtonCanvas): Element[] {
  const last = blocks.at(-1);
  const buttons = canvas.surface === 'dialog' && last?.type === 'buttons' ? last.buttons : [];
  // One place is left for the folded buttons.
  return allDecide(buttons) || buttons.length >= BUTTONS_IN_A_SET
    ? []
    : buttons.map((one) => action(one, canvas));
}

/**
 * Every button that stands in a dialog's page, once more at the top level. That has no right half, so they are
 * folded away from a slip. It has no rows either, so the buttons of a list become choices that name their row.
 */
export function foldedButtons(page: Block[], canvas: ButtonCanvas): Element[] {
  const foot = footOf(page);
  const rows = page.flatMap((block, index) => (block.type === 'buttons' ? { ...block, index } : []));
  const buttons = rows.flatMap((row) => row.buttons);
  const fold = (card: object) => [
    { type: 'Action.ShowCard', title: 'Buttons not working?', card: { type: 'AdaptiveCard', ...card } },
  ];
  if (buttons.length === 0) return [];
  if (buttons.length <= BUTTONS_IN_A_SET && rows.every(({ index }) => index >= foot))
    return fold({ actions: buttons.map((button) => action(button, canvas)) });

  const choices = rows.flatMap(({ buttons, index }, place) => {
    const heading = index < foot && headingOf(page.slice((rows[place - 1]?.index ?? -1) + 1, index));
    const row = heading ? `, row ${place + 1}: ${heading}` : '';
    return buttons.map(({ label, action }) => ({ title: literalLabel(label + row), value: action }));
  });
  const choice = {
    id: CHOSEN_KEY,
    label: 'Choose a button',
    isRequired: true,
    errorMessage: 'Choose one first.',
    choices,
  };
  return fold({
    body: [{ type: 'Input.ChoiceSet', ...choice }],
    actions: [{ type: 'Action.Submit', title: 'Press it', data: canvas.data }],
  });
}

/** Where the buttons that end a page begin. */
export const footOf = (blocks: Block[]): number => blocks.findLastIndex(({ type }) => type !== 'buttons') + 1;

function headingOf(row: Block[]): string | undefined {
  const first = row.find((block) => block.type === 'text' && !block.subtle);
  return first?.type === 'text' ? excerpt(plainText(first.line), LONGEST_HEADING) : undefined;
}

import { literalLabel } from '../chat/layout/literal.ts';
import type { Button } from '../chat/view.ts';
import type { Element } from './render-text.ts';

/** Teams merges inputs into a button's data, and no input's id can hold a dot. */
export const ACTION_KEY = 'signoff.action';
export const TAG_KEY = 'signoff.tag';
/** Marks a targeted message's buttons, since Teams may not say that a press was on one. */
export const TARGETED_KEY = 'signoff.targeted';

/** The most that every Adaptive Cards host shows side by side. */
const BUTTONS_IN_A_SET = 5;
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

/**
 * iOS is reported to ignore an ActionSet in a dialog, so the foot's last row stands at the card's top level.
 * The top level has no right half, so for iOS the rest of the foot is repeated there, folded away from a slip.
 */
export function topLevel(foot: Button[][], canvas: ButtonCanvas, onIos: boolean) {
  const last = foot.at(-1) ?? [];
  const tookLastRow = canvas.surface === 'dialog' && !allDecide(last) && last.length <= BUTTONS_IN_A_SET;
  const drawn = (buttons: Button[]) => buttons.map((button) => action(button, canvas));
  const actions = drawn(tookLastRow ? last : []);
  const rest = drawn((tookLastRow ? foot.slice(0, -1) : foot).flat().slice(-BUTTONS_IN_A_SET));
  if (onIos && rest.length > 0) {
    const card = { type: 'AdaptiveCard', actions: rest };
    actions.push({ type: 'Action.ShowCard', title: 'Buttons not working?', card });
  }
  return { actions, tookLastRow };
}

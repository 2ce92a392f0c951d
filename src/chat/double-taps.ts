import { ANYONE } from '../audience/audience.ts';
import type { Visit } from './feature.ts';
import { harmless } from './features.ts';
import { present } from './layout/words.ts';
import type { Block, Button, View } from './view.ts';
import { ViewContext } from './view-context.ts';

/** Where a button stands in its view: its position among the buttons, and whether it is the main one. */
interface Spot {
  index: number;
  submit: boolean;
}

const SPOT = /@(\d+)(!?)$/;

/** Has each button say where it stands. That needs no signature, since it only guards the person who presses. */
export function withSpots(view: View): View {
  let index = 0;
  const marked = (button: Button, suffix = '') => ({
    ...button,
    action: `${button.action}@${index++}${suffix}`,
    decides: decides(button),
  });
  const blocks = withRows(view.blocks, (row) => row.map((button) => marked(button)));
  return { ...view, blocks, submit: view.submit && marked(view.submit, '!') };
}

/** A pressed button's signed action, and its spot if it has one. */
export function readSpot(pressed: string): [action: string, spot?: Spot] {
  const match = SPOT.exec(pressed);
  if (!match) return [pressed];
  return [pressed.slice(0, match.index), { index: Number(match[1]), submit: match[2] === '!' }];
}

/**
 * The rule that makes a double tap safe: when a view takes the place of another, a button that decides never
 * stands where the last tap was. It steps aside, and a harmless one takes the spot.
 */
export function guardDoubleTap({ core, sender }: Visit, tap: Spot, view: View): View {
  const inbox = new ViewContext(core, ANYONE).button('Your approvals', ['inbox'], { opensDialog: true });
  const spare = present(view.refresh);
  const standIn = () => spare.pop() ?? inbox;
  let { blocks, submit } = view;

  // Slack's submit button is in the dialog's frame. Teams' is one more button at the end of the page.
  const framed = sender?.platform === 'slack';
  const inPage = blocks.flatMap((block) => (block.type === 'buttons' ? block.buttons : [])).length;
  if (submit && decides(submit) && (tap.submit || (!framed && tap.index === inPage))) {
    blocks = aboveLastRow(blocks, submit);
    submit = standIn();
  }
  if (framed && tap.submit) return { ...view, blocks, submit };
  let index = 0;
  blocks = withRows(blocks, (row) =>
    row.flatMap((button) => (index++ === tap.index && decides(button) ? [standIn(), button] : button)),
  );
  return { ...view, blocks, submit };
}

const decides = ({ action }: Button): boolean => !(action.slice(0, action.indexOf(':')) in harmless);

const withRows = (blocks: Block[], change: (row: Button[]) => Button[]): Block[] =>
  blocks.map((block) => (block.type === 'buttons' ? { ...block, buttons: change(block.buttons) } : block));

function aboveLastRow(blocks: Block[], button: Button): Block[] {
  const at = blocks.at(-1)?.type === 'buttons' ? -1 : blocks.length;
  return blocks.toSpliced(at, 0, { type: 'buttons', buttons: [button] });
}

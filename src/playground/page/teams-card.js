/** @import { Card } from '../teams/card-schema.ts' */
/** @import { Hands } from './pane.js' */
import { h } from './dom.js';

/** Microsoft's renderer, which the page loads as a classic script. */
const { AdaptiveCard, HostConfig, SubmitActionBase } = /** @type {typeof import('adaptivecards')} */ (
  Reflect.get(window, 'AdaptiveCards')
);

const foregroundColors = { default: { default: '#242424', subtle: '#616161' } };
const TEAMS_LOOK = new HostConfig({
  fontTypes: {
    default: { fontFamily: 'inherit', fontSizes: { small: 12, default: 14, medium: 16 } },
    monospace: { fontFamily: 'var(--mono)', fontSizes: { small: 12, default: 13 } },
  },
  spacing: { small: 4, default: 8, padding: 12 },
  separator: { lineColor: '#e0e0e0' },
  containerStyles: {
    default: { backgroundColor: '#ffffff', foregroundColors },
    emphasis: { backgroundColor: '#f5f5f5', foregroundColors },
  },
  actions: { maxActions: 6, buttonSpacing: 0, actionAlignment: 'left' },
});

// With no Markdown, the renderer sets every text as text.
AdaptiveCard.onProcessMarkdown = (_text, result) => {
  result.didProcess = false;
};

/** @param {import('adaptivecards').Action} action */
const signedPartOf = (action) =>
  action instanceof SubmitActionBase ? Reflect.get(action.data ?? {}, 'signoff.action') : '';

/**
 * @param {Card} source
 * @param {Hands['press']} press
 */
export function drawCard(source, press) {
  const card = new AdaptiveCard();
  card.hostConfig = TEAMS_LOOK;
  card.onExecuteAction = (action) => {
    const inputs = Object.fromEntries(card.getAllInputs().map(({ id, value }) => [id, value ?? '']));
    press(action.title ?? '', signedPartOf(action), inputs);
  };
  card.parse(source);
  const element = h('div', 'card', card.render());
  // The renderer makes the card a tab stop, and each set of buttons a single one.
  for (const stop of element.querySelectorAll('[tabindex]')) stop.removeAttribute('tabindex');
  for (const button of element.querySelectorAll('button')) button.removeAttribute('role');
  for (const action of card.getAllActions())
    action.renderedElement?.setAttribute('value', signedPartOf(action));
  for (const { text, mentioned } of source.msteams?.entities ?? [])
    showMention(element, text, mentioned.name);
  return element;
}

/**
 * Teams, not the renderer, turns a tag into a mention, and only in a TextBlock.
 * @param {HTMLElement} element
 * @param {string} tag
 * @param {string} name
 */
function showMention(element, tag, name) {
  for (const node of [...element.querySelectorAll('.ac-textBlock')].flatMap((block) => [
    ...block.childNodes,
  ])) {
    if (!(node instanceof Text)) continue;
    const [first = '', ...rest] = node.data.split(tag);
    node.replaceWith(first, ...rest.flatMap((text) => [h('span', 'mention', name), text]));
  }
}

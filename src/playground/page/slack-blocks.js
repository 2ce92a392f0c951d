/** @import { KitBlock, KitInline, KitText } from '../slack/block-kit.ts' */
/** @import { Hands } from './pane.js' */
import { clock, h } from './dom.js';

const PARAGRAPHS = /** @type {const} */ ({
  rich_text_section: 'p',
  rich_text_preformatted: 'pre',
  rich_text_quote: 'blockquote',
});
/** @type {Record<string, string>} */
const ENTITIES = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

/** @param {string} text */
const decoded = (text) => text.replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);

/**
 * Slack's `{time} {date_short_pretty}`.
 * @param {number} seconds
 */
function prettyTime(seconds) {
  const date = new Date(seconds * 1000);
  const days = Math.round(
    (new Date(date).setHours(0, 0, 0, 0) - new Date().setHours(0, 0, 0, 0)) / 86_400_000,
  );
  const day =
    ['yesterday', 'today', 'tomorrow'][days + 1] ?? date.toLocaleDateString([], { dateStyle: 'medium' });
  return `${clock(date.getTime())} ${day}`;
}

/**
 * Draws Block Kit as Slack lays it out.
 * @param {KitBlock[]} blocks
 * @param {Record<string, string>} names
 * @param {Hands['press']} press
 */
export function drawBlocks(blocks, names, press) {
  /** @param {string} id */
  const mention = (id) => h('span', 'mention', `@${names[id] ?? id}`);

  /** Signoff puts no markup in mrkdwn but mentions and dates. @param {KitText} text */
  function words({ type, text }) {
    if (type === 'plain_text') return [decoded(text)];
    return text.split(/(<[@!][^<>]+>)/).map((part, index) => {
      if (index % 2 === 0) return decoded(part);
      const [kind = '', target] = part.slice(1, -1).split('^');
      return kind === '!date' ? prettyTime(Number(target)) : mention(target ?? kind.slice(1));
    });
  }

  /** @param {KitInline} element */
  function inline(element) {
    switch (element.type) {
      case 'text':
        if (element.style?.code) return h('code', '', element.text);
        return element.style?.bold ? h('b', '', element.text) : element.text;
      case 'user':
        return mention(element.user_id);
      case 'usergroup':
        return mention(element.usergroup_id);
      case 'broadcast':
        return mention(element.range);
      case 'date':
        return prettyTime(element.timestamp);
      case 'link':
        return h('u', '', element.text ?? element.url);
    }
  }

  /** @param {KitBlock} block */
  function draw(block) {
    switch (block.type) {
      case 'header':
        return h('h3', '', decoded(block.text.text));
      case 'divider':
        return h('hr', '');
      case 'section':
        return h(
          'div',
          '',
          ...[block.text ?? [], block.fields ?? []].flat().map((text) => h('p', '', ...words(text))),
        );
      case 'context':
        return h('p', 'context', ...block.elements.flatMap(words));
      case 'rich_text':
        return h(
          'div',
          '',
          ...block.elements.map(({ type, elements }) => h(PARAGRAPHS[type], '', ...elements.map(inline))),
        );
      case 'actions': {
        const buttons = block.elements.map(({ text: { text }, value = '', style = '' }) =>
          h(
            'button',
            { className: style, value, onclick: () => press(text, value, inputsIn(root)) },
            decoded(text),
          ),
        );
        return h('div', 'actions', ...buttons);
      }
      case 'input': {
        const label = h(
          'span',
          '',
          h('b', '', decoded(block.label.text)),
          block.optional && h('small', '', ' (optional)'),
        );
        return h(
          'label',
          '',
          label,
          control(block.element),
          block.hint && h('small', '', decoded(block.hint.text)),
        );
      }
    }
  }

  const root = h('div', 'blocks', ...blocks.map(draw));
  return root;
}

/** @param {Extract<KitBlock, { type: 'input' }>['element']} element */
function control(element) {
  const name = element.action_id;
  if (element.type === 'plain_text_input') {
    return h(element.multiline ? 'textarea' : 'input', {
      name,
      value: element.initial_value ?? '',
      maxLength: 3000,
    });
  }
  const chosen = element.initial_option?.value;
  return h(
    'select',
    { name },
    !chosen && h('option', { value: '' }, 'Select an option'),
    ...element.options.map(({ text, value }) =>
      h('option', { value, selected: value === chosen }, decoded(text.text)),
    ),
  );
}

/** @param {HTMLElement} root */
export function inputsIn(root) {
  const controls = /** @type {NodeListOf<HTMLInputElement>} */ (root.querySelectorAll('[name]'));
  return Object.fromEntries([...controls].map(({ name, value }) => [name, value]));
}

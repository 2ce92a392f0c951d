import { h } from './dom.js';

/**
 * A hint, with its marks drawn. Its commands and people can be tapped, which spares typing on a phone.
 * @param {string} hint
 * @param {{ type(command: string): void, become(person: string): void }} hands
 */
export function drawHint(hint, { type, become }) {
  return hint.split(/(\[.+?\]|\{.+?\}|<.+?>)/).map((part, index) => {
    if (index % 2 === 0) return part;
    const words = part.slice(1, -1);
    if (part.startsWith('[')) return h('b', 'press', words);
    return part.startsWith('{')
      ? h('button', { className: 'command', onclick: () => type(words) }, words)
      : h('button', { className: 'person', onclick: () => become(words) }, words);
  });
}

/** @typedef {Node | string | false | undefined} Child */

/**
 * Builds an element. A string is always a text node, so nothing that an agent wrote can become markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties A string is the class.
 * @param {Child[]} children
 */
export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
  element.append(...children.flatMap((child) => child || []));
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<Element, { id: unknown, source: string }>} */
const drawnFrom = new WeakMap();

/**
 * Keeps a list at its newest item, unless the reader has scrolled away. A tall item shows from its top.
 * @param {HTMLElement} list
 * @returns {() => void} Goes back to the newest item.
 */
export function followNewest(list) {
  let away = false;
  const top = () => /** @type {HTMLElement | null} */ (list.lastElementChild)?.offsetTop ?? 0;
  const end = () => Math.min(list.scrollHeight - list.clientHeight, top());
  let settled = 0;
  const follow = () => {
    if (!away) list.scrollTop = end();
    settled = list.scrollTop;
  };
  list.onscroll = () => {
    if (list.scrollTop !== settled) away = list.scrollTop < end() - 40;
  };
  new ResizeObserver(follow).observe(list);
  new MutationObserver(follow).observe(list, { childList: true });
  return () => {
    away = false;
    follow();
  };
}

/**
 * Makes a list show these items. One that has not changed keeps its element, and so its focus and what was
 * typed in it.
 * @template {{ id: unknown }} Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 */
export function sync(list, items, draw) {
  const hadFocus = list.contains(document.activeElement);
  const old = new Map([...list.children].map((element) => [drawnFrom.get(element)?.id, element]));
  const elements = items.map((item) => {
    const source = JSON.stringify(item);
    const kept = old.get(item.id);
    if (kept && drawnFrom.get(kept)?.source === source) return kept;
    const element = draw(item);
    drawnFrom.set(element, { id: item.id, source });
    return element;
  });
  for (const element of old.values()) if (!elements.includes(element)) element.remove();
  for (const [index, element] of elements.entries()) {
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  }
  if (hadFocus && !list.contains(document.activeElement)) list.focus({ preventScroll: true });
}

/** @param {number} at */
export const clock = (at) => new Date(at).toLocaleTimeString([], { hour: 'numeric', minute: '2-digit' });

/** @param {string} name */
export function avatar(name) {
  const element = h('span', { className: 'avatar', ariaHidden: 'true' }, [...name][0]?.toUpperCase());
  const hue = [...name].reduce((sum, letter) => sum * 31 + letter.charCodeAt(0), 7) % 360;
  element.style.background = `oklch(0.52 0.13 ${hue})`;
  return element;
}

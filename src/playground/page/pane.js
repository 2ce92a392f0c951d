/** @import { Dialog, Pane, Platform, Post, Setup } from '../screen.ts' */
import { avatar, clock, followNewest, h, sync } from './dom.js';
import { act } from './server.js';
import { drawBlocks, inputsIn } from './slack-blocks.js';
import { drawCard } from './teams-card.js';

/**
 * @typedef {object} Hands
 * @property {(label: string, action: string, inputs: Record<string, string>) => void} press
 * @typedef {{ as: string, place: string }} Viewer
 */

export const APP_NAMES = { slack: 'Slack', teams: 'Teams' };
const NOTICE_MS = 6000;
/** A message that arrives this soon after a press is taken for its answer. */
const ANSWER_MS = 1500;

/** @param {string} place */
export const nameOfPlace = (place) =>
  ({ direct: 'Direct chat', home: 'Home', compare: 'Who sees what' })[place] ?? place;

/** Teams has a dialog's heading in its card. @param {HTMLElement} overlay */
const headingIn = (overlay) =>
  (overlay.querySelector('.ac-richTextBlock') ?? overlay.querySelector('h3'))?.textContent;

/**
 * One chat app's window, as one person sees it.
 * @param {Platform} platform
 * @param {Setup} setup
 * @param {Viewer} viewer
 */
export function createPane(platform, setup, viewer) {
  const title = h('span', '');
  const posts = h('div', { className: 'posts', tabIndex: 0, role: 'group', ariaLabel: 'Messages' });
  const notice = h('p', { className: 'notice', role: 'status' });
  const overlay = h('div', { className: 'overlay', tabIndex: -1, hidden: true });
  const input = h('input', {
    ariaLabel: 'Command',
    required: true,
    autocomplete: 'off',
    autocapitalize: 'off',
  });
  const shortcuts = setup.commands[platform].map((text) =>
    h('button', { type: 'button', onclick: () => type(text) }, text),
  );
  const composer = h(
    'form',
    'composer',
    h('div', 'shortcuts', ...shortcuts),
    h('div', 'field', input, h('button', { type: 'submit' }, 'Send')),
  );
  const chat = h('div', 'chat', posts, composer);
  const element = h(
    'section',
    { className: `pane ${platform}`, ariaLabel: APP_NAMES[platform] },
    h('header', '', h('h2', '', APP_NAMES[platform]), title),
    h('div', 'window', chat, overlay, notice),
  );
  const toNewest = followNewest(posts);
  let noticeTimer = 0;
  let shownFor = '';
  let lastPressed = '';
  let answerBy = 0;
  /** @type {string | undefined} */
  let newest;

  /** @param {object} gesture */
  async function send(gesture) {
    notice.textContent = '';
    clearTimeout(noticeTimer);
    answerBy = Number.POSITIVE_INFINITY;
    notice.textContent = (await act({ as: viewer.as, place: viewer.place, platform, ...gesture })) ?? '';
    answerBy = Date.now() + ANSWER_MS;
    noticeTimer = window.setTimeout(() => notice.replaceChildren(), NOTICE_MS);
  }

  /** @param {string} text */
  function type(text) {
    toNewest();
    return send({ kind: 'type', text });
  }

  /** @type {(post: Post) => Hands['press']} */
  const pressOn =
    ({ id, place = viewer.place }) =>
    (label, action, inputs) => {
      lastPressed = label;
      send({ kind: 'press', post: id, place, label, action, inputs });
    };

  /** @param {Post} post */
  function contentOf(post) {
    if (post.card) return drawCard(post.card, pressOn(post));
    return post.blocks ? drawBlocks(post.blocks, setup.names, pressOn(post)) : h('p', 'words', post.text);
  }

  /** @param {Post} post */
  function drawPost(post) {
    const { at, from, onlyYou, place } = post;
    if (at === undefined) return h('article', 'home', contentOf(post));
    const byline = h(
      'p',
      'byline',
      h('b', '', from ?? 'Signoff'),
      !from && platform === 'slack' && h('span', 'badge', 'APP'),
      h('span', '', place ? `in ${place === 'direct' ? 'the direct chat' : place}` : clock(at)),
      onlyYou && h('span', '', 'Only visible to you'),
    );
    const face = from ? avatar(from) : h('img', { className: 'avatar', src: 'icon.svg', alt: '' });
    return h('article', onlyYou ? 'post only-you' : 'post', face, byline, contentOf(post));
  }

  /** @param {Dialog} dialog */
  function drawDialog(dialog) {
    const { submit } = dialog;
    const content = contentOf(dialog);
    const onclick = () => submit && pressOn(dialog)(submit.label, submit.action, inputsIn(content));
    return h(
      'div',
      { className: 'dialog', role: 'dialog', ariaLabel: dialog.title },
      h('header', '', h('h3', '', dialog.title), h('button', { ariaLabel: 'Close', onclick: close }, '×')),
      h('div', { className: 'sheet', tabIndex: 0 }, content),
      submit &&
        h(
          'footer',
          'actions',
          h('button', { className: 'submit', value: submit.action, onclick }, submit.label),
        ),
    );
  }

  const close = () => send({ kind: 'close' });
  overlay.onkeydown = ({ key }) => void (key === 'Escape' && close());
  composer.onsubmit = (event) => {
    event.preventDefault();
    type(input.value);
    input.value = '';
  };

  /**
   * @param {Pane} pane
   * @param {string} caption
   */
  function show({ posts: items, dialog }, caption) {
    const { as, place } = viewer;
    if (shownFor !== `${as} ${place}`) {
      for (const part of [posts, notice, overlay]) part.replaceChildren();
      toNewest();
    }
    shownFor = `${as} ${place}`;
    title.textContent = caption;
    posts.dataset.empty = items
      ? `Nothing here yet for ${as}.`
      : `${as} is not in ${place}, and sees none of it.`;
    composer.hidden = !items || place === 'compare' || (place === 'home' && platform === 'slack');
    const inChannel = platform === 'teams' && place.startsWith('#');
    input.placeholder = `${inChannel ? '/ or @Signoff, then a' : 'Type a'} command`;
    sync(posts, items ?? [], drawPost);
    // Or the refusal of a press on an older card would be below the screen.
    if (newest !== items?.at(-1)?.id && Date.now() < answerBy) toNewest();
    newest = items?.at(-1)?.id;

    const hadFocus = element.contains(document.activeElement);
    const toggled = overlay.hidden === Boolean(dialog);
    overlay.hidden = !dialog;
    chat.inert = Boolean(dialog);
    const [heading, scrolled] = [headingIn(overlay), overlay.querySelector('.sheet')?.scrollTop ?? 0];
    sync(overlay, dialog ? [dialog] : [], drawDialog);
    // A dialog that is drawn again keeps its place, unless it has turned to its next page.
    if (headingIn(overlay) === heading && lastPressed !== 'Next')
      overlay.querySelector('.sheet')?.scrollTo(0, scrolled);
    if (toggled && hadFocus) (dialog ? overlay : posts).focus({ preventScroll: true });
  }

  return { element, show, toNewest, type };
}

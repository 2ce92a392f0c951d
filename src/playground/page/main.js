/** @import { Cue, Platform, Screen, Setup } from '../screen.ts' */
import { avatar, byId, followNewest, h, sync } from './dom.js';
import { setUpOwnCall } from './own-call.js';
import { APP_NAMES, act, createPane, nameOfPlace } from './pane.js';

/** @type {Platform[]} */
const PLATFORMS = ['slack', 'teams'];
/** @type {Setup} */
const setup = await (await fetch('setup')).json();
const viewer = { as: setup.opening.as, place: setup.opening.place };
const { dataset } = document.body;
const panes = PLATFORMS.map((platform) => ({ platform, ...createPane(platform, setup, viewer) }));
/** @type {Map<string, ReturnType<typeof createPane>>} */
const columns = new Map();
/** How many messages each person had seen in each place. @type {Map<string, number>} */
const seen = new Map();
/** @type {EventSource | undefined} */
let live;

/**
 * @param {'as' | 'place'} name
 * @param {string} value
 * @param {import('./dom.js').Child[]} label
 */
function choice(name, value, ...label) {
  const onchange = () => look({ [name]: value });
  return h('label', '', h('input', { type: 'radio', name, value, onchange }), ...label);
}

/** @param {Partial<Cue>} cue */
function look({ as = viewer.as, place = viewer.place, hint }) {
  Object.assign(viewer, { as, place });
  if (hint !== undefined) byId('hint').textContent = hint;
  if (place === 'compare') comparing.hidden = false;
  dataset.place = place;
  for (const radio of document.querySelectorAll('input')) {
    if (radio.type !== 'radio') continue;
    radio.checked = Reflect.get(viewer, radio.name) === radio.value;
    if (radio.checked) radio.parentElement?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
  live?.close();
  // A browser has six connections to a host, so tabs in the background give theirs up.
  if (document.hidden) return;
  live = new EventSource(`live?${new URLSearchParams(viewer)}`);
  live.onmessage = ({ data }) => show(JSON.parse(data));
  live.onerror = () => {
    live?.close();
    byId('gone').hidden = false;
  };
}

/** @param {Screen} screen */
function show(screen) {
  const { as, place } = viewer;
  byId('panes').hidden = place === 'compare';
  byId('comparison').hidden = place !== 'compare';
  if (screen.comparison) compare(screen);
  else {
    for (const { platform, show } of panes) {
      // Teams has no Home tab: the personal chat is the inbox.
      const here = platform === 'teams' && place === 'home' ? 'direct' : place;
      show(screen.panes[platform], `${nameOfPlace(here)} · as ${as}`);
    }
  }
  sync(byId('log'), screen.log, ({ agent, text, tone = '' }) => h('p', tone, h('b', '', agent), ` ${text}`));
  for (const [at, count] of Object.entries(screen.counts)) {
    if (at === place) seen.set(`${as} ${at}`, count);
    const unread = count - (seen.get(`${as} ${at}`) ?? 0);
    badges.get(at)?.replaceChildren(unread > 0 ? String(unread) : '');
  }
}

/** @param {Screen} screen */
function compare({ comparison = [] }) {
  for (const { name, role, panes: theirs } of comparison) {
    for (const platform of PLATFORMS) {
      const key = `${platform} ${name}`;
      const column = columns.get(key) ?? createPane(platform, setup, { as: name, place: 'compare' });
      if (!columns.has(key)) byId('comparison').append(column.element);
      columns.set(key, column);
      column.element.ariaLabel = `${APP_NAMES[platform]} of ${name}`;
      column.show(theirs[platform], `${name}, ${role}`);
    }
  }
}

/** On a narrow screen, and in the comparison, one app shows at a time. @param {string} tab */
function openTab(tab) {
  dataset.tab = tab;
  if (tab in APP_NAMES) dataset.platform = tab;
  for (const button of tabs) button.ariaPressed = String(button.value === tab);
}

/**
 * @param {object} gesture
 * @param {Partial<Cue>} cue
 */
async function direct(gesture, cue) {
  const notice = await act(gesture);
  for (const { toNewest } of panes) toNewest();
  openTab(dataset.platform ?? 'slack');
  look(notice ? { hint: notice } : cue);
}

const badges = new Map([...setup.channels, 'direct'].map((place) => [place, h('span', 'unread')]));
const comparing = choice('place', 'compare', nameOfPlace('compare'));
comparing.hidden = true;
const tabs = Object.entries({ agent: 'Scenes and log', ...APP_NAMES }).map(([value, label]) =>
  h('button', { value, onclick: () => openTab(value) }, label),
);
const scenes = setup.scenes.map((scene) => {
  const button = h('button', '', scene.title);
  button.onclick = () => {
    for (const other of scenes) other.ariaCurrent = String(other === button);
    direct({ kind: 'play', scene: scene.id }, scene);
  };
  return button;
});

byId('people').append(
  ...setup.people.map(({ name, role }) => choice('as', name, avatar(name), h('b', '', name), ` ${role}`)),
);
byId('places').append(
  ...[...badges].map(([place, badge]) => choice('place', place, nameOfPlace(place), badge)),
  choice('place', 'home', nameOfPlace('home')),
  comparing,
);
byId('scenes').append(...scenes);
byId('scenes').hidden = scenes.length === 0;
byId('notes').append(...setup.notes.map((note) => h('li', '', note)));
byId('panes').append(...panes.map(({ element }) => element));
byId('tabs').append(...tabs);
setUpOwnCall(setup, (call) =>
  direct({ kind: 'ask', ...call }, setup.calls.find(({ agent }) => agent === call.agent)?.cue ?? {}),
);
followNewest(byId('log'));
document.addEventListener('visibilitychange', () => look({}));
if (scenes[0]) scenes[0].ariaCurrent = 'true';
openTab('slack');
look(setup.opening);

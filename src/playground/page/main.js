/** @import { Cue, Platform, Screen } from '../screen.ts' */
import { avatar, byId, followNewest, h, sync } from './dom.js';
import { drawHint } from './hint.js';
import { setUpOwnCall } from './own-call.js';
import { APP_NAMES, createPane, nameOfPlace } from './pane.js';
import { act, setup, watch } from './server.js';
import { state } from './state.js';

/** @type {Platform[]} */
const PLATFORMS = ['slack', 'teams'];
const { dataset } = document.body;
const panes = PLATFORMS.map((platform) => ({ platform, ...createPane(platform, setup, state) }));
/** @type {Map<string, ReturnType<typeof createPane>>} */
const columns = new Map();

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
function look({ as = state.as, place = state.place, hint = state.hint }) {
  Object.assign(state, { as, place, hint });
  sync(byId('hint'), [{ id: hint }], () => h('p', '', ...drawHint(hint, hands)));
  if (place === 'compare') comparing.hidden = false;
  dataset.place = place;
  for (const radio of document.querySelectorAll('input')) {
    if (radio.type !== 'radio') continue;
    radio.checked = Reflect.get(state, radio.name) === radio.value;
    if (radio.checked) radio.parentElement?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
  watch(state, show);
}

/** @param {Screen} screen */
function show(screen) {
  const { as, place } = state;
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
  sync(byId('log'), screen.log, drawLogEntry);
  sync(byId('latest'), screen.log.slice(-1), drawLogEntry);
  for (const [at, count] of Object.entries(screen.counts)) {
    if (at === place) state.seen[`${as} ${at}`] = count;
    const unread = count - (state.seen[`${as} ${at}`] ?? 0);
    badges.get(at)?.replaceChildren(unread > 0 ? String(unread) : '');
  }
}

/** @param {Screen['log'][number]} entry */
const drawLogEntry = ({ agent, text, tone }) => h('p', tone ?? '', h('b', '', agent), ` ${text}`);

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
  const platform = PLATFORMS.find((one) => one === tab) ?? state.platform;
  for (const holder of [state, dataset]) Object.assign(holder, { tab, platform });
  for (const button of tabs) button.ariaPressed = String(button.value === tab);
}

/**
 * @param {object} gesture
 * @param {Partial<Cue>} cue
 */
async function direct(gesture, cue) {
  const notice = await act(gesture);
  for (const { toNewest } of panes) toNewest();
  openTab(state.platform);
  look(notice ? { hint: notice } : cue);
}

/** @param {string | undefined} id */
function markScene(id) {
  state.scene = id;
  for (const button of scenes) button.ariaCurrent = String(button.value === id);
}

const hands = {
  /** @param {string} as */
  become: (as) => look({ as }),
  /** @param {string} command */
  type: (command) => panes.find(({ platform }) => platform === state.platform)?.type(command),
};
const badges = new Map([...setup.channels, 'direct'].map((place) => [place, h('span', 'unread')]));
const comparing = choice('place', 'compare', nameOfPlace('compare'));
comparing.hidden = true;
const tabs = Object.entries({ agent: 'Scenes and log', ...APP_NAMES }).map(([value, label]) =>
  h('button', { value, onclick: () => openTab(value) }, label),
);
const scenes = setup.scenes.map((scene) => {
  const button = h('button', { value: scene.id }, scene.title);
  button.onclick = () => {
    markScene(scene.id);
    direct({ kind: 'play', scene: scene.id }, scene);
  };
  return button;
});

byId('people').append(
  ...setup.people.map(({ name, role }) =>
    choice('as', name, avatar(name), h('b', '', name), h('span', 'role', ` ${role}`)),
  ),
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
setUpOwnCall(setup, (call) => {
  markScene(undefined);
  direct({ kind: 'ask', ...call }, setup.calls.find(({ agent }) => agent === call.agent)?.cue ?? {});
});
byId('latest').onclick = () => openTab('agent');
for (const { platform, element } of panes) element.addEventListener('focusin', () => openTab(platform));
followNewest(byId('log'));
document.addEventListener('visibilitychange', () => look({}));
markScene(state.scene);
openTab(state.tab);
look({});

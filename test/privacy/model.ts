import { PEOPLE } from '../support/sample.ts';
import { MEMBERS, NAMED_CHANNELS, WIDE } from './stage.ts';

/** Who may see what, written from docs/privacy.md and sharing no code with the product. */

export const AGENTS = {
  biller: { insiders: ['ana', 'ben'], channel: 'billing', carries: true },
  helper: { insiders: ['ben'], channel: 'support', carries: false },
};

/** People's own agents, whose work has no channel and is for their person alone. */
export const PERSONAL = {
  'coder@ben': { insiders: ['ben'], user: 'ben' },
  'coder@cy': { insiders: ['cy'], user: 'cy' },
};

export const settingsOf = (agent) => AGENTS[agent] ?? PERSONAL[agent];

export const markersIn = (text) => text.toLowerCase().match(/zq\d+x/g) ?? [];

export const only = (...people) => ({ people, places: [] });
export const union = (one, other) => ({
  people: [...one.people, ...other.people],
  places: [...one.places, ...other.places],
});

function ofChannel(channel) {
  const reads = (name) => PEOPLE[name] === 'member' || channel === 'trusting';
  return { people: MEMBERS[channel].filter(reads), places: [channel] };
}

export function ofScope(scope, agent) {
  const [level, name] = scope.split(':');
  if (level === 'channel') return union(ofChannel(name), only(...settingsOf(agent).insiders));
  if (level === 'approvers') return only(...settingsOf(agent).insiders);
  if (level === 'private') return only(name);
  if (level === 'public') return { people: Object.keys(PEOPLE), places: NAMED_CHANNELS, public: true };
  return { people: MEMBERS.random, places: NAMED_CHANNELS.filter((place) => place !== 'trusting') };
}

export class Model {
  markers = new Map();
  tainted = new Set();
  wide = new Set(WIDE);
  seen = new Set();
  read = 0;

  constructor(private readonly stage) {}

  mark(field, audience) {
    const marker = `zq${this.markers.size}x`;
    this.markers.set(marker, { field, ...audience });
    return marker;
  }

  widen(marker, more) {
    const known = this.markers.get(marker);
    Object.assign(known, union(known, more), more.public && { public: true });
  }

  /** Chat shows this field, so someone in its audience must have been sent it by the end. */
  expectShown(...markers) {
    for (const marker of markers) this.markers.get(marker).shown = true;
  }

  /** The audiences of what an agent writes now: `open` where the config shows it, and `close` elsewhere. */
  writing(agent, task) {
    if (task?.private) return { open: only(task.owner), close: only(task.owner) };
    const { insiders, channel, carries, user } = settingsOf(agent);
    const close = only(...insiders, ...(task ? [task.owner] : []));
    const narrowed = user || (this.tainted.has(agent) && (carries || !task));
    return { close, open: narrowed ? close : union(close, ofChannel(task?.channel ?? channel)) };
  }

  makePrivate(agent, task) {
    this.tainted.add(agent);
    if (task) task.private = true;
  }

  allows(marker, { place, person }) {
    const known = this.markers.get(marker);
    if (known.public) return true;
    return place ? known.places.includes(place) && !this.wide.has(place) : known.people.includes(person);
  }

  /** Every marker that went astray in what the simulator has received since the last look. */
  leaks() {
    const traffic = this.stage.traffic(this.read);
    this.read += traffic.length;
    return traffic.flatMap(({ text, ...reader }) =>
      markersIn(text).flatMap((marker) => {
        if (!this.allows(marker, reader))
          return [`${this.markers.get(marker).field} ${marker} went to ${JSON.stringify(reader)} in ${text}`];
        this.seen.add(marker);
        return [];
      }),
    );
  }

  neverShown() {
    const missed = [...this.markers].filter(([marker, { shown }]) => shown && !this.seen.has(marker));
    return missed.map(([marker, { field }]) => `${field} ${marker}`);
  }
}

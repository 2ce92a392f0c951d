import { actionsOf, inputsOf } from '../../src/playground/teams/reading.ts';
import { CHANNELS, idsOf, keyOf, PEOPLE, slackChannel, slackUser, teamsChannel } from '../support/sample.ts';
import { startWorld } from '../support/world.ts';

/** The sample organisation with a conversation of every kind, and all that a simulator received. */

const STAFF = ['ana', 'ben', 'cy'];
const ADDED = {
  vault: { members: STAFF, slack: { kind: 'private' }, teams: { kind: 'private' } },
  huddle: { members: STAFF, slack: { kind: 'group' }, isChat: true },
  pair: { members: ['ben', 'cy'], slack: { kind: 'direct', id: 'DPAIR' }, isChat: true },
  visited: { members: [...STAFF, 'gus'] },
  trusting: { members: [...STAFF, 'gus'] },
  partners: { members: [...STAFF, 'fay'], slack: { shared: 'external' }, teams: { kind: 'shared' } },
  murky: { members: STAFF, slack: { lookupFails: true } },
};

export const MEMBERS = {
  ...CHANNELS,
  ...Object.fromEntries(Object.entries(ADDED).map(([name, { members }]) => [name, members])),
};
export const NAMED_CHANNELS = ['billing', 'support', 'vault', 'visited', 'trusting', 'partners', 'murky'];
/** Those that have outsiders from the start, or might have. */
export const WIDE = ['visited', 'partners', 'murky'];

const anywhere = {
  channels: NAMED_CHANNELS,
  lease: '1000d',
  allowed_tools: ['notes.*', 'users.add', 'signoff.schedule', 'signoff.ask'],
};
const CONFIG = {
  channels: Object.fromEntries(
    NAMED_CHANNELS.map((name) => [
      name,
      {
        slack: slackChannel(name),
        teams: teamsChannel(name),
        ...(name === 'trusting' && { outsiders: 'allowed' }),
      },
    ]),
  ),
  agents: {
    biller: anywhere,
    coder: { ...anywhere, users: ['ben', 'cy'], owner: 'ana', channel: 'billing', approvers: ['requester'] },
    helper: { ...anywhere, key: keyOf('helper'), context: 'per_task', deliver: 'both' },
  },
  tools: {
    'notes.*': { show: ['title'], resource: '/title', schema: { type: 'object' } },
    'users.add': {
      show: 'all',
      schema: { additionalProperties: true, properties: { pin: { writeOnly: true } } },
    },
  },
  rules: [],
};

export async function startStage(on) {
  const world = await startWorld({ on, config: CONFIG });
  return Object.assign(world, (on === 'slack' ? slackStage : teamsStage)(world.chat));
}

/**
 * `traffic` gives each request with who could read it: a `place`, or a `person` privately. An ephemeral
 * reply counts as sent to its place. With neither, nobody was meant to read it.
 */
function slackStage(chat) {
  const { sim } = chat;
  const idOf = (place) => ADDED[place]?.slack?.id ?? slackChannel(place);
  for (const [name, { members, slack }] of Object.entries(ADDED))
    sim.addChannel({ id: idOf(name), name, members: members.map(slackUser), ...slack });
  const readerOf = (conversation, user) => {
    const place = Object.keys(MEMBERS).find((name) => idOf(name) === conversation);
    const [partner] = conversation && !place ? sim.workspace.conversation(conversation).members : [user];
    return place ? { place } : { person: personWith('slack', partner) };
  };
  return {
    traffic: (from) =>
      sim.requests
        .slice(from)
        .map(({ text, conversation, user }) => ({ text, ...readerOf(conversation, user) })),
    cardsIn: (place) => (place === 'pair' ? [] : chat.cards(place)),
    async type(person, place, words) {
      if (place !== 'pair') return chat.as(person).type(place, words);
      const { raw } = chat.as(person);
      const before = raw.modal;
      const { body } = await raw.type(idOf(place), `/signoff ${words}`);
      const answer = body
        ? raw.ephemerals(idOf(place)).at(-1)
        : await sim.until(() => raw.modal !== before && raw.modal);
      return { text: answer.text, buttons: [] };
    },
    buttonsOf: ({ raw }) => raw?.buttons.map(({ label, value }) => ({ label, action: value })) ?? [],
    inputsOf: ({ raw }) =>
      raw.inputs.map(({ id, options }) => ({ id, choices: options?.map(({ value }) => value) })),
    pressAnywhere: (person, screen, action) => chat.as(person).forge(screen, action),
  };
}

function teamsStage(chat) {
  const { sim, channels, people } = chat;
  for (const [name, { members, teams, isChat }] of Object.entries(ADDED)) {
    const options = { id: teamsChannel(name), members: members.map((one) => people[one]), ...teams };
    channels[name] = isChat
      ? sim.addGroupChat(name, { members: options.members })
      : sim.addChannel(name, options);
  }
  sim.faults.add({ on: ['roster', 'member'], conversation: channels.murky.id, status: 403, times: Infinity });
  const cardOf = (raw) => raw?.card ?? raw?.content.card;
  const readerOf = (conversation, user) => {
    const place = Object.keys(channels).find((name) => channels[name].id === conversation);
    const partner = Object.keys(people).find((name) => people[name].chat.id === conversation);
    return place ? { place } : { person: partner ?? personWith('teams', user) };
  };
  return {
    traffic: (from) =>
      sim.log.slice(from).map(({ url, body, conversation, user }) => ({
        text: `${url} ${body}`,
        ...readerOf(conversation, user),
      })),
    cardsIn: chat.cards,
    type: (person, place, words) => chat.as(person).type(place, words),
    buttonsOf: ({ raw }) =>
      (cardOf(raw) ? actionsOf(cardOf(raw)) : []).map(({ title, data }) => ({
        label: title,
        action: data['signoff.action'],
      })),
    inputsOf: ({ raw }) => inputsOf(cardOf(raw)),
    async pressAnywhere(person, { raw }, action) {
      const data = { 'signoff.action': action, type: 'task/fetch' };
      return { raw: (await people[person].invoke(raw, 'task/fetch', data)).dialog };
    },
  };
}

const personWith = (platform, id) => Object.keys(PEOPLE).find((name) => idsOf(name)[platform] === id);

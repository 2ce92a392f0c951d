import { vi } from 'vitest';
import { startSlackSimulator } from '../../src/playground/slack/index.ts';
import { startTeamsSimulator } from '../../src/playground/teams/index.ts';
import { actionsOf } from '../../src/playground/teams/reading.ts';
import { CHANNELS, PEOPLE, slackChannel, slackUser, teamsChannel, teamsUser } from './sample.ts';

/**
 * Slack and Teams behind one set of words, so that a scenario is written once. A place is a channel's
 * name, or `@` and a person's for their direct chat. A screen is one state of a message, dialog or notice:
 * `{ text, buttons, raw }`.
 */

export const PLATFORMS = ['slack', 'teams'];

export const until = (check, timeout = 20_000) => vi.waitFor(check, { timeout, interval: 10 });

const CARD_TITLE =
  /^(Signoff’s config changed|.+ cancel(led)? (\d+ of )?your task|\S+ asks to run |\S+ has a question|From \S+ to |\S+, in task t-|[\w ]+: (a question from |task t-\w+ of |(\S+|a tool from \S+) for |\S+ asks to run ))/;

function withWaiting(chat) {
  return Object.assign(chat, {
    /** Waits for the newest of the bot's messages there whose text has `wanted`. */
    card: (place, wanted = '', timeout = undefined) =>
      until(() => {
        // Each reload tells the admins, and may do so after the card that a test means.
        const cards = chat.cards(place).filter(({ text }) => wanted || !text.includes('config changed'));
        const card = cards.findLast(({ text }) =>
          typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text),
        );
        if (!card)
          throw new Error(
            `No card in ${place} shows ${wanted}:\n${cards.map(({ text }) => text).join('\n---\n')}`,
          );
        return card;
      }, timeout),
  });
}

export async function startSlack({ rateLimits = false, transport = 'http', users = [], ...options } = {}) {
  const sim = await startSlackSimulator({
    users: [...Object.entries(PEOPLE).map(([name, kind]) => ({ id: slackUser(name), name, kind })), ...users],
    channels: Object.entries(CHANNELS).map(([name, members]) => ({
      id: slackChannel(name),
      name,
      members: members.map(slackUser),
    })),
    rateLimits,
    ...options,
  });
  const idOf = (place) =>
    place.startsWith('@') ? sim.as(slackUser(place.slice(1))).direct : slackChannel(place);
  const screenOf = (raw) => ({ text: raw.text, buttons: raw.buttons.map(({ label }) => label), raw });
  const routeOf = (via) => via && { url: `${via.url}/slack/events` };

  function as(name) {
    const person = sim.as(slackUser(name));
    async function answerTo(action) {
      let answer;
      const stop = sim.subscribe((surface) => {
        // The Home tab may be published at any moment, and answers nothing.
        if (surface.kind === 'home') return;
        if (surface.content.user === person.id && surface !== answer && !surface.text.includes('One moment'))
          answer = surface;
      });
      const before = person.modal;
      try {
        const ack = await action();
        if (!ack.ok) throw new Error(`Slack got no ack: ${JSON.stringify(ack)}`);
        return await until(() => {
          if (!answer || answer === before) throw new Error(`${name} got no answer`);
          return screenOf(answer);
        });
      } finally {
        stop();
      }
    }
    const click = (screen, label, { inputs, nth = 0, via } = {}) => {
      const button = screen.raw.buttons.filter((one) => one.label === label)[nth];
      if (!button) throw new Error(`No button "${label}" on:\n${screen.text}`);
      return person.pressButton(screen.raw, button, { fill: inputs, ...routeOf(via) });
    };
    return {
      click,
      press: (screen, label, options) => answerTo(() => click(screen, label, options)),
      forge: (screen, action) => answerTo(() => person.forge(screen.raw, action)),
      type: (place, words, { via } = {}) =>
        answerTo(() => person.type(idOf(place), `/signoff ${words}`, routeOf(via))),
      say: (place, words, options) => answerTo(() => person.say(idOf(place), words, options)),
      raw: person,
    };
  }

  return withWaiting({
    name: 'slack',
    sim,
    env: sim.env(transport),
    as,
    cards: (place) => sim.messages(idOf(place)).map(screenOf),
    actionOf: (screen, label) => screen.raw.buttons.find((button) => button.label === label).value,
    join: (channel, name, { silently = false } = {}) =>
      sim.join(slackChannel(channel), slackUser(name), { silently }),
    share: async (channel) => {
      await sim.join(slackChannel(channel), slackUser('fay'), { silently: true });
      await sim.share(slackChannel(channel));
    },
    outage: () => sim.outage(),
    pointAt: (url) => transport === 'http' && sim.sendTo(`${url}/slack/events`),
    stop: () => sim.close(),
  });
}

export async function startTeams({ rateLimits = false } = {}) {
  const sim = await startTeamsSimulator({ rateLimits });
  const people = Object.fromEntries(
    Object.entries(PEOPLE).map(([name, kind]) => [name, sim.addPerson(name, { kind, id: teamsUser(name) })]),
  );
  const channels = Object.fromEntries(
    Object.entries(CHANNELS).map(([name, members]) => [
      name,
      sim.addChannel(name, { id: teamsChannel(name), members: members.map((one) => people[one]) }),
    ]),
  );
  const conversationOf = (place) => (place.startsWith('@') ? people[place.slice(1)].chat : channels[place]);
  const screenOf = (raw) => ({ text: raw.seen.text, buttons: raw.seen.buttons, raw });
  const routeOf = (via) => via && { botUrl: `${via.url}/api/messages` };

  function as(name) {
    const person = people[name];
    async function answerTo(action, pressed) {
      const { error, dialog, notice, replies: posted } = await action();
      // A card may be posted at the same moment. In a channel, a reply goes in the thread, as a task's cards do.
      const replies = posted.filter(
        ({ thread, conversation, seen }) => (thread || !conversation.teamId) && !CARD_TITLE.test(seen.text),
      );
      if (error) throw new Error(`Teams showed an error: ${error}`);
      if (dialog || replies.length > 0) return screenOf(dialog ?? replies.at(-1));
      return pressed?.replaced() ? screenOf(pressed.raw) : { text: notice ?? '', buttons: [] };
    }
    const click = (screen, label, { inputs, nth, via } = {}) =>
      person.press(screen.raw, label, { inputs, nth, ...routeOf(via) });
    return {
      click,
      press(screen, label, options) {
        const { raw } = screen;
        const { edits } = raw;
        const replaces = /^(Next|Back|Earlier|Later|Yes, .*|Keep (the work|it))$/.test(label);
        return answerTo(() => click(screen, label, options), {
          raw,
          replaced: () => replaces && raw.edits !== edits,
        });
      },
      forge: (screen, action) =>
        answerTo(() => person.invoke(screen.raw, 'adaptiveCard/action', { 'signoff.action': action })),
      type: (place, words, { via } = {}) =>
        answerTo(() => person.say(conversationOf(place), words, routeOf(via))),
      raw: person,
    };
  }

  return withWaiting({
    name: 'teams',
    sim,
    people,
    channels,
    env: sim.env,
    as,
    cards: (place) =>
      conversationOf(place)
        .messages.filter(({ from }) => from === 'bot')
        .map(screenOf),
    actionOf: (screen, label) =>
      actionsOf(screen.raw.card ?? screen.raw.content.card).find(({ title }) => title === label).data[
        'signoff.action'
      ],
    join: (channel, name, { silently = false } = {}) =>
      sim.join(channels[channel], people[name], { silent: silently }),
    share: (channel) => sim.share(channels[channel], [people.fay]),
    outage: () => sim.faults.outage(),
    pointAt: (url) => sim.setBotUrl(`${url}/api/messages`),
    stop: () => sim.stop(),
  });
}

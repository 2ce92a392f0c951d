import { actionsOf } from '../../src/playground/teams/reading.ts';
import { PEOPLE, slackUser, teamsUser } from '../support/sample.ts';
import { now } from './history.ts';
import { markersIn } from './organisation.ts';
import { sender } from './senders.ts';

const CALL_TITLE = /^\W*(\w+ asks to run \S+|[\w ]+: \S+\.\S+ for \w+)/;

export const screenOf = (raw) => {
  const { text, buttons } = raw.seen ?? { text: raw.text, buttons: raw.buttons.map(({ label }) => label) };
  return { text, buttons, raw };
};

/** The words in a button's value, such as `approve` and the call's ref. */
export function wordsOf({ raw }, label) {
  const card = raw.card ?? raw.content.card;
  const value = card
    ? actionsOf(card).find(({ title }) => title === label).data['signoff.action']
    : raw.buttons.find((button) => button.label === label).value;
  return value.split(':').slice(0, -1);
}

/** Follows every message of the bot's on both platforms, and tells `onDrawn` of each new state. */
export function watchScreens({ slack, teams, history }, onDrawn) {
  const messages = new Map();
  const watch = { messages, states: new Set(), dialogOwners: new Map(), changedAt: now(), closedUntil: 0 };

  function drawn(chat, place, raw, edits) {
    const key = `${chat.name}/${place}/${raw.id}`;
    const message = messages.get(key) ?? { chat, place, postedAt: now(), postedBy: sender() };
    const screen = screenOf(raw);
    messages.set(key, Object.assign(message, { screen, edits }));
    watch.changedAt = now();
    watch.states.add(`${key} ${screen.text}`);
    // A card names its call only in its buttons, and it has some when it is posted.
    if (CALL_TITLE.test(screen.text) && screen.buttons.length > 0)
      message.ref ??= wordsOf(screen, screen.buttons[0])[1];
    for (const [, verb, people] of message.ref
      ? screen.text.matchAll(/(Approved|Denied) by ([\w ]+)\./g)
      : []) {
      for (const person of people.split(' and '))
        history.receipts.push({ ref: message.ref, person, vote: verb === 'Denied' ? 'deny' : 'approve' });
    }
    onDrawn(message);
  }
  slack.sim.subscribe((surface) => {
    if (surface.kind === 'modal') watch.dialogOwners.set(surface.id, surface.content.user);
    if (surface.kind !== 'message') return;
    const place = surface.conversation.replace(/^DU/, '@').replace(/^C/, '').toLowerCase();
    drawn(slack, place, surface, surface.content.edits);
  });
  teams.sim.onChange(({ conversation, message }) => {
    if (message?.from !== 'bot') return;
    drawn(
      teams,
      `${conversation.kind === 'personal' ? '@' : ''}${conversation.name}`,
      message,
      message.edits,
    );
  });
  return watch;
}

export const cardsOf = ({ messages }) =>
  [...messages.values()].map(({ chat, screen: { text, buttons }, ...rest }) => ({
    platform: chat.name,
    text,
    buttons,
    ...rest,
  }));

const personWith = (id) =>
  Object.keys(PEOPLE).find((name) => [slackUser(name), teamsUser(name)].includes(id));

/** Searches every byte that the simulators were sent since the last time, whether or not they took it. */
export function sweepTraffic({ slack, teams, history }, watch) {
  const { dialogOwners } = watch;
  const note = (text, to) => history.disclosures.push(...markersIn(text).map((found) => ({ ...found, to })));
  for (const { text, args, conversation, user = dialogOwners.get(args.view_id) } of slack.sim.requests.splice(
    0,
  )) {
    // An ephemeral message in a channel counts as sent to the channel.
    const reader = conversation ? /^D(\w+)/.exec(conversation)?.[1] : user;
    note(text, personWith(reader) ?? `Slack’s ${conversation}`);
  }
  for (const { body, conversation, user, at, retryAfterSeconds = 0 } of teams.sim.log.splice(0)) {
    note(body, personWith(user) ?? `Teams’ ${conversation}`);
    // A conversation that has used up its hour's sends cannot change until then, so silence is no fault.
    if (retryAfterSeconds > 0)
      watch.closedUntil = Math.max(watch.closedUntil, now() + at + retryAfterSeconds * 1_000 - Date.now());
  }
}

import { ACTION_KEY } from '../teams/render-buttons.ts';
import type { Cast } from './cast.ts';
import { CHANGED, type ChatApp, type Post } from './screen.ts';
import { cardOnPhone } from './teams/clients.ts';
import { type Dialog, type Message, type Person, startTeamsSimulator } from './teams/index.ts';
import { actionsOf } from './teams/reading.ts';

/** The simulated Teams, with the cast in it. Dialogs live in the client, so they are kept here. */
export async function startTeamsApp(cast: Cast, onChange: () => void) {
  const simulator = await startTeamsSimulator({ log: false });
  const people = new Map(
    cast.people.map(({ name, teams, guest }) => [
      name,
      simulator.addPerson(name, { id: teams, kind: guest ? 'guest' : 'member' }),
    ]),
  );
  const as = (person: string) => people.get(person) as Person;
  const channels = new Map(
    cast.channels.map(({ name, teams, members }) => [
      `#${name}`,
      simulator.addChannel(name, { id: teams, members: members.map(as) }),
    ]),
  );
  const dialogs = new Map<string, Dialog | undefined>();
  const postedAt = new WeakMap<Message, number>();
  simulator.onChange((change) => {
    if (change.type === 'posted') postedAt.set(change.message, Date.now());
    onChange();
  });

  function conversationOf(person: string, place: string) {
    const conversation = place.startsWith('#') ? channels.get(place) : as(person).chat;
    return conversation?.membership.members.has(as(person)) ? conversation : undefined;
  }

  const postOf = (message: Message): Post => ({
    id: message.id,
    at: postedAt.get(message),
    from: message.from === 'bot' ? undefined : message.from.name,
    onlyYou: message.onlyFor !== undefined,
    text: message.content.text,
    card: message.content.card && cardOnPhone(message.content.card),
  });

  function show(person: string, dialog: Dialog | undefined): void {
    dialogs.set(person, dialog);
    onChange();
  }

  const app: ChatApp = {
    posts: (person, place) =>
      conversationOf(person, place)
        ?.messages.filter((message) => message.isShownTo(as(person)))
        .map(postOf),

    dialog(person) {
      const shown = dialogs.get(person);
      return shown && { id: 'dialog', title: 'Signoff', card: cardOnPhone(shown.card) };
    },

    async press(person, place, { post, label, action, inputs }) {
      const message = conversationOf(person, place)?.messages.find(({ id }) => id === post);
      const target = message ?? (post === 'dialog' ? dialogs.get(person) : undefined);
      if (!target) return CHANGED;
      const card = 'card' in target ? target.card : target.content.card;
      const nth = (card ? actionsOf(card) : [])
        .filter(({ title }) => title === label)
        .findIndex((one) => 'data' in one && one.data?.[ACTION_KEY] === action);
      if (nth < 0) return CHANGED;
      const { error, dialog, notice, activity } = await as(person).press(target, label, { inputs, nth });
      if (error || activity.name === 'adaptiveCard/action') return error ?? notice;
      show(person, dialog);
      return undefined;
    },

    async type(person, place, text) {
      const conversation = conversationOf(person, place);
      if (!conversation) return `${person} is not in ${place}.`;
      const slashed = place.startsWith('#') && /^\s*\/(.*)/s.exec(text)?.[1];
      if (slashed) return (await as(person).slash(conversation, slashed)).error;
      return (await as(person).say(conversation, text.replace(/^\s*@signoff\s*/i, ''))).error;
    },

    command: (person, words) => app.type(person, 'direct', words),
    closeDialog: (person) => show(person, undefined),
  };
  /** Has the person's client refresh the cards in their personal chat, as it does when they come into view. */
  const lookAtChat = (person: string) =>
    Promise.all(as(person).chat.messages.map((message) => as(person).look(message)));
  return { ...app, lookAtChat, env: simulator.env, setBotUrl: simulator.setBotUrl, stop: simulator.stop };
}

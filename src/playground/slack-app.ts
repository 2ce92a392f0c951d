import { slashCommands } from '../slack/wiring.ts';
import type { Cast } from './cast.ts';
import { CHANGED, type ChatApp, type Post } from './screen.ts';
import { startSlackSimulator } from './slack/index.ts';
import type { Surface } from './slack/surface.ts';

const NO_ANSWER = 'Signoff did not answer within Slack’s three seconds. Try again.';

const postOf = ({ id, kind, blocks, preview }: Surface): Post => ({
  id,
  at: Number(id) * 1000,
  onlyYou: kind === 'ephemeral',
  ...(blocks.length > 0 ? { blocks } : { text: preview }),
});

/** The simulated Slack, over Socket Mode, with the cast in it. */
export async function startSlackApp(cast: Cast, commandPrefix: string, onChange: () => void) {
  const ids = new Map(cast.people.map(({ name, slack }) => [name, slack]));
  const simulator = await startSlackSimulator({
    users: cast.people.map(({ name, slack, guest }) => ({
      id: slack,
      name,
      kind: guest ? 'guest' : 'member',
    })),
    channels: cast.channels.map(({ name, slack, members }) => ({
      id: slack,
      name,
      members: members.flatMap((member) => ids.get(member) ?? []),
    })),
    groups: Object.fromEntries(cast.groups.map(({ id, members }) => [id, members])),
    rateLimits: true,
    log: false,
  });
  simulator.subscribe(onChange);
  const commands = slashCommands(commandPrefix).map(({ command }) => command);
  const as = (person: string) => simulator.as(ids.get(person) ?? person);

  function conversationOf(person: string, place: string): string | undefined {
    if (!place.startsWith('#')) return as(person).direct;
    return cast.channels.find(({ name, members }) => `#${name}` === place && members.includes(person))?.slack;
  }

  function surfacesIn(person: string, place: string): Surface[] | undefined {
    const conversation = conversationOf(person, place);
    return conversation === undefined ? undefined : as(person).messages(conversation);
  }

  const app: ChatApp = {
    posts(person, place) {
      if (place !== 'home') return surfacesIn(person, place)?.map(postOf);
      const { home } = as(person);
      return home ? [{ id: 'home', blocks: home.blocks }] : [];
    },

    dialog(person) {
      const { modal } = as(person);
      const view = modal?.content.view;
      if (view?.type !== 'modal') return undefined;
      const submit = view.submit && { label: view.submit.text, action: view.private_metadata ?? '' };
      return { id: 'dialog', title: view.title.text, blocks: view.blocks, submit };
    },

    async press(person, place, { post, label, action, inputs }) {
      const user = as(person);
      const views: Record<string, Surface | undefined> = { dialog: user.modal, home: user.home };
      const surface = views[post] ?? surfacesIn(person, place)?.find(({ id }) => id === post);
      const button = surface?.buttons.find((one) => one.label === label && one.value === action);
      if (!surface || !button) return CHANGED;
      return (await user.pressButton(surface, button, { fill: inputs })).ok ? undefined : NO_ANSWER;
    },

    async type(person, place, text) {
      const conversation = conversationOf(person, place);
      if (!conversation) return `${person} is not in ${place}.`;
      const line = text.trim().replace(/^\S+/, (command) => command.toLowerCase());
      if (!line.startsWith('/')) {
        const ack = await as(person).say(conversation, line);
        if (!ack) return 'In a channel, Signoff hears only slash commands and mentions. Try @Signoff help.';
        return ack.ok ? undefined : NO_ANSWER;
      }
      if (!commands.includes(line.split(/\s/)[0] ?? ''))
        return `Slack has no such command. Try ${commands[0]} help.`;
      return (await as(person).type(conversation, line)).ok ? undefined : NO_ANSWER;
    },

    command: (person, words) => app.type(person, 'direct', `/${commandPrefix}${words}`),
    closeDialog: (person) => as(person).closeModal(),
  };
  return {
    ...app,
    env: simulator.env('socket'),
    openHome: (person: string) => as(person).openHome(),
    stop: () => simulator.close(),
  };
}

import { matchesAny, mayOverlap } from '../policy/patterns.ts';
import type { Verb } from '../rules/controls.ts';
import { isAdmin } from '../rules/rights.ts';
import { COMMANDS, commandMeantBy } from './command-table.ts';
import { whatWasMeant } from './controls/meant.ts';
import { COMMAND_OF } from './controls/offers.ts';
import { picker } from './controls/picker.ts';
import type { CommandHandler, Feature, Visit } from './feature.ts';
import { aside, listed, present, text } from './layout/words.ts';
import type { Reply } from './platform.ts';
import { typed } from './typed.ts';
import type { Block, View } from './view.ts';

function help(visit: Visit, ...lead: Block[]): View {
  const blocks = [
    ...lead,
    ...COMMANDS.map(({ name, summary }) => text(typed(visit, name), `\n${summary}`)),
    aside('Leave out the name and you get buttons. No control implies another.'),
  ];
  return { title: 'Signoff commands', blocks };
}

/** For a first word that is no command. One that stands for a control gets that control's buttons, and does nothing. */
export async function unknownCommand(visit: Visit, word: string, rest: string): Promise<Reply> {
  const meant = commandMeantBy(word);
  const lead = present(
    text({ bold: 'That is not a command, and nothing was changed.' }),
    meant && text('Did you mean ', typed(visit, meant), '?'),
  );
  const verb = (Object.keys(COMMAND_OF) as Verb[]).find((one) => COMMAND_OF[one] === meant);
  if (!verb) return { kind: 'message', refused: true, view: help(visit, ...lead) };
  const pointer = await whatWasMeant(visit, verb, rest);
  if (pointer.length === 0) return picker(visit, verb, '', lead);
  return { kind: 'message', refused: true, view: { title: 'That is not a command', blocks: pointer } };
}

const whoami: CommandHandler = async ({ core: { rulebook }, person, sender }) => {
  const { directory, config } = rulebook;
  const isAmong = (names: readonly string[]) => directory.peopleIn(names).includes(person);
  const agentsWhere = (test: (agent: (typeof config.agents)[string], name: string) => boolean) =>
    Object.entries(config.agents).flatMap(([name, agent]) => (test(agent, name) ? [name] : []));
  const approvesFor = agentsWhere(({ approvers }) => isAmong(approvers));
  const isAskedByRule = (agent: string) =>
    config.rules.some(
      ({ agents = ['*'], tools, approvers = [], escalate_to = [] }) =>
        isAmong([...approvers, ...escalate_to]) &&
        matchesAny(agents, agent) &&
        tools.some((tool) => rulebook.agent(agent)?.allowed_tools.some((own) => mayOverlap(own, tool))),
    );
  const facts = {
    'Your id': sender ? [sender.user] : [],
    Roles: present(isAdmin(rulebook, person) && 'admin', isAmong(config.operators) && 'operator'),
    Groups: Object.keys(config.groups).filter((group) => isAmong([group])),
    'You own': agentsWhere(({ owner }) => owner === person),
    'You may connect': agentsWhere((_, name) => rulebook.isUser(name, person)),
    'You approve for': approvesFor,
    'You approve some calls of': agentsWhere((_, name) => !approvesFor.includes(name) && isAskedByRule(name)),
  };
  const fields = Object.entries(facts).flatMap(([name, items]) =>
    items.length > 0 ? [{ name, value: [listed(items)] }] : [],
  );
  const named = directory.isNamed(person);
  const blocks = present<Block>(
    { type: 'fields', fields },
    !named &&
      sender &&
      text('To be known by name, have an admin add this under people: ', {
        code: `your-name: { ${sender.platform}: ${sender.user} }`,
      }),
  );
  return {
    kind: 'message',
    view: { title: named ? `You are ${person}` : 'The config does not name you', blocks },
  };
};

export const basics: Feature = {
  commands: { help: async (visit) => ({ kind: 'message', view: help(visit) }), whoami },
};

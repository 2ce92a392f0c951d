import { nearest } from '../config/suggest.ts';
import { isAdmin } from '../rules/rights.ts';
import { COMMANDS, UMBRELLA } from './command-table.ts';
import type { CommandHandler, Feature, Visit } from './feature.ts';
import { aside, listed, present, text } from './layout/words.ts';
import type { Reply } from './platform.ts';
import type { Block } from './view.ts';

/** A command as this person would type it. */
function typed({ core, sender }: Visit, { name, slash, usage }: (typeof COMMANDS)[number]): string {
  const prefix = `/${core.rulebook.config.command_prefix}`;
  const inSlack = slash ? `${prefix}${name}` : `${prefix}${UMBRELLA.name} ${name}`;
  return `${sender?.platform === 'slack' ? inSlack : name} ${usage}`.trim();
}

export function help(visit: Visit, unknownWord?: string): Reply {
  const meant = COMMANDS.find(
    ({ name }) =>
      name ===
      nearest(
        unknownWord ?? '',
        COMMANDS.map((one) => one.name),
      ),
  );
  const blocks = present(
    unknownWord !== undefined && text({ bold: 'That is not a command, and nothing was changed.' }),
    meant && text('Did you mean ', { code: typed(visit, meant) }, '?'),
    ...COMMANDS.map((command) => text({ code: typed(visit, command) }, ` ${command.summary}`)),
    aside('Leave out the name and you get buttons. No control implies another.'),
  );
  return { kind: 'message', refused: unknownWord !== undefined, view: { title: 'Signoff commands', blocks } };
}

const whoami: CommandHandler = async ({ core: { rulebook }, person, sender }) => {
  const { directory, config } = rulebook;
  const isAmong = (names: readonly string[]) => directory.peopleIn(names).includes(person);
  const agentsWhere = (test: (agent: (typeof config.agents)[string]) => boolean) =>
    Object.entries(config.agents).flatMap(([name, agent]) => (test(agent) ? [name] : []));
  const facts = {
    'Your id': sender ? [sender.user] : [],
    Roles: present(isAdmin(rulebook, person) && 'admin', isAmong(config.operators) && 'operator'),
    Groups: Object.keys(config.groups).filter((group) => isAmong([group])),
    'You own': agentsWhere(({ owner }) => owner === person),
    'You approve for': agentsWhere(({ approvers }) => isAmong(approvers)),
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

export const basics: Feature = { commands: { help: async (visit) => help(visit), whoami } };

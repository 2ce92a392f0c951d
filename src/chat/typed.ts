import { COMMANDS, type CommandName, UMBRELLA } from './command-table.ts';
import type { Visit } from './feature.ts';
import type { Span } from './view.ts';

/** A command as this person would type it, in Slack, in Teams or at a terminal. By default, with its usage. */
export function typed({ core, sender }: Visit, name: CommandName, words?: string): Span {
  const { slash, usage } = COMMANDS.find((command) => command.name === name) ?? {};
  const prefix = `/${core.rulebook.config.command_prefix}`;
  const inSlack = slash ? prefix : `${prefix}${UMBRELLA.name} `;
  const start = sender ? { slack: inSlack, teams: '' }[sender.platform] : `${UMBRELLA.name} `;
  return { code: `${start}${name} ${words ?? usage}`.trim() };
}

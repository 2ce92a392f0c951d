import { COMMANDS, UMBRELLA } from '../chat/command-table.ts';

/** Every scope that the bot asks for, with what fails without it. */
export const SCOPES = {
  commands: 'receive slash commands',
  'chat:write': 'post and edit cards',
  'app_mentions:read': 'take a command that mentions it, as in a thread',
  'im:write': 'ask people by direct message',
  'users:read': 'tell members from guests and people of other organisations',
  'usergroups:read': 'see who is in a user group',
  'channels:read': 'see who reads a public channel',
  'groups:read': 'see who reads a private channel',
  'mpim:read': 'see who reads a group message',
  'im:read': 'tell its own direct messages from other people’s',
  'channels:history': 'find its own card in a public channel after a crash',
  'groups:history': 'find its own card in a private channel after a crash',
  'im:history': 'take commands in its direct chat, or find its own card there after a crash',
} as const;

/** Without these, only a convenience is missing. */
export const OPTIONAL_SCOPES: (keyof typeof SCOPES)[] = ['app_mentions:read'];

/** Every event that the bot subscribes to. The listeners must cover this list, or they do not compile. */
export const EVENTS = [
  'app_home_opened',
  'app_mention',
  'message.im',
  'member_joined_channel',
  'member_left_channel',
  'channel_shared',
  'channel_unshared',
  'channel_id_changed',
  'user_change',
  'subteam_members_changed',
] as const;

export const EVENTS_PATH = '/slack/events';

/** Every slash command. `verb` is the word that it stands for, which `/signoff` takes from its text. */
export function slashCommands(prefix: string) {
  return [UMBRELLA, ...COMMANDS.filter(({ slash }) => slash)].map(({ name, usage, summary }) => ({
    command: `/${prefix}${name}`,
    verb: name === UMBRELLA.name ? '' : name,
    usage,
    summary,
  }));
}

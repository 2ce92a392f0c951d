import { WebClient } from '@slack/web-api';
import { present } from '../chat/layout/words.ts';
import type { Config } from '../config/schema/index.ts';
import type { Client, SlackSettings } from './client.ts';
import type { Conversations } from './conversations.ts';
import { toDeliveryError } from './errors.ts';
import type { Organisation } from './organisation.ts';
import type { People } from './people.ts';
import { OPTIONAL_SCOPES, SCOPES } from './wiring.ts';

interface Parts {
  settings: SlackSettings;
  client: Client;
  organisation: Organisation;
  people: People;
  conversations: Conversations;
}

type Problem = string | undefined;

/** Stands for a lookup that was turned away, so that a large config gets one sentence and not hundreds. */
const RATE_LIMITED = 'ratelimited';

const unchecked = (count: number) =>
  `Slack’s rate limits left ${count} of the config’s channels and people unchecked. It describes about 50 channels and 100 people a minute.`;

const TOKEN_FIXES = {
  SLACK_BOT_TOKEN: 'Copy the Bot User OAuth Token (xoxb-…) from the app’s OAuth & Permissions page.',
  SLACK_APP_TOKEN:
    'Generate an app-level token (xapp-…) with the scope connections:write on the app’s Basic Information page.',
};

export function tokenProblem(name: keyof typeof TOKEN_FIXES, error: unknown): string {
  const { failure, code } = toDeliveryError(error);
  if (failure === 'refused') return `Slack refused ${name} (${code}). ${TOKEN_FIXES[name]}`;
  return `Slack could not be reached (${code}). Check the network, and SLACK_API_URL if it is set.`;
}

export async function diagnose(parts: Parts, config: Config): Promise<string[]> {
  const { settings, client, organisation, people } = parts;
  if (settings.botToken.startsWith('xoxp-')) {
    return [`SLACK_BOT_TOKEN is a person’s token. ${TOKEN_FIXES.SLACK_BOT_TOKEN}`];
  }
  let granted: string[] | undefined;
  try {
    granted = (await organisation.identity()).response_metadata?.scopes;
  } catch (error) {
    return [tokenProblem('SLACK_BOT_TOKEN', error)];
  }
  const named = Object.entries(config.people).flatMap(([name, { slack }]) =>
    slack ? [{ name, slack }] : [],
  );
  // Reads many people from the directory, where asking for each would meet the rate limit.
  await people.widest(named.map(({ slack }) => slack)).catch(() => {});
  const problems = await Promise.all([
    ...missingScopes(granted),
    checkWorkspaces(parts),
    settings.appToken && checkAppToken(settings.appToken, client),
    ...named.map(({ name, slack }) => checkPerson(parts, `${name} (${slack})`, slack)),
    checkGroups(parts, config),
    ...Object.entries(config.channels).map(
      ([name, { slack, outsiders }]) => slack && checkChannel(parts, `${name} (${slack})`, slack, outsiders),
    ),
  ]);
  const found = problems.flat().filter((problem) => typeof problem === 'string');
  const skipped = found.filter((problem) => problem === RATE_LIMITED).length;
  return [
    ...found.filter((problem) => problem !== RATE_LIMITED),
    ...present(skipped > 0 && unchecked(skipped)),
  ];
}

export const lacksScope = (scope: keyof typeof SCOPES): string =>
  `The Slack app lacks the scope ${scope}, so it cannot ${SCOPES[scope]}. Paste the output of signoff manifest slack under App Manifest, and reinstall the app.`;

function missingScopes(granted: string[] | undefined): string[] {
  return (Object.keys(SCOPES) as (keyof typeof SCOPES)[])
    .filter((scope) => granted && !granted.includes(scope) && !OPTIONAL_SCOPES.includes(scope))
    .map(lacksScope);
}

function checkWorkspaces({ organisation }: Parts): Promise<Problem> {
  const none =
    'The Slack app is installed for the organisation, but in no workspace. Have an Org Admin add it to workspaces, under Integrations in the admin dashboard.';
  return organisation.workspaces().then(
    ({ length }) => (length === 0 ? none : undefined),
    (error) => lookupProblem('its workspaces', error),
  );
}

function checkAppToken(appToken: string, { options }: Client): Promise<Problem> {
  return new WebClient(appToken, options).apps.connections.open().then(
    () => undefined,
    (error) => tokenProblem('SLACK_APP_TOKEN', error),
  );
}

/** A missing scope has been reported already, once. */
function lookupProblem(subject: string, error: unknown, unknown?: string): Problem {
  const { code } = toDeliveryError(error);
  if (code === 'missing_scope') return undefined;
  if (code === RATE_LIMITED) return code;
  if (unknown && code.endsWith('_not_found')) return unknown;
  return `Slack would not describe ${subject}: ${code}.`;
}

async function checkPerson({ people }: Parts, who: string, id: string): Promise<Problem> {
  try {
    const membership = await people.membership(id);
    if (membership === 'deactivated') return `${who} is deactivated in Slack. Remove them from people.`;
    if (membership !== 'foreigner') return undefined;
    return `${who} belongs to another organisation in Slack, so can never answer. Remove them from people.`;
  } catch (error) {
    return lookupProblem(who, error, `Slack does not know ${who}. Use “Copy member ID” in their profile.`);
  }
}

async function checkGroups({ organisation }: Parts, { groups }: Config): Promise<Problem[]> {
  const named = Object.entries(groups).flatMap(([name, group]) =>
    'slack_group' in group
      ? { id: group.slack_group, group: `the user group ${name} (${group.slack_group})` }
      : [],
  );
  if (named.length === 0) return [];
  try {
    const members = await organisation.userGroups();
    return named.map(({ id, group }) => {
      if (!members.has(id)) return `Slack does not know ${group}. Use “Copy group ID” in its menu.`;
      return members.get(id)?.length ? undefined : `Nobody is in ${group}. Add people to it in Slack.`;
    });
  } catch (error) {
    return [lookupProblem('its user groups', error)];
  }
}

async function checkChannel(parts: Parts, name: string, id: string, outsiders?: 'allowed'): Promise<Problem> {
  const channel = `the channel ${name}`;
  const invite = 'Type /invite @Signoff there.';
  try {
    const info = await parts.conversations.describe(id);
    if (info.is_archived) return `Slack has archived ${channel}. Unarchive it or name another.`;
    if (info.is_im || info.is_mpim)
      return `In Slack, ${channel} is a direct message. Name a channel instead.`;
    if (info.is_member === false) return `The bot is not in ${channel}. ${invite}`;
  } catch (error) {
    return lookupProblem(
      channel,
      error,
      `The bot cannot see ${channel}. Check its ID, which sharing can change. Is it private? ${invite}`,
    );
  }
  const readers = await parts.conversations.readers(id);
  if (outsiders || readers !== 'guests') return undefined;
  return `Guests can read ${channel}, so its cards show no arguments. To trust them, set outsiders: allowed on the channel.`;
}

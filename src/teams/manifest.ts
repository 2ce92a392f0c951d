import { readFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { COMMANDS, type CommandName, UMBRELLA } from '../chat/command-table.ts';

const SCOPES = ['personal', 'team', 'groupChat'];

/** A menu holds at most twelve commands: these and Slack's slash commands. `help` lists the rest. */
const ALSO_IN_MENU: CommandName[] = ['start', 'memory', 'whoami', 'help'];

export interface ManifestOptions {
  appId: string;
  /** Your own page about this installation. Teams wants a website, a privacy notice and terms of use. */
  url?: string;
  /** False for a tenant that does not take the schema which brought slash commands. Default true. */
  slashCommands?: boolean;
}

const MENU = COMMANDS.filter(({ name, slash }) => slash || ALSO_IN_MENU.includes(name)).map(
  ({ name, usage, summary }) => ({
    title: name,
    description: usage ? `${summary}: ${name} ${usage}` : summary,
  }),
);

/** Teams takes an update only if its version is higher, so the version is the day and second of its making. */
function versionAt(time: number): string {
  const day = new Date(time).toISOString().slice(0, 10).replaceAll('-', '');
  return `1.${day}.${Math.floor(time / 1_000) % 86_400}`;
}

export function teamsManifest({ appId, url = 'https://example.com', slashCommands = true }: ManifestOptions) {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(appId)) {
    throw new Error('The Teams app id must be the bot’s Microsoft App ID, which is a GUID');
  }
  const schema = slashCommands ? '1.29' : '1.25';
  const slashMenu = { scopes: ['team', 'groupChat'], triggers: ['slash'], commands: MENU };
  return {
    $schema: `https://developer.microsoft.com/json-schemas/teams/v${schema}/MicrosoftTeams.schema.json`,
    manifestVersion: schema,
    version: versionAt(Date.now()),
    id: appId,
    name: { short: 'Signoff', full: 'Signoff for AI agents' },
    description: {
      short: UMBRELLA.summary,
      full: 'Signoff asks you before an AI agent does something that matters, and lets you pause or cancel its work from chat.',
    },
    developer: { name: 'Signoff', websiteUrl: url, privacyUrl: url, termsOfUseUrl: url },
    icons: { color: 'color.png', outline: 'outline.png' },
    accentColor: '#1B6B4F',
    bots: [
      {
        botId: appId,
        scopes: SCOPES,
        ...(slashCommands && { supportsTargetedMessages: true }),
        commandLists: [{ scopes: SCOPES, commands: MENU }, ...(slashCommands ? [slashMenu] : [])],
      },
    ],
    permissions: ['identity', 'messageTeamMembers'],
    supportsChannelFeatures: 'tier1',
    // Without this permission, Teams does not say who joins a private or shared channel. `resource` must only be set.
    webApplicationInfo: { id: appId, resource: `api://botid-${appId}` },
    authorization: {
      permissions: { resourceSpecific: [{ name: 'ChannelMember.Read.Group', type: 'Application' }] },
    },
    validDomains: [],
  };
}

const icon = (name: string) => readFileSync(new URL(`../../manifests/teams/${name}`, import.meta.url));

/** The zip that a Teams admin uploads. */
export function teamsPackage(options: ManifestOptions): Buffer {
  const manifest = teamsManifest(options);
  return Buffer.from(
    zipSync({
      'manifest.json': Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`),
      ...Object.fromEntries(Object.values(manifest.icons).map((name) => [name, icon(name)])),
    }),
  );
}

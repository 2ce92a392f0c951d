import { readFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { COMMANDS, type CommandName, UMBRELLA } from '../chat/command-table.ts';

const VERSION = '1.25';
const SCOPES = ['personal', 'team', 'groupChat'];

/** A menu holds at most twelve commands: these and Slack's slash commands. `help` lists the rest. */
const ALSO_IN_MENU: CommandName[] = ['start', 'memory', 'whoami', 'help'];

export interface ManifestOptions {
  appId: string;
  /** Your own page about this installation. Teams wants a website, a privacy notice and terms of use. */
  url?: string;
}

const MENU = COMMANDS.filter(({ name, slash }) => slash || ALSO_IN_MENU.includes(name)).map(
  ({ name, usage, summary }) => ({
    title: name,
    description: usage ? `${summary}: ${name} ${usage}` : summary,
  }),
);

export function teamsManifest({ appId, url = 'https://example.com' }: ManifestOptions) {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(appId)) {
    throw new Error('The Teams app id must be the bot’s Microsoft App ID, which is a GUID');
  }
  return {
    $schema: `https://developer.microsoft.com/json-schemas/teams/v${VERSION}/MicrosoftTeams.schema.json`,
    manifestVersion: VERSION,
    version: '1.0.0',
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
        commandLists: [{ scopes: SCOPES, commands: MENU }],
      },
    ],
    permissions: ['identity', 'messageTeamMembers'],
    supportsChannelFeatures: 'tier1',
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

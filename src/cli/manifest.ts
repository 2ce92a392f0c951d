import { existsSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { loadConfig } from '../config/load.ts';
import { url } from '../config/schema/primitives.ts';
import { loadEnv } from '../config/settings.ts';
import { newAppLink, slackManifest } from '../slack/manifest.ts';
import { teamsPackage } from '../teams/manifest.ts';

const USAGE = `Usage: signoff manifest slack [--url URL] [--link]
       signoff manifest teams [--url URL] [--app-id ID] [--out FILE] [--no-slash]

Prints the Slack app's manifest, or writes the zip that a Teams admin uploads.

  --url URL    Where Signoff is reached. Without it, Slack uses Socket Mode
  --link       Print the link that creates the Slack app from the manifest
  --app-id ID  The bot's app id. Defaults to TEAMS_APP_ID
  --out FILE   Defaults to signoff-teams.zip
  --no-slash   Leaves out Teams' slash commands, for a tenant that refuses them`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      url: { type: 'string' },
      link: { type: 'boolean' },
      'app-id': { type: 'string' },
      out: { type: 'string', default: 'signoff-teams.zip' },
      'no-slash': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  const platform = positionals[0]?.toLowerCase();
  if (values.help || (platform !== 'slack' && platform !== 'teams')) {
    console.log(USAGE);
    return values.help ? 0 : 2;
  }
  const address = url.optional().safeParse(values.url);
  if (address.error) throw new Error(`--url: ${address.error.issues[0]?.message}`);
  const env = loadEnv(process.cwd());

  if (platform === 'slack') {
    const configPath = env.SIGNOFF_CONFIG || 'signoff.yaml';
    const commandPrefix = existsSync(configPath) ? loadConfig(configPath, env).config.command_prefix : '';
    const manifest = slackManifest({ commandPrefix, url: address.data });
    console.log(values.link ? newAppLink(manifest) : JSON.stringify(manifest, null, 2));
    return 0;
  }
  const appId = (values['app-id'] ?? env.TEAMS_APP_ID)?.trim();
  if (!appId) throw new Error('Set TEAMS_APP_ID, or pass --app-id.');
  writeFileSync(values.out, teamsPackage({ appId, url: address.data, slashCommands: !values['no-slash'] }));
  console.log(`Wrote ${values.out}. Upload it in the Teams admin center, under Manage apps.`);
  return 0;
}

import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { editorSchema } from '../config/editor-schema.ts';
import { ConfigError } from '../config/errors.ts';
import { person } from '../config/schema/people.ts';
import { url } from '../config/schema/primitives.ts';
import { readText } from '../config/text-file.ts';
import { parseYaml } from '../config/yaml-file.ts';
import { valueAt } from '../policy/pointer.ts';
import { newAppLink, slackManifest } from '../slack/manifest.ts';
import type { McpDraft } from './init-mcp.ts';
import { PLACEHOLDER_USER, STARTER_AGENT, starterConfig, starterEnv } from './starter.ts';

const USAGE = `Usage: signoff init [FOLDER] [--slack-user ID] [--url URL] [--mcp COMMAND [--name NAME]]

Writes a starter signoff.yaml, a .env with fresh keys and the Slack manifest, and prints the link that
creates the Slack app. Overwrites nothing.

  --slack-user ID  Your Slack member ID, to make you the first approver
  --url URL        Where Slack can reach Signoff. Leave out for Socket Mode, which needs no public URL
  --mcp COMMAND    Starts this MCP server, or reaches its URL, and drafts entries, rules and tests for its tools.
                   Beside a signoff.yaml that exists, it writes a copy of that with the server in it
  --name NAME      What to call that server. Its tools are named NAME.TOOL`;

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      'slack-user': { type: 'string' },
      url: { type: 'string' },
      mcp: { type: 'string' },
      name: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help || positionals.length > 1) {
    console.log(USAGE);
    return values.help ? 0 : 2;
  }
  const [folder = '.'] = positionals;
  const user = values['slack-user']?.trim();
  const problems = [
    ...(person.safeParse({ slack: user }).error?.issues ?? []).map(
      ({ message }) => `--slack-user: ${message}`,
    ),
    ...(url.optional().safeParse(values.url).error?.issues ?? []).map(({ message }) => `--url: ${message}`),
  ];
  if (values.name !== undefined && values.mcp === undefined) problems.push('--name goes with --mcp');
  if (problems.length > 0) throw new ConfigError(problems);

  mkdirSync(folder, { recursive: true });
  const configPath = join(folder, 'signoff.yaml');
  const agent = existsSync(configPath) ? firstAgentIn(configPath) : undefined;
  let draft: McpDraft | undefined;
  if (values.mcp !== undefined) {
    const { draftFor } = await import('./init-mcp.ts');
    draft = await draftFor(values.mcp, values.name, folder, agent ?? STARTER_AGENT);
    if (agent !== undefined) return writeBeside(configPath, draft, agent);
  }
  const manifest = slackManifest({ commandPrefix: '', url: values.url });
  const newConfig = create(
    configPath,
    starterConfig(user ?? PLACEHOLDER_USER, draft && `${draft.name}.*`, draft?.policy),
  );
  const newEnv = create(
    join(folder, '.env'),
    starterEnv(() => randomBytes(32).toString('hex')),
    0o600,
  );
  create(join(folder, 'slack-manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  create(join(folder, 'signoff.schema.json'), editorSchema());

  const steps = [
    // A config that was there already may have a command_prefix.
    newConfig
      ? 'Open the link above to create the Slack app, and install it.'
      : `Create the Slack app with the link from \`signoff manifest slack --link${values.url ? ` --url ${values.url}` : ''}\`, and install it.`,
    'Copy its Bot User OAuth Token (OAuth & Permissions) to SLACK_BOT_TOKEN in .env.',
    values.url
      ? 'Copy its Signing Secret (Basic Information) to SLACK_SIGNING_SECRET.'
      : 'Generate an app-level token with connections:write (Basic Information) and copy it to SLACK_APP_TOKEN.',
    newConfig && !newEnv && 'Add ASSISTANT_KEY to .env, with a value from: openssl rand -hex 32',
    newConfig && !user && `In signoff.yaml, put your Slack member ID in place of ${PLACEHOLDER_USER}.`,
    ...(draft ? [...draft.steps, `In signoff.yaml, ${REVIEW}`] : []),
    `Run \`signoff check\`, then \`signoff serve\`${folder === '.' ? '' : `, in ${folder}`}.`,
    'While it runs, prove the installation from another terminal: `signoff check --live`.',
  ];
  if (newConfig)
    console.log(`\nThis link creates the Slack app from its manifest:\n\n${newAppLink(manifest)}`);
  printSteps(steps);
  console.log('\nTo try the policy first, with no Slack: signoff demo --config signoff.yaml');
  return 0;
}

const REVIEW = 'review each tool’s action and the rules. Every call asks until you allow some.';

async function writeBeside(
  configPath: string,
  { name, policy, steps }: McpDraft,
  agent: string,
): Promise<number> {
  const { withDraft } = await import('./mcp-merge.ts');
  const file = `signoff.${name}.yaml`;
  const text = withDraft(readText(configPath), policy, name, agent);
  // The config may have keys written in it.
  if (!create(join(dirname(configPath), file), text, statSync(configPath).mode)) return 1;
  console.log(
    `It is a copy of signoff.yaml with ${name} added, and ${name}.* in the allowed_tools of ${agent}.`,
  );
  printSteps([
    `In ${file}, ${REVIEW}`,
    ...steps,
    `Run \`signoff check --config ${file}\`, put the file in signoff.yaml’s place, and reload the server.`,
  ]);
  return 0;
}

/** The file need not be valid yet. */
function firstAgentIn(path: string): string {
  const agents = valueAt(parseYaml(readText(path), path).value, '/agents');
  return Object.keys(agents ?? {})[0] ?? STARTER_AGENT;
}

function printSteps(steps: (string | false)[]): void {
  const numbered = steps.filter(Boolean).map((step, index) => `  ${index + 1}. ${step}`);
  console.log(`\nNext:\n${numbered.join('\n')}`);
}

/** False if the file was there already. */
function create(path: string, text: string, mode?: number): boolean {
  try {
    writeFileSync(path, text, { flag: 'wx', mode });
    console.log(`Wrote ${path}`);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    console.log(`Kept  ${path}, which was there already`);
    return false;
  }
}

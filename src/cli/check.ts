import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { adviceOn } from '../config/checks/advice.ts';
import type { Config } from '../config/schema/index.ts';
import { Secrets } from '../config/secrets.ts';
import { type Env, loadEnv, readSettings } from '../config/settings.ts';
import { loadTestedConfig } from '../operations/setup/load.ts';
import { diagnoseMcpLogins, diagnoseSlack, diagnoseTeams, serverDiagnosis } from './diagnosis.ts';
import { checkLive, planLiveCheck } from './live-check.ts';
import { PLACEHOLDER_USER } from './starter.ts';

const USAGE = `Usage: signoff check [--config FILE] [--offline]
       signoff check --live [--as PERSON] [--on slack|teams]

Checks the settings and the config, then asks Slack, Teams and each MCP server what is wrong with the installation.

  --config FILE  Default: SIGNOFF_CONFIG, or signoff.yaml
  --offline      Check the files and run the config's tests, and no more. It needs no key or token
  --live         Then have the running server send you sample cards, to prove that cards, buttons, dialogs
                 and commands work on your device. It takes about two minutes, and decides nothing
  --as PERSON    Your name in the config, if it names several people
  --on PLATFORM  Only slack, or only teams`;

export async function run(args: string[]): Promise<number> {
  const { values } = parseArgs({
    args,
    options: {
      config: { type: 'string' },
      offline: { type: 'boolean' },
      live: { type: 'boolean' },
      as: { type: 'string' },
      on: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  if (values.live ? values.offline : (values.as ?? values.on) !== undefined) {
    console.error('--as and --on go with --live, and --offline does not. See signoff check --help.');
    return 2;
  }
  const env = loadEnv('.');
  const settings = readSettings(env);
  const path = values.config ?? settings.configPath;
  const { config, secrets, unset } = loadTestedConfig(path, env, { withoutSecrets: values.offline });
  console.log(`${path} is valid: ${summaryOf(config)}.`);
  const { length: tests } = config.tests ?? [];
  if (tests > 0) console.log(tests === 1 ? 'Its test passes.' : `Its ${tests} tests pass.`);
  if (unset.length > 0) console.log(`Note: the server will need what is not set here: ${unset.join(', ')}.`);
  for (const advice of adviceOn(config)) console.log(`Note: ${advice}`);
  if (Object.values(config.people).some(({ slack }) => slack === PLACEHOLDER_USER)) {
    console.log(`Note: ${PLACEHOLDER_USER} is a placeholder. Put your Slack member ID in its place.`);
  }
  if (values.offline) return 0;
  const live = values.live && planLiveCheck(config, settings, values.as, values.on);

  const known = new Secrets(secrets);
  const print = (subject: string, problems: string[]) => {
    console.log(problems.length === 0 ? `${subject}: no problems found.` : `${subject}:`);
    for (const problem of problems) console.log(`  - ${known.scrub(problem)}`);
    return problems.length;
  };
  let count = 0;
  if (Object.keys(config.credentials).length > 0)
    count += print('Credentials', missingCredentials(config, env));
  if (Object.keys(config.mcp_servers).length > 0) {
    const { diagnoseMcp } = await import('../mcp/diagnose.ts');
    const { problems, unchecked } = await diagnoseMcpLogins(config);
    count += print('MCP servers', [...(await diagnoseMcp(config, env, resolve(dirname(path)))), ...problems]);
    for (const name of unchecked)
      console.log(
        `Note: ${name} was not checked. Only a running Signoff, asked with SIGNOFF_ADMIN_KEY, has its login.`,
      );
  }
  const slack = settings.slack && (await diagnoseSlack(settings.slack, config));
  const inSlack = slack?.problems ?? [];
  if (slack) count += print('Slack', inSlack);
  for (const note of slack?.notes ?? []) console.log(`Note: ${note}`);
  if (settings.teams) {
    // A running server has the embedded database locked, so it is asked first.
    const served = (await serverDiagnosis())?.filter((problem) => !inSlack.includes(problem));
    if (served) count += print('Teams, with the config that the server is running', served);
    else count += print('Teams', await diagnoseTeams(settings.teams, settings, config));
  }
  if (!settings.slack && !settings.teams) {
    console.log('Note: neither Slack nor Teams is set up, so nobody can be asked. Put their tokens in .env.');
  }
  if (live) count += await checkLive(live);
  return count === 0 ? 0 : 1;
}

function summaryOf({ people, agents, tools, rules }: Config): string {
  const count = (entries: object, one: string, many = `${one}s`) => {
    const { length } = Object.keys(entries);
    return `${length} ${length === 1 ? one : many}`;
  };
  return [
    count(people, 'person', 'people'),
    count(agents, 'agent'),
    count(tools, 'tool'),
    count(rules, 'rule'),
  ].join(', ');
}

/** A credential is read at each use, so a missing one stops only its own tools, and not the server. */
function missingCredentials(config: Config, env: Env): string[] {
  return Object.entries(config.credentials).flatMap(([name, credential]) => {
    if (credential.env && !env[credential.env]?.trim())
      return `${name} needs ${credential.env}, which is not set.`;
    if (credential.file && !existsSync(credential.file))
      return `${name} needs ${credential.file}, which does not exist.`;
    return [];
  });
}

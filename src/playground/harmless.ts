import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import { type Env, variablesIn } from '../config/expand.ts';
import { isDeferred, mapStrings } from '../config/outline.ts';
import { httpToolKeys } from '../config/schema/http.ts';
import { isObject } from '../policy/subschemas.ts';

/** A config as it was written, before any check. */
export type Written = Record<string, unknown>;

const NEVER_READ = /^(SLACK_|TEAMS_|SIGNOFF_|DATABASE_URL$)/;
const ANY_ARGUMENTS = { type: 'object', additionalProperties: true };

const sampleSecret = () => `demo-${randomBytes(12).toString('hex')}`;

/** A section's well-formed entries. The rest are left for the config's own checks to report. */
export const entriesOf = (section: unknown): [string, Written][] =>
  Object.entries(isObject(section) ? section : {}).flatMap(([name, entry]) =>
    isObject(entry) ? [[name, entry]] : [],
  );

/** Gives every person and channel an id on both platforms, and keeps those that are written out. */
export function inventIds({ people, channels, groups }: Written): void {
  const invent = (entry: Written, key: string, id: string) => {
    if (entry[key] === undefined || variablesIn(String(entry[key])).length > 0) entry[key] = id;
  };
  for (const [index, [, person]] of entriesOf(people).entries()) {
    invent(person, 'slack', `UDEMO${index}`);
    invent(person, 'teams', `0000de30-0000-4000-8000-${String(index).padStart(12, '0')}`);
  }
  for (const [index, [, channel]] of entriesOf(channels).entries()) {
    invent(channel, 'slack', `CDEMO${index}`);
    invent(channel, 'teams', `19:demo${index}@thread.tacv2`);
  }
  for (const [index, [, group]] of entriesOf(groups).entries()) {
    // Everyone is on both platforms here, so a user group can stand in for a team.
    delete group.teams_team;
    invent(group, 'slack_group', `SDEMO${index}`);
  }
}

/** Returns the new keys, by agent. */
export function inventKeys({ agents }: Written): Record<string, string> {
  return Object.fromEntries(
    entriesOf(agents).map(([name, agent]) => {
      agent.key = sampleSecret();
      return [name, String(agent.key)];
    }),
  );
}

/** Takes out all that would reach beyond the playground, and says what that was. */
export function disconnect(written: Written, folder: string, standIn: string): string[] {
  const answered: string[] = [];
  const hooked: string[] = [];
  const servers = entriesOf(written.mcp_servers).map(([name]) => name);
  delete written.mcp_servers;
  for (const server of servers) {
    written.tools ??= {};
    (written.tools as Written)[`${server}.*`] ??= {};
  }
  for (const [name, tool] of entriesOf(written.tools)) {
    const isRun = tool.http !== undefined;
    for (const key of Object.keys(httpToolKeys)) delete tool[key];
    if (isRun) {
      tool.http = { method: 'POST', url: standIn };
      answered.push(name);
    }
    if (typeof tool.schema === 'string') tool.schema = resolve(folder, tool.schema);
    if (servers.some((server) => name.startsWith(`${server}.`))) tool.schema ??= ANY_ARGUMENTS;
  }
  for (const [name, agent] of entriesOf(written.agents)) {
    if (agent.webhook) hooked.push(name);
    delete agent.webhook;
  }
  const note = (names: string[], what: string) => (names.length > 0 ? [`${what}: ${names.join(', ')}.`] : []);
  return [
    'Every key and credential is made up. Your .env, database and chat tokens are not used.',
    ...note(answered, 'A local stand-in answers in place of these tools’ URLs, with no dry run or check'),
    ...note(servers, 'These MCP servers are not started, so their tools are only asked about'),
    ...note(hooked, 'No webhooks are sent to'),
  ];
}

/**
 * Made-up secrets for the config's credentials and variables. A variable in the policy itself, such as
 * a limit in a condition, cannot be made up, so it alone comes from the shell.
 */
export function inventEnv(written: Written, shell: Env): Env {
  const secrets: Env = {};
  const policy: Env = {};
  if (isObject(written.credentials)) {
    for (const [index, [name, { owner }]] of entriesOf(written.credentials).entries()) {
      const env = `DEMO_CREDENTIAL_${index}`;
      written.credentials[name] = { owner, env };
      secrets[env] = sampleSecret();
    }
  }
  mapStrings(written, (text, path) => {
    for (const name of variablesIn(text)) {
      if (isDeferred(path) || path.at(-1) === 'key')
        secrets[name] = `whsec_${randomBytes(24).toString('base64')}`;
      else if (!NEVER_READ.test(name)) policy[name] = shell[name];
    }
  });
  return { ...policy, ...secrets };
}

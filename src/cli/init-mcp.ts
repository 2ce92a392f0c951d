import { crossCheck } from '../config/checks/index.ts';
import { ConfigError, type Report } from '../config/errors.ts';
import { loadEnv } from '../config/settings.ts';
import { parseShape } from '../config/shape.ts';
import { listTools } from '../mcp/diagnose.ts';
import { serverIn } from './mcp-command.ts';
import { mcpPolicy } from './mcp-policy.ts';

export interface McpDraft {
  name: string;
  /** The config's sections for it. */
  policy: string;
  /** What a person must still do. */
  steps: string[];
}

/** Starts or reaches the server once, in the config's folder, and calls none of its tools. */
export async function draftFor(
  typed: string,
  chosenName: string | undefined,
  folder: string,
  agent: string,
): Promise<McpDraft> {
  const { written, variables, name: guess } = serverIn(typed);
  const name = chosenName ?? guess;
  const problems: string[] = [];
  const report: Report = (path, message) =>
    problems.push(`${path.length > 2 ? '--mcp' : '--name'}: ${message}`);
  const config = parseShape({ mcp_servers: { [name]: written } }, report);
  if (config) crossCheck(config, report);
  const server = config?.mcp_servers[name];
  if (!config || !server || problems.length > 0) throw new ConfigError(problems);

  const env = { ...loadEnv(folder), ...variables };
  const { tools, unusable } = await listTools(name, { server, config, env, folder, secret: () => undefined });
  for (const why of unusable) console.log(`Note: ${why}`);
  if (tools.length === 0) throw new ConfigError([`${name} has no tools, so there is no policy to write.`]);
  console.log(`${name} has ${tools.length === 1 ? 'one tool' : `${tools.length} tools`}.`);
  return {
    name,
    policy: mcpPolicy(name, written, tools, agent),
    steps: Object.keys(variables).map(
      (variable) => `Add ${variable} to .env. Its value was written nowhere.`,
    ),
  };
}

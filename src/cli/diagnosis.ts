import { pino } from 'pino';
import { z } from 'zod';
import type { Config } from '../config/schema/index.ts';
import type { Settings, SlackSettings, TeamsSettings } from '../config/settings.ts';
import { askServer } from './server-link.ts';

const SERVER_WAIT_MS = 60_000;
const log = pino({ level: 'silent' });

export async function diagnoseSlack(settings: SlackSettings, config: Config) {
  const { createSlack } = await import('../slack/index.ts');
  const slack = createSlack({ settings, commandPrefix: config.command_prefix, log });
  try {
    return { problems: await slack.diagnose(config), notes: await slack.advise(config) };
  } finally {
    await slack.stop();
  }
}

/** What the running server finds, on both platforms and for its own config. Undefined if none answers. */
export const serverDiagnosis = async (): Promise<string[] | undefined> =>
  (await askIfRunning('/admin/diagnosis', z.object({ problems: z.array(z.string()) })))?.problems;

/** Only the running server may use an OAuth login, since a second user of its refresh token could end it. */
export async function diagnoseMcpLogins({ mcp_servers, credentials }: Config) {
  const names = Object.keys(mcp_servers).filter(
    (name) => credentials[mcp_servers[name]?.credential ?? '']?.oauth,
  );
  const answer = z.object({ servers: z.record(z.string(), z.array(z.string())) });
  const found = names.length > 0 ? (await askIfRunning('/admin/diagnosis/mcp', answer))?.servers : {};
  return {
    problems: names.flatMap((name) => found?.[name] ?? []),
    unchecked: names.filter((name) => !found?.[name]),
  };
}

async function askIfRunning<T>(path: string, answer: z.ZodType<T>): Promise<T | undefined> {
  try {
    const response = await askServer(path, 'audit', undefined, AbortSignal.timeout(SERVER_WAIT_MS));
    return answer.parse(await response.json());
  } catch {
    return undefined;
  }
}

/** Opens the database, which alone knows where the Teams app is installed. */
export async function diagnoseTeams(
  settings: TeamsSettings,
  storage: Settings,
  config: Config,
): Promise<string[]> {
  const [{ createTeams }, { describeDatabaseError, openDatabase }, { teamsStore }] = await Promise.all([
    import('../teams/index.ts'),
    import('../store/database/index.ts'),
    import('../store/chat.ts'),
  ]);
  const database = await openDatabase({ url: storage.databaseUrl, dataDir: storage.dataDir, log }).catch(
    (error: Error) => describeDatabaseError(error) ?? error.message,
  );
  if (typeof database === 'string') {
    return [
      `Not checked. If Signoff is running, set SIGNOFF_ADMIN_KEY, HOST and PORT so that it can be asked. ${database}`,
    ];
  }
  try {
    const teams = createTeams({ settings, store: teamsStore(database.db), log });
    return await teams.diagnose(config).finally(() => teams.stop());
  } finally {
    await database.close();
  }
}

import { pino } from 'pino';
import type { Config } from '../config/schema/index.ts';
import type { SlackSettings } from '../config/settings.ts';

const log = pino({ level: 'silent' });

export async function diagnoseSlack(settings: SlackSettings, config: Config): Promise<string[]> {
  const { createSlack } = await import('../slack/index.ts');
  const slack = createSlack({ settings, commandPrefix: config.command_prefix, log });
  try {
    return await slack.diagnose(config);
  } finally {
    await slack.stop();
  }
}

import { Signoff } from '../../client/signoff.ts';
import type { KeyRecord, LoginRecord } from '../../wire/logins.ts';
import type { ChatApp } from '../screen.ts';
import type { Stage } from '../stage.ts';
import { nextNumber } from './calls.ts';

const PERSONAL_AGENT = 'pair';

/** A code belongs to the account that types it, so each app gets one of its own. */
export const connectAsYourself = (stage: Stage) =>
  Promise.all(Object.values(stage.apps).map((app) => connectThrough(stage, app)));

/** What `signoff login` does, and then one call with the new key. */
async function connectThrough({ agents }: Stage, app: ChatApp): Promise<void> {
  const login = await agents.post<LoginRecord>('/v1/logins', {
    agent: PERSONAL_AGENT,
    computer: 'cys-laptop',
  });
  agents.say('cys-laptop', `signoff login ${PERSONAL_AGENT} prints ${login.command}`);
  await app.command('cy', `signoff login ${login.code}`);

  let answer: Partial<KeyRecord> & { code?: string };
  do answer = await agents.post('/v1/logins/key?wait=25', { secret: login.secret });
  while (answer.code === 'pending');
  if (!answer.key) return;
  const agent = `${PERSONAL_AGENT}@${answer.person}`;
  agents.say(agent, `is connected as ${answer.person}`, 'good');
  const call = { agent, tool: 'shell.run', args: { command: `git push origin cy/fix-${nextNumber()}` } };
  await agents.ask(call, new Signoff({ url: agents.url, key: answer.key }));
}

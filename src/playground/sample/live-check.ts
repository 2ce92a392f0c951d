import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { Finding } from '../../chat/live-check/run.ts';
import type { Platform } from '../screen.ts';
import type { Stage } from '../stage.ts';

const WAIT_SECONDS = 180;
const NAMES = { slack: 'Slack', teams: 'Teams' };
const MARKS = { passed: 'ok', failed: 'FAILED', unanswered: 'not done' };
const TONES = { passed: 'good', failed: 'bad', unanswered: undefined } as const;

/** What `signoff check --live` does, in both apps at once. The log stands in for the terminal. */
export const checkLive = (stage: Stage, person: string) =>
  Promise.all([checkOn(stage, 'slack', person), checkOn(stage, 'teams', person)]);

async function checkOn({ admin, agents, apps }: Stage, platform: Platform, person: string): Promise<void> {
  const response = await fetch(`${admin.url}/admin/live-check?wait=${WAIT_SECONDS}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${admin.key}`, 'content-type': 'application/json' },
    body: JSON.stringify({ person, platform }),
    signal: agents.stopping,
  });
  if (!response.ok || !response.body) throw new Error(`The check was refused with ${response.status}.`);
  for await (const line of createInterface({ input: Readable.from(response.body) })) {
    const { result, what }: Finding = JSON.parse(line);
    if (result !== 'todo')
      agents.say('check', `${NAMES[platform]}, ${MARKS[result]}: ${what}`, TONES[result]);
    else if (platform === 'teams') await apps.teams.lookAtChat(person);
  }
}

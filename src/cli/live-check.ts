import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { Finding } from '../chat/live-check/run.ts';
import type { Config } from '../config/schema/index.ts';
import { PLATFORMS, type PlatformName } from '../config/schema/people.ts';
import type { Settings } from '../config/settings.ts';
import { suggestion } from '../config/suggest.ts';
import { askServer, bodyOf } from './server-link.ts';

/** `fetch` gives up on an answer that is silent for five minutes. */
const WAIT_SECONDS = 180;
const NAMES = { slack: 'Slack', teams: 'Teams' };
const MARKS = { passed: 'ok', failed: 'FAILED', unanswered: 'not done' };

interface Plan {
  person: string;
  platforms: PlatformName[];
}

/** Who gets the samples, and where. With several people it never guesses, since a guess would write to someone else. */
export function planLiveCheck({ people }: Config, settings: Settings, as?: string, on?: string): Plan {
  const names = Object.keys(people);
  const person = as ?? (names.length === 1 ? names[0] : undefined);
  if (person === undefined || !names.includes(person)) {
    const problem = as ? `The config has no person called "${as}"` : 'Say who you are, with --as NAME';
    throw new Error(`${problem}${suggestion(as ?? '', names)}`);
  }
  const asked = PLATFORMS.filter((name) => on === undefined || name === on.toLowerCase());
  if (asked.length === 0) throw new Error('--on takes slack or teams.');
  const platforms = asked.filter((name) => settings[name]);
  if (platforms.length === 0)
    throw new Error(`Put the settings for ${asked.map((name) => NAMES[name]).join(' or ')} in .env first.`);
  const lacking = platforms.find((name) => !people[person]?.[name]);
  if (lacking) {
    const other = platforms.find((name) => people[person]?.[name]);
    throw new Error(
      `${person} has no ${lacking} id in the config. Add one${other ? `, or pass --on ${other}` : ''}.`,
    );
  }
  return { person, platforms };
}

/**
 * The running server does the work, because presses reach only the process that holds Slack's socket or Teams'
 * endpoint. Returns how many things did not pass.
 */
export async function checkLive({ person, platforms }: Plan): Promise<number> {
  const counts = { passed: 0, failed: 0, unanswered: 0 };
  for (const platform of platforms) {
    const response = await askServer(`/admin/live-check?wait=${WAIT_SECONDS}`, 'admin', { person, platform });
    console.log(`\n${NAMES[platform]}, live, as ${person}:`);
    for await (const line of createInterface({ input: Readable.from(bodyOf(response)) })) {
      const { result, what, advice }: Finding = JSON.parse(line);
      if (result === 'todo') {
        console.log(`\n  Now open ${NAMES[platform]}, on the device that you will approve on:`);
        console.log(`${what.replace(/^/gm, '    ')}`);
        console.log(
          `  It waits ${WAIT_SECONDS / 60} minutes for each. Ctrl-C ends the check and deletes the samples.\n`,
        );
        continue;
      }
      counts[result]++;
      console.log(`  ${MARKS[result].padEnd(10)}${what}${advice ? `\n${' '.repeat(12)}${advice}` : ''}`);
    }
  }
  const { passed, failed, unanswered } = counts;
  console.log(`\n${passed} passed, ${failed} failed${unanswered > 0 ? `, ${unanswered} not done` : ''}.`);
  return failed + unanswered;
}

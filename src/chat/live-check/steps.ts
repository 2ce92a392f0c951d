import { createHmac } from 'node:crypto';
import type { PlatformName } from '../../config/schema/people.ts';
import type { Core } from '../../operations/core/core.ts';
import type { Platform } from '../platform.ts';

interface Step {
  /** What is true if it passes. */
  what: string;
  /** What to do if it fails. */
  advice?: string;
  /** What to look at if the person did their part and nothing arrived. */
  ifSilent?: Partial<Record<PlatformName, string>>;
  /** By default, everywhere. */
  applies?(platform: Platform, core: Core): boolean;
}

const REPORT = 'Report it, with the device and the app’s version.';
const NO_DIALOG = `If presses arrive and this button opens nothing, Review does not work on this device. ${REPORT}`;
const ENDPOINT =
  'Check that the Azure Bot’s messaging endpoint is Signoff’s public address with /api/messages, and look for 401 or 403 in the server’s log.';

const command = (name: string): Step => ({
  what: `The ${name} command reaches Signoff`,
  ifSilent: {
    slack:
      'If Slack does not know the command, or another app answered, set command_prefix and update the app’s manifest.',
    teams: `In a channel, pick Signoff from the list of mentions. ${ENDPOINT}`,
  },
});

/** What the person does. */
const DEEDS = {
  press: {
    what: 'A press reaches Signoff',
    ifSilent: {
      slack:
        'Check that Interactivity is on in the Slack app, that its Request URL is right unless you use Socket Mode, and that no other Signoff uses the same app.',
      teams: ENDPOINT,
    },
  },
  member: {
    what: 'Signoff takes you for a full member of the organisation',
    advice: 'It takes you for a guest. If you are none, its lookup of you failed: see the server’s log.',
  },
  editByPress: {
    what: 'A press can carry its card’s edit',
    advice:
      'Cards still change, but within Slack’s limit of 50 edits a minute. Check that the server can reach hooks.slack.com.',
    applies: ({ updatePressed }) => updatePressed !== undefined,
  },
  refresh: {
    what: 'A card that you look at tells Signoff its id',
    ifSilent: {
      teams: `A card whose id was lost stays as it was posted until someone presses it. ${REPORT}`,
    },
    applies: ({ find }) => find === undefined,
  },
  pause: command('pause'),
  cancel: command('cancel'),
  dialog: {
    what: 'A dialog opens, and its answers reach Signoff',
    ifSilent: { slack: NO_DIALOG, teams: NO_DIALOG },
  },
  input: {
    what: 'Text in a form comes back unchanged',
    advice: `Unless you changed it, Edit would alter arguments on this device. ${REPORT}`,
  },
} satisfies Record<string, Step>;

/** What only the person can see. Each is asked in the dialog, and passes on a yes. */
export const QUESTIONS = {
  literal: {
    ask: 'Does each value read as its name says, here and on the card?',
    what: 'Awkward text shows whole, as it was written',
    advice: `Approve nothing on this device: it may hide part of a call. ${REPORT}`,
  },
  unfurl: {
    ask: 'Is the card free of links and link previews?',
    what: 'An edited card has no link or preview',
    advice: `Follow no link on a card. A preview means that the platform fetches what an agent names, so have an admin turn previews off. ${REPORT}`,
  },
  fold: {
    ask: 'On the long card, is all the text shown whenever Approve is?',
    what: 'A long card hides nothing above Approve',
    advice: `On this device, read a long call under More before you approve it. ${REPORT}`,
  },
  time: {
    ask: 'Does the card mention you, and say that it is denied at about this time tomorrow?',
    what: 'Mentions and times show properly',
    advice: `Check the time zone in your profile. ${REPORT}`,
  },
  readers: {
    ask: 'Is that list of who reads each channel right?',
    what: 'Signoff knows who reads each channel',
    advice:
      'If it missed a guest or another organisation, take that channel out of the config, and report it.',
    applies: ({ name }, core) => channelsOn(core, name).length > 0,
  },
  reply: {
    ask: 'Did Signoff answer your press and both commands, and a slash command only to you?',
    what: 'Replies to presses and commands show',
    advice: `If an answer is missing, see the server’s log. If others could see one, use no slash commands there. ${REPORT}`,
  },
} satisfies Record<string, Step & { ask: string }>;

export const STEPS: Record<StepName, Step> = { ...DEEDS, ...QUESTIONS };
export type StepName = keyof typeof DEEDS | Question;
type Question = keyof typeof QUESTIONS;

/** The config's channels on a platform, as name and id. */
export const channelsOn = ({ rulebook }: Core, platform: PlatformName): [string, string][] =>
  Object.entries(rulebook.config.channels).flatMap(([name, ids]) =>
    ids[platform] ? [[name, ids[platform]]] : [],
  );

export const stepsOn = (core: Core, platform: Platform): StepName[] =>
  (Object.keys(STEPS) as StepName[]).filter((name) => STEPS[name].applies?.(platform, core) ?? true);

export const questionsOn = (core: Core, platform: Platform): Question[] =>
  stepsOn(core, platform).filter((name): name is Question => name in QUESTIONS);

export interface Tester {
  platform: PlatformName;
  person: string;
}

/** Whether a step passed. For `refresh` it is a message's id, which only the check can judge. */
type Outcome = boolean | string;

export const topicOf = ({ platform, person }: Tester, step: StepName, outcome: Outcome): string =>
  `live-check/${platform}/${person}/${step}/${outcome}`;

/** A press may reach any replica, so the one that runs the check is told by a signal. */
export function report({ signals }: Core, tester: Tester, step: StepName, outcome: Outcome): void {
  const topic = topicOf(tester, step, outcome);
  signals.hear(topic);
  signals.send(topic);
}

/** What the person types in place of a target. No agent can know it, so none can name a task after it. */
export function codeOf({ setup }: Core, person: string): string {
  const digest = createHmac('sha256', setup.signingKey).update(`live-check\0${person}`).digest();
  return `check${String(digest.readUInt32BE() % 1e8).padStart(8, '0')}`;
}

import { adminNotices } from './admins/index.ts';
import { report } from './admins/report.ts';
import { calls } from './calls/index.ts';
import { controls } from './controls/index.ts';
import { credentials } from './credentials/index.ts';
import { oldReplies } from './delivery/replies.ts';
import type { Feature } from './feature.ts';
import { grants } from './grants/index.ts';
import { basics } from './help.ts';
import { home } from './home.ts';
import { inbox } from './inbox.ts';
import { keys } from './keys/index.ts';
import { liveCheck } from './live-check/answers.ts';
import { memory } from './memory/index.ts';
import { questions } from './questions/index.ts';
import { replies } from './replies/index.ts';
import { tasks } from './tasks/index.ts';
import { triggers } from './triggers/index.ts';

const FEATURES = [
  basics,
  calls,
  questions,
  grants,
  inbox,
  home,
  tasks,
  replies,
  controls,
  triggers,
  credentials,
  keys,
  memory,
  oldReplies,
  adminNotices,
  report,
  liveCheck,
];

const all = <Part extends keyof Feature>(part: Part): NonNullable<Feature[Part]> =>
  Object.assign({}, ...FEATURES.map((feature) => feature[part]));

export const commands = all('commands');
export const harmless = all('harmless');
export const actions = { ...all('actions'), ...harmless };
export const planners = all('planners');

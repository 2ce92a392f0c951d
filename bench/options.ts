import path from 'node:path';
import { parseArgs } from 'node:util';
import { CONTENDERS, DEFAULT_BUILD } from './contenders.ts';
import { codingSessions } from './scenarios/coding-sessions.ts';
import { CONTESTS, STUDIES } from './scenarios/index.ts';

export function readOptions() {
  const { values } = parseArgs({
    options: {
      quick: { type: 'boolean' },
      scenario: { type: 'string', multiple: true, default: [''] },
      only: { type: 'string' },
      rounds: { type: 'string' },
      seconds: { type: 'string' },
      minutes: { type: 'string' },
      profile: { type: 'string' },
      sessions: { type: 'string' },
      build: { type: 'string', default: DEFAULT_BUILD },
    },
  });
  const rounds = Number(values.rounds ?? (values.quick ? 1 : 3));
  const seconds = Number(values.seconds ?? (values.quick ? 1 : 5));
  const minutes = Number(values.minutes ?? (values.quick ? 0.1 : 10));
  if (!(minutes > 0)) throw new Error('--minutes takes a number above 0.');
  if (!(Number.isInteger(rounds) && rounds > 0)) throw new Error('--rounds takes a whole number above 0.');
  if (!(seconds > 0)) throw new Error('--seconds takes a number above 0.');

  const contenders = CONTENDERS.filter((name) => name === (values.only ?? name));
  if (contenders.length === 0) throw new Error('--only takes signoff or baseline.');

  const studies = [...STUDIES, ...(values.sessions ? [codingSessions(values.sessions)] : [])];
  const names = [...CONTESTS, ...studies].map(({ name }) => name);
  const unknown = values.scenario.find((prefix) => !names.some((name) => name.startsWith(prefix)));
  if (unknown) throw new Error(`There is no scenario ${unknown}. Choose from ${names.join(', ')}.`);
  const isChosen = ({ name }: { name: string }) => values.scenario.some((prefix) => name.startsWith(prefix));

  return {
    rounds,
    seconds,
    minutes,
    contenders,
    contests: CONTESTS.filter(isChosen),
    studies: contenders.includes('signoff') ? studies.filter(isChosen) : [],
    /** The share of each stated size that is used. */
    scale: values.quick ? 0.1 : 1,
    build: path.resolve(values.build),
    profile: values.profile && path.resolve(values.profile),
  };
}

export type Options = ReturnType<typeof readOptions>;

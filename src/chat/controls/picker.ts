import { mayKnowOf } from '../../audience/audience.ts';
import { nearest } from '../../config/suggest.ts';
import { EVERYTHING, type Target } from '../../operations/controls/target.ts';
import type { TaskSheet } from '../../operations/sheets/task.ts';
import { agentsOf, namedHolds, tasksKnownTo } from '../../operations/sheets/work.ts';
import { mayStop } from '../../rules/rights.ts';
import { personAudience } from '../audiences.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, present, text } from '../layout/words.ts';
import { plainName } from '../parse.ts';
import type { Pen } from '../pen.ts';
import type { Reply } from '../platform.ts';
import { lineOfTask } from '../tasks/entry.ts';
import type { Block } from '../view.ts';
import { environmentsIn } from './targets.ts';

export type Verb = 'pause' | 'resume' | 'cancel' | 'disconnect' | 'reconnect';

const MOST_AGENTS = 10;
const MOST_TASKS = 8;
const TASKS_LOOKED_AT = 200;

/** With no target, a near miss or two matches: buttons, never a guess. It never repeats what was typed. */
export async function picker(visit: Visit, verb: Verb, words: string, matches: Target[]): Promise<Reply> {
  const pen = await visit.here();
  const onEnvironments = verb === 'disconnect' || verb === 'reconnect';
  const choices = await (onEnvironments
    ? environments(visit, pen, verb)
    : work(visit, pen, verb, plainName(words)));
  const miss = matches.length > 1 ? 'More than one thing has that name.' : 'Nothing here has that name.';
  const blocks = present(
    words !== '' && text({ bold: `${miss} Nothing was changed.` }),
    ...(choices.length > 0 ? choices : [text(`There is nothing here that you can ${verb}.`)]),
    !pen.reader && buttons(pen.button('See mine privately', ['status-privately'], { opensDialog: true })),
  );
  return { kind: 'message', refused: true, view: { title: `${labelOf(verb)} what?`, blocks } };
}

const labelOf = (verb: Verb): string => verb.replace(/^./, (first) => first.toUpperCase());

const choice = (pen: Pen, verb: Verb, { kind, name }: Target, shown = name) =>
  pen.button(`${labelOf(verb)} ${shown}`, [verb, kind, name], {
    style: verb === 'cancel' ? 'danger' : undefined,
  });

async function work({ core, person }: Visit, pen: Pen, verb: Verb, typed: string): Promise<Block[]> {
  const pauses = (await namedHolds(core)).filter(({ kind }) => kind === 'pause');
  const applies = (name: string) => verb !== 'resume' || pauses.some(({ target }) => target === name);
  const mine = agentsOf(core, personAudience(person)).filter(applies);
  const here = agentsOf(core, pen.audience);
  const { tasks } = await tasksKnownTo(core, pen.audience, { skip: 0, limit: TASKS_LOOKED_AT });
  const isPaused = ({ hold }: TaskSheet) => hold?.kind === 'pause' && hold.scope === 'task';
  const open = tasks.filter(
    (task) => task.home.keepers.includes(person) && (verb === 'resume' ? isPaused(task) : !task.ended),
  );

  const meant = typed && nearest(typed, [...mine, ...open.map(({ ref }) => ref)]);
  const rank = (name: string) => (name === meant ? 0 : here.includes(name) ? 1 : 2);
  const agents = mine.toSorted((one, other) => rank(one) - rank(other)).slice(0, MOST_AGENTS);
  const everything =
    verb !== 'cancel' && applies(EVERYTHING.name) && mayStop(core.rulebook, person, { agents: [] });
  const ofTasks = open
    .toSorted((one, other) => rank(one.ref) - rank(other.ref))
    .slice(0, MOST_TASKS)
    .flatMap((task) =>
      present(text(...lineOfTask(pen, task)), buttons(choice(pen, verb, { kind: 'task', name: task.ref }))),
    );
  const ofAgents = present(
    agents.length > 0 &&
      aside(`Agents: ${agents.join(', ')}${mine.length > agents.length ? ', and more by name' : ''}`),
    buttons(
      ...agents.map((name) => choice(pen, verb, { kind: 'agent', name })),
      everything && choice(pen, verb, EVERYTHING),
    ),
  );
  return meant && agents[0] === meant ? [...ofAgents, ...ofTasks] : [...ofTasks, ...ofAgents];
}

async function environments(visit: Visit, pen: Pen, verb: Verb): Promise<Block[]> {
  const shown = (await environmentsIn(visit, pen)).filter(
    ({ home }) => mayKnowOf(pen.audience, home) && home.keepers.includes(visit.person),
  );
  return shown.slice(0, MOST_TASKS).flatMap((task) => {
    const name = pen.excerpt(task.environment, 30) ?? `that of ${task.ref}`;
    return present(
      text({ bold: name }, ` of ${task.agent}`),
      buttons(choice(pen, verb, { kind: 'environment', name: task.ref }, name)),
    );
  });
}

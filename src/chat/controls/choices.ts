import { mayKnowOf } from '../../audience/audience.ts';
import { nearest } from '../../config/suggest.ts';
import { findEnvironments } from '../../operations/controls/environments.ts';
import { ownersOf } from '../../operations/credentials/revocable.ts';
import {
  agentsOf,
  agentsWithLooseCalls,
  heldPersonalAgents,
  mayKnowOfAgent,
  namedHolds,
  openTasksKnownTo,
} from '../../operations/sheets/work.ts';
import { triggersKnownTo } from '../../operations/triggers/sheet.ts';
import {
  type Controllable,
  controllableAgent,
  controllableCredential,
  controlsOn,
  everything,
  type Verb,
} from '../../rules/controls.ts';
import type { Hold } from '../../rules/holds.ts';
import type { Visit } from '../feature.ts';
import { aside, buttons, capitalised, present, text } from '../layout/words.ts';
import { lineOfTask } from '../tasks/entry.ts';
import { lineOfTrigger } from '../triggers/entry.ts';
import type { Block } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { controlButton, WHO_LIFTS, whyHeld } from './offers.ts';

const MOST_NAMES = 10;
const MOST_ROWS = 6;
const TASKS_LOOKED_AT = 200;

/** Who asks what a verb could act on, and the name that they typed, if any. */
interface Question {
  visit: Visit;
  context: ViewContext;
  verb: Verb;
  name: string;
}

const isOffered = ({ core, person }: Visit, verb: Verb, thing: Controllable): boolean =>
  controlsOn(core.rulebook, person, thing).some((one) => one.verb === verb && one.kind === thing.kind);

/** A button for each thing that the person may do this to, and that it would change. */
export function choicesFor(question: Question): Promise<Block[]> {
  const { verb } = question;
  if (verb === 'disconnect' || verb === 'reconnect') return environments(question);
  if (verb === 'disable' || verb === 'enable') return triggers(question);
  return verb === 'revoke' || verb === 'restore' ? secrets(question) : work(question);
}

function likeliestFirst<T>(name: string, items: T[], nameOf: (item: T) => string): T[] {
  const meant = name && nearest(name, items.map(nameOf));
  return items.toSorted((one, other) => Number(nameOf(other) === meant) - Number(nameOf(one) === meant));
}

const moreByName = (count: number) => count > 0 && aside(`And ${count} more, by name.`);

/** Things with a name in the config, in one row. The line above it is all that a terminal shows. */
function byName({ visit, context, verb, name }: Question, heading: string, things: Controllable[]): Block[] {
  const all = likeliestFirst(
    name,
    things.filter((thing) => isOffered(visit, verb, thing)),
    (thing) => thing.name,
  );
  const shown = all.filter(({ kind }, index) => index < MOST_NAMES || kind === 'all');
  const names = shown.map((thing) => thing.name).join(', ');
  return present(
    shown.length > 0 && aside(`${heading}: ${names}${all.length > shown.length ? ', and more by name' : ''}`),
    buttons(...shown.map((thing) => controlButton(context, { ...thing, verb }))),
  );
}

async function work(question: Question): Promise<Block[]> {
  const { visit, context, verb, name } = question;
  const { core } = visit;
  const holds = await namedHolds(core);
  const held = verb === 'resume' ? heldPersonalAgents(core.rulebook, context.audience, holds) : [];
  const here = [...new Set([...agentsOf(core, context.audience), ...held])];
  const { tasks, total, cancellable } = await openTasksKnownTo(core, context.audience, {
    where: (task) => isOffered(visit, verb, task),
    limit: TASKS_LOOKED_AT,
  });
  const loose = verb === 'cancel' ? await agentsWithLooseCalls(core, context.audience, here) : [];
  // Whether an agent has work in another conversation is not for this one to learn.
  const elsewhere = [...core.rulebook.agentsOfUser(visit.person), ...core.rulebook.agentNames()].filter(
    (agent) => !here.includes(agent),
  );
  const agents = [...here, ...elsewhere].map((agent) =>
    controllableAgent(
      holds,
      agent,
      cancellable.has(agent) || loose.includes(agent) || elsewhere.includes(agent),
    ),
  );

  const isRun = ({ trigger }: (typeof tasks)[number]) =>
    Number(trigger?.toLowerCase() === name.toLowerCase());
  const shown = likeliestFirst(
    name,
    tasks.toSorted((one, other) => isRun(other) - isRun(one)),
    ({ ref }) => ref,
  ).slice(0, MOST_ROWS);
  const ofTasks = present(
    ...shown.flatMap((task) => [
      text(...lineOfTask(context, task)),
      buttons(controlButton(context, { ...task.controllable, verb })),
    ]),
    moreByName(total - shown.length),
  );
  const ofAgents = byName(question, 'Agents', [...agents, everything(holds)]);
  const inForce = holds.filter(
    ({ scope, target }: Hold) => scope === 'all' || (scope === 'agent' && here.includes(target)),
  );
  return present(
    ...(name && nearest(name, core.rulebook.agentNames())
      ? [...ofAgents, ...ofTasks]
      : [...ofTasks, ...ofAgents]),
    ofAgents.length + ofTasks.length === 0 && nothingTo(verb),
    verb !== 'cancel' && inForce.length > 0 && aside(`In force: ${whyHeld(inForce)}`),
    verb === 'resume' && inForce.length > 0 && ofAgents.length === 0 && WHO_LIFTS,
    verb === 'cancel' && aside('An agent that is not listed can still be cancelled by name.'),
  );
}

const nothingTo = (verb: Verb): Block => text(`There is nothing here that you can ${verb}.`);

const orNothing = (verb: Verb, blocks: Block[]): Block[] => (blocks.length > 0 ? blocks : [nothingTo(verb)]);

async function environments({ visit, context, verb }: Question): Promise<Block[]> {
  const { bindings, total } = await findEnvironments(visit.core, {
    person: visit.person,
    where: (home, environment) => mayKnowOf(context.audience, home) && isOffered(visit, verb, environment),
    limit: MOST_ROWS,
  });
  const rows = bindings.flatMap(({ task, environment }) => {
    const name = context.excerpt(task.environment, 30) ?? `that of ${task.ref}`;
    return [
      text({ bold: name }, ` of ${task.agent}`),
      buttons(controlButton(context, { ...environment, verb }, `${capitalised(verb)} ${name}`)),
    ];
  });
  return orNothing(verb, present(...rows, moreByName(total - MOST_ROWS)));
}

async function triggers({ visit, context, verb, name }: Question): Promise<Block[]> {
  const all = (await triggersKnownTo(visit.core, context.audience))
    .filter(({ controllable }) => isOffered(visit, verb, controllable))
    .sort((one, other) => Number(other.agent === name) - Number(one.agent === name));
  const shown = likeliestFirst(name, all, (trigger) => trigger.name).slice(0, MOST_ROWS);
  const rows = shown.map(async (trigger) => [
    text(...(await lineOfTrigger(visit.core, context, trigger))),
    buttons(controlButton(context, { ...trigger.controllable, verb })),
  ]);
  return orNothing(verb, present(...(await Promise.all(rows)).flat(), moreByName(all.length - MOST_ROWS)));
}

async function secrets(question: Question): Promise<Block[]> {
  const { core } = question.visit;
  const { rulebook } = core;
  const holds = await namedHolds(core);
  // A revocation outlives its name's place in the config.
  const names = (kind: Hold['scope'], configured: object) => [
    ...new Set([
      ...Object.keys(configured),
      ...holds.flatMap((hold) => (hold.kind === 'revoke' && hold.scope === kind ? hold.target : [])),
    ]),
  ];
  const credentials = names('credential', rulebook.config.credentials).map((name) =>
    controllableCredential(holds, name, ownersOf(rulebook, { kind: 'credential', name })),
  );
  const agents = names('agent', rulebook.config.agents)
    .filter((name) => mayKnowOfAgent(rulebook, question.context.audience, name))
    .map((name) => controllableAgent(holds, name));
  return orNothing(question.verb, [
    ...byName(question, 'Credentials', credentials),
    ...byName(question, 'Agents’ keys', agents),
  ]);
}

import type { Rulebook } from '../config/rulebook.ts';
import { covers, type Hold } from './holds.ts';
import { isAdmin, mayRestart, mayStop, type Owned } from './rights.ts';
import { isActive, isCancellable, type Task } from './tasks/task.ts';

export type Verb =
  'pause' | 'resume' | 'cancel' | 'disconnect' | 'reconnect' | 'disable' | 'enable' | 'revoke' | 'restore';

/** Something that a person can stop, as it is now. All of it is safe to show to anyone who may know of it. */
export interface Controllable {
  kind: Hold['scope'];
  /** An environment goes by the ref of a task that is bound to it, since its name was written. */
  name: string;
  owned: Owned;
  /** Every hold that stops it, its own and wider ones. */
  holds: Hold[];
  /** But for its holds, it could start more work. */
  live: boolean;
  /** It has work that a cancel would end. */
  cancellable: boolean;
}

export interface Control extends Pick<Controllable, 'kind' | 'name'> {
  verb: Verb;
}

/** The verbs that stop each kind of thing, the mildest first. */
export const STOPS: Record<Controllable['kind'], Verb[]> = {
  all: ['pause'],
  agent: ['pause', 'cancel', 'revoke'],
  task: ['pause', 'cancel'],
  environment: ['disconnect'],
  credential: ['revoke'],
  trigger: ['disable'],
};

export const isStop = (verb: Verb): boolean => Object.values(STOPS).flat().includes(verb);

/** What lifts each kind of hold. A login is renewed from its owner's message. */
export const UNDO: Partial<Record<Hold['kind'] | Verb, Verb>> = {
  pause: 'resume',
  disconnect: 'reconnect',
  silence: 'reconnect',
  revoke: 'restore',
  disable: 'enable',
};

/**
 * The controls that would change something, and that this person would not be refused: first those that lift
 * its holds, then those that stop it. With no person, as on a card that many read, those that anyone might use.
 */
export function controlsOn(rulebook: Rulebook, person: string | undefined, thing: Controllable): Control[] {
  const { kind, name, owned, holds } = thing;
  const undos = holds.flatMap((hold): Control[] => {
    const verb = UNDO[hold.kind];
    const together = holds.filter((other) => UNDO[other.kind] === verb && other.scope === hold.scope);
    if (!verb || together[0] !== hold) return [];
    if (person !== undefined && !together.every((one) => mayLift(rulebook, person, one, owned))) return [];
    return [{ verb, kind: hold.scope, name: hold.scope === 'environment' ? name : hold.target }];
  });
  if (person !== undefined && !mayStop(rulebook, person, owned)) return undos;
  return [
    ...undos,
    ...STOPS[kind].filter((verb) => wouldStop(verb, thing)).map((verb) => ({ verb, kind, name })),
  ];
}

function mayLift(rulebook: Rulebook, person: string, hold: Hold, owned: Owned): boolean {
  if (hold.kind === 'revoke') return isAdmin(rulebook, person);
  const wider = { all: { agents: [] }, agent: { agents: [hold.target] } }[hold.scope as string];
  return mayRestart(rulebook, person, wider ?? owned, hold.by);
}

function wouldStop(verb: Verb, { holds, live, cancellable }: Controllable): boolean {
  if (verb === 'cancel') return cancellable;
  if (verb === 'revoke' || verb === 'disable') return live && !holds.some(({ kind }) => kind === verb);
  // A silence or an expired login may end with no word from a person, so a pause would outlast it.
  return live && holds.every(({ kind }) => kind === 'silence' || kind === 'login');
}

export const everything = (holds: readonly Hold[]): Controllable => ({
  ...{ kind: 'all', name: 'all', owned: { agents: [] }, live: true, cancellable: false },
  holds: holds.filter(({ scope }) => scope === 'all'),
});

export const controllableAgent = (
  holds: readonly Hold[],
  agent: string,
  cancellable = false,
): Controllable => ({
  ...{ kind: 'agent', name: agent, owned: { agents: [agent] }, live: true, cancellable },
  holds: holds.filter((hold) => covers(hold, { agent })),
});

export const controllableCredential = (holds: readonly Hold[], name: string, owned: Owned): Controllable => ({
  ...{ kind: 'credential', name, owned, live: true, cancellable: false },
  holds: holds.filter(({ scope, target }) => scope === 'credential' && target === name),
});

export function controllableTask(holds: readonly Hold[], task: Task): Controllable {
  const live = isActive(task);
  // Once its work is over only its own holds matter, which still make the agent's other writes ask.
  const binding = holdsOn(holds, task).filter(({ scope }) => live || scope === 'task');
  return {
    kind: 'task',
    name: task.ref,
    owned: ownedOf(task),
    holds: binding,
    live,
    cancellable: isCancellable(task),
  };
}

/** The environment to which this task is bound. */
export const controllableEnvironment = (holds: readonly Hold[], task: Task): Controllable => ({
  ...{ kind: 'environment', name: task.ref, owned: ownedOf(task), live: true, cancellable: false },
  holds: holdsOn(holds, task).filter(({ scope }) => scope !== 'task'),
});

const ownedOf = ({ agent, owner }: Task): Owned => ({ agents: [agent], owner });

/** An environment's name is written text, so it is left out. */
const holdsOn = (holds: readonly Hold[], task: Task): Hold[] =>
  holds
    .filter((hold) => covers(hold, { agent: task.agent, task }))
    .map((hold) => (hold.scope === 'environment' ? { ...hold, target: '' } : hold));

import { ownersOf } from '../../operations/credentials/revocable.ts';
import {
  agentsWithLooseCalls,
  mayKnowOfAgent,
  namedHolds,
  openTasksKnownTo,
} from '../../operations/sheets/work.ts';
import {
  type Controllable,
  controllableAgent,
  controllableCredential,
  controlsOn,
  everything,
  isStop,
  STOPS,
  UNDO,
  type Verb,
} from '../../rules/controls.ts';
import { COMMANDS } from '../command-table.ts';
import type { Visit } from '../feature.ts';
import { agentNamed } from '../keys/agent-named.ts';
import { aside, buttons, present, sentence, text } from '../layout/words.ts';
import { nameAmong, plainName } from '../parse.ts';
import { triggerNamed } from '../triggers/status.ts';
import { typed } from '../typed.ts';
import type { Block } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { COMMAND_OF, controlButton, whyHeld } from './offers.ts';
import { environmentsIn, tasksNamed } from './targets.ts';

/** What some words name, what kind of thing that is, and its name as a command takes it. */
interface Named {
  thing: Controllable;
  is: string;
  name: string | undefined;
}

const EVERYTHING = ['all', 'all agents', 'everything', 'everyone'];

/**
 * For words that name something which this verb does not take: the commands that do, with a button for each
 * that the person may use. Empty if they name nothing within the person's reach.
 */
export async function whatWasMeant(visit: Visit, verb: Verb, words: string): Promise<Block[]> {
  if (words === '') return [];
  const context = await visit.here();
  const named = await anythingNamed(visit, context, words);
  if (!named) return [];
  const { thing, is, name } = named;
  const verbs = isStop(verb) ? STOPS[thing.kind] : STOPS[thing.kind].flatMap((stop) => UNDO[stop] ?? []);
  const likeliestFirst = (one: Verb, other: Verb) => Number(other === verb) - Number(one === verb);
  const commands = verbs
    .toSorted(likeliestFirst)
    .flatMap((one) => COMMANDS.filter((command) => command.name === COMMAND_OF[one]));
  const controls = controlsOn(context.rulebook, visit.person, thing)
    .filter((one) => isStop(one.verb) === isStop(verb))
    .sort((one, other) => likeliestFirst(one.verb, other.verb));
  return present(
    text({ bold: `Nothing was changed. ${is}` }),
    ...commands.map((command, index) =>
      text(
        index === 0 ? 'Did you mean ' : 'Or ',
        typed(visit, command.name, name),
        `? ${sentence(command.summary)}`,
      ),
    ),
    thing.holds.length > 0 && aside(`In force: ${whyHeld(thing.holds)}`),
    buttons(...controls.map((control) => controlButton(context, control))),
  );
}

async function anythingNamed(visit: Visit, context: ViewContext, words: string): Promise<Named | undefined> {
  const { core } = visit;
  const { rulebook } = core;
  const holds = await namedHolds(core);
  if (nameAmong(words, EVERYTHING))
    return { thing: everything(holds), is: 'Only a pause covers all agents at once.', name: 'all' };

  const agent = agentNamed(visit, words);
  if (agent && mayKnowOfAgent(rulebook, visit.privately().audience, agent)) {
    const { cancellable } = await openTasksKnownTo(core, context.audience, { agent, limit: 0 });
    const hasWork =
      cancellable.size > 0 || (await agentsWithLooseCalls(core, context.audience, [agent])).length > 0;
    return { thing: controllableAgent(holds, agent, hasWork), is: `${agent} is an agent.`, name: agent };
  }
  const name = nameAmong(words, Object.keys(rulebook.config.credentials));
  if (name) {
    const owned = ownersOf(rulebook, { kind: 'credential', name });
    return { thing: controllableCredential(holds, name, owned), is: `${name} is a credential.`, name };
  }
  const trigger = await triggerNamed(visit, words);
  if (trigger)
    return { thing: trigger.controllable, is: `${trigger.name} is a ${trigger.kind}.`, name: trigger.name };

  const [task, another] = (await tasksNamed(visit, words)).tasks;
  if (task && !another) return { thing: task.controllable, is: `${task.ref} is a task.`, name: task.ref };

  const [bound, other] = await environmentsIn(visit, context, plainName(words));
  if (!bound || other) return undefined;
  return {
    thing: bound.environment,
    is: 'That is an environment.',
    name: context.excerpt(bound.task.environment, 60),
  };
}

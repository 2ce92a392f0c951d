import { digestOf } from '../../policy/digest.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { describeHold } from '../../rules/holds.ts';
import { revise } from '../../rules/tasks/intent.ts';
import { isActive } from '../../rules/tasks/task.ts';
import {
  type Identity,
  identify,
  type Listener,
  listenersOf,
  type Sighting,
} from '../../rules/triggers/event.ts';
import { aligned } from '../../rules/triggers/schedule.ts';
import { type Firing, noted, skip, start } from '../../rules/triggers/trigger.ts';
import { lockOpenTasks } from '../../store/tasks.ts';
import { disablesOf, findTriggers, sightingsOf, writeSighting, writeTriggers } from '../../store/triggers.ts';
import { parseExactJson } from '../../wire/json.ts';
import { Problem } from '../../wire/problems.ts';
import type { EventOutcome, EventRecord } from '../../wire/triggers.ts';
import type { Core } from '../core/core.ts';
import { scrubbed } from '../core/facts.ts';
import { fenced, type Turn } from '../core/turn.ts';
import { newTaskRef } from '../tasks/create.ts';
import { changeTasks } from '../tasks/situation.ts';
import { type Delivery, signerOf } from './signature.ts';

interface Arrival extends Identity {
  /** As `Sighting.event`. */
  key: string;
  event: unknown;
}

/** Offers a signed event to each trigger of its source. All that follows from it commits together. */
export async function receiveEvent(core: Core, delivery: Delivery): Promise<EventRecord> {
  const { rulebook } = core;
  const source = signerOf(core, delivery);
  const event = scrubbed(core, parseExactJson(delivery.bytes));
  const listeners = listenersOf(rulebook, delivery.source, event);
  const identity = identify(source, event, core.secrets.scrub(String(delivery.headers['webhook-id'])));
  if (identity instanceof Problem && listeners.some(({ wants }) => wants)) throw identity;
  const [first] = listeners;
  if (identity instanceof Problem || !first)
    return { triggers: listeners.map(({ name }) => ({ name, outcome: 'filtered' })) };

  const arrival = { ...identity, event, key: digestOf([delivery.source, identity.id]) };
  const agents = [...new Set(listeners.map(({ definition }) => definition.agent))];
  const triggers = await fenced(core, agents, async (turn) => {
    if ((await turn.standing(first.definition.agent)).rulebook.version !== rulebook.version) return undefined;
    const sightings = await sightingsOf(turn.tx, arrival.key);
    const outcomes: EventRecord['triggers'] = [];
    for (const listener of listeners) {
      const seen = sightings.find(({ trigger }) => trigger === listener.name);
      outcomes.push({ name: listener.name, outcome: await offer(turn, listener, arrival, seen) });
    }
    if (!outcomes.some(({ outcome }) => outcome === 'updated')) turn.quiet();
    return outcomes;
  });
  // The config changed on the way, and with it perhaps the secret, the filters or the tools.
  return triggers ? { triggers } : receiveEvent(core, delivery);
}

async function offer(
  turn: Turn,
  { name, definition, edited, wants }: Listener,
  { key, version, slot, event }: Arrival,
  seen: Sighting | undefined,
): Promise<EventOutcome> {
  const { tx, now } = turn;
  const { agent, label } = definition;
  if (seen && (version < seen.version || (seen.task && version === seen.version))) {
    const outcome = version === seen.version ? 'duplicate' : 'outdated';
    turn.write(noted({ name, agent }, outcome, SIGNOFF, now));
    return outcome;
  }
  // Even a version that is of no use to the trigger makes every older one out of date.
  if (seen || version > 0)
    await writeSighting(tx, { trigger: name, event: key, version, task: seen?.task ?? '' });
  if (wants === false) return 'filtered';

  const [stored] = await findTriggers(tx, { names: [name] });
  const trigger = aligned(name, stored, definition, now);
  const conclude = async (firing: Firing, outcome: EventOutcome) => {
    turn.write(firing.changes);
    await writeTriggers(tx, [firing.trigger]);
    return outcome;
  };
  const skipped = (because: string) => conclude(skip(trigger, now, now, because), 'skipped');
  const disabled = (await disablesOf(tx, [name])).get(name);
  if (disabled) return skipped(describeHold(disabled));
  if (wants === undefined) return skipped('Its filter could not be evaluated on an event');

  if (seen?.task && edited === 'update') {
    const tasks = await lockOpenTasks(tx, { refs: [seen.task], agents: [agent] });
    const [after] = await changeTasks(turn, tasks.filter(isActive), (situation) =>
      isActive(situation.task) ? revise(situation, SIGNOFF, { input: event }, label) : situation,
    );
    return after ? 'updated' : skipped('An event was edited after its task had ended');
  }
  const ref = newTaskRef();
  await writeSighting(tx, { trigger: name, event: key, version, task: ref });
  const occurrence = { ref, at: now, slot, input: event };
  return conclude(start(await turn.standing(agent), now, trigger, definition, occurrence), 'started');
}

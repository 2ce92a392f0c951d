import { shareOf } from '../../config/schema/share.ts';
import type { EventSource } from '../../config/schema/triggers.ts';
import { digestOf } from '../../policy/digest.ts';
import { merge } from '../../rules/changes.ts';
import { pastShare } from '../../rules/shares.ts';
import { isActive } from '../../rules/tasks/task.ts';
import { identify, type Listener, listenersOf, type Received } from '../../rules/triggers/event.ts';
import type { Offer } from '../../rules/triggers/offer.ts';
import { offer } from '../../rules/triggers/offer.ts';
import { countOpenTasks } from '../../store/tasks.ts';
import { disablesOf, findTriggers, sightingsOf } from '../../store/triggers.ts';
import { Problem } from '../../wire/problems.ts';
import type { EventRecord } from '../../wire/triggers.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';
import { loadOpenTasks } from '../tasks/change.ts';
import { newTaskRef } from '../tasks/create.ts';

/** All that follows from the event commits together. Undefined if the config has changed. */
export async function offerEvent(
  core: Core,
  name: string,
  source: EventSource,
  received: Received,
): Promise<EventRecord['triggers'] | undefined> {
  const { rulebook } = core;
  const listeners = listenersOf(rulebook, name, received);
  const identity = identify(source, received);
  if (identity instanceof Problem && listeners.some(({ wants }) => wants)) throw identity;
  if (identity instanceof Problem || listeners.length === 0)
    return listeners.map((listener) => ({ name: listener.name, outcome: 'filtered' }));

  const arrival = { ...identity, event: received.event, key: digestOf([name, identity.id]) };
  const agents = [...new Set(listeners.map(({ definition }) => definition.agent))];
  const load = async (tx: AgentTransaction) => ({
    offers: await loadOffers(tx, listeners, arrival.key),
    openTasks: await countStarted(tx, listeners),
  });
  const { triggers } = await commit(core, { agents, load }, ({ offers, openTasks }) => {
    if (offers.some(({ agentState }) => agentState.rulebook.version !== rulebook.version))
      return { changes: {} };
    const rulings = offers.map((one) => ({
      name: one.name,
      ...offer({ ...one, ref: newTaskRef() }, arrival),
    }));
    const share = shareOf(source, 'open_tasks');
    if (openTasks >= share && rulings.some(({ outcome }) => outcome === 'started'))
      throw pastShare(name, 'open_tasks', share);
    return {
      changes: merge(rulings.map(({ changes }) => changes)),
      triggers: rulings.map(({ name, outcome }) => ({ name, outcome })),
    };
  });
  return triggers;
}

async function countStarted({ db }: AgentTransaction, listeners: Listener[]): Promise<number> {
  let open = 0;
  for (const { name } of listeners) open += await countOpenTasks(db, { trigger: name });
  return open;
}

async function loadOffers(
  tx: AgentTransaction,
  listeners: Listener[],
  event: string,
): Promise<Omit<Offer, 'ref'>[]> {
  const names = listeners.map(({ name }) => name);
  const sightings = await sightingsOf(tx.db, event);
  const triggers = await findTriggers(tx.db, { names });
  const disables = await disablesOf(tx.db, names);
  const offers = [];
  for (const listener of listeners) {
    const {
      name,
      definition: { agent },
    } = listener;
    const { agentState, now } = await tx.facts({ agent });
    const seen = sightings.find(({ trigger }) => trigger === name);
    const tasks = seen?.task ? await loadOpenTasks(tx, { refs: [seen.task], agents: [agent] }) : [];
    offers.push({
      ...{ ...listener, agentState, now, seen },
      stored: triggers.find((trigger) => trigger.name === name),
      disabled: disables.get(name),
      started: tasks.filter(({ task }) => isActive(task)),
    });
  }
  return offers;
}

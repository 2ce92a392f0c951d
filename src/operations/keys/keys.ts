import { APPROVERS } from '../../audience/label.ts';
import { Written } from '../../audience/written.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { type Caller, type Facts, settingsOf } from '../../rules/facts.ts';
import {
  endKey,
  type KeyHolder,
  keyEvent,
  mayRevoke,
  type PersonalKey,
  whyOutdated,
} from '../../rules/keys/key.ts';
import type { Client } from '../../rules/keys/login.ts';
import { dropExpiredLogins, findKeys, keyHolders } from '../../store/keys.ts';
import { found, Problem } from '../../wire/problems.ts';
import { commit } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import type { Core } from '../core/core.ts';

export interface KeySheet extends Pick<PersonalKey, 'ref' | 'agent' | 'createdAt'> {
  client: Written<Client>;
}

/** The keys that this person may revoke, for their eyes only. */
export async function keysKnownTo({ store, rulebook }: Core, person: string): Promise<KeySheet[]> {
  return (await findKeys(store.db))
    .filter((key) => mayRevoke(rulebook, person, key))
    .map(({ ref, agent, createdAt, client }) => ({
      ref,
      agent,
      createdAt,
      client: new Written(client, APPROVERS, [person]),
    }));
}

const withKeys = (agent: string) => ({
  agents: [agent],
  load: async (tx: AgentTransaction) => ({
    ...(await tx.facts({ agent })),
    keys: await findKeys(tx.db, { agent }),
  }),
});

/** Ends the key if it is still there, and `why` gives a reason. */
async function end(
  core: Core,
  { ref, agent }: PersonalKey,
  by: string,
  why: (facts: Facts) => string | undefined,
): Promise<void> {
  await commit(core, withKeys(agent), (facts) => {
    const key = facts.keys.find((one) => one.ref === ref);
    const because = why(facts);
    return { changes: key && because ? endKey(facts.agentState, facts.now, key, by, because) : {} };
  });
}

/** Once this returns, no call or claim with the key succeeds on any replica. */
export async function revokeKey(core: Core, person: string, ref: string): Promise<void> {
  const [key] = await findKeys(core.store.db, { ref });
  if (!key || !mayRevoke(core.rulebook, person, key))
    throw new Problem('not_found', 'You have no such key. It may have been revoked already.');
  await end(core, key, person, () => `${person} revoked a key of ${key.agent}`);
}

/** A client gives up the key that it holds. Nothing is closed, since nothing suggests that it was misused. */
export async function giveUpKey(core: Core, caller: Caller): Promise<void> {
  await commit(core, withKeys(caller.agent), ({ agentState, now, keys }) => {
    settingsOf(agentState, caller);
    const key = found(
      keys.find(({ digest }) => digest === caller.key),
      'personal key',
    );
    return { changes: { endedKeys: [key], events: [keyEvent(key, 'given_up', caller.agent, now)] } };
  });
}

/** Ends the keys of people who have left `users` or the organisation, so that none works again if they return. */
export async function sweepKeys(
  core: Core,
  whoLeft: (accounts: string[]) => Promise<string[]>,
): Promise<void> {
  await dropExpiredLogins(core.store.db);
  const ended = (why: string | undefined) => why && `Its key ended, since ${why}`;
  const holders = await keyHolders(core.store.db);
  const left = new Set(await whoLeft([...new Set(holders.map(({ account }) => account))]));
  const why = (rulebook: Rulebook, holder: KeyHolder) =>
    whyOutdated(rulebook, holder) ??
    (left.has(holder.account) ? 'its person is no longer a member of the organisation' : undefined);
  const { rulebook } = core;
  for (const { agent } of holders.filter((holder) => why(rulebook, holder)))
    for (const key of await findKeys(core.store.db, { agent }))
      await end(core, key, SIGNOFF, ({ agentState }) => ended(why(agentState.rulebook, key)));
}

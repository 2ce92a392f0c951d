import type { Changes, Ruling } from '../../rules/changes.ts';
import { merge, SIGNOFF } from '../../rules/changes.ts';
import type { ProviderRevocation } from '../../rules/credentials.ts';
import { BATCH, cutOff, cutoffOf, storeCutoff } from '../../rules/cutoffs.ts';
import { describeHold, EVERY_AGENT, type Hold, lift, place } from '../../rules/holds.ts';
import { draw } from '../../rules/jobs.ts';
import { isAdmin } from '../../rules/rights.ts';
import { agentsWithOpenCalls, fewOpenCalls, UNCLAIMED } from '../../store/calls.ts';
import { findCredential } from '../../store/credentials.ts';
import { cutoffsOf, epochsOf } from '../../store/cutoffs.ts';
import type { Scope } from '../../store/fence.ts';
import { tasksOf } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import { commit, commitChanges } from '../commit/commit.ts';
import type { AgentTransaction } from '../commit/facts.ts';
import { refuseUnlessKeeper } from '../controls/target.ts';
import type { Core } from '../core/core.ts';
import { withBusyPersonalAgents } from '../keys/agents.ts';
import type { Closing } from '../sheets/call-groups.ts';
import { ownersOf, type Revocable, revocationIn } from './revocable.ts';

/** A receipt waits this long for the provider's answer, and no longer: the revocation already holds. */
const PROVIDER_WAIT_MS = 1_500;

export interface Revoked {
  target: Revocable;
  /** False when it was already so. */
  changed: boolean;
  closing: Closing;
}

const fenceOf = ({ rulebook }: Core, { kind, name }: Revocable): Scope =>
  kind === 'agent' && !rulebook.agent(name)?.users ? [name] : 'all';
const topicOf = (credential: string) => `revocation/${credential}`;

/** Refuses every later use from the moment that it returns, and closes the approvals that need it. */
export async function revoke(core: Core, person: string, target: Revocable): Promise<Revoked> {
  const { kind, name } = target;
  refuseUnlessKeeper(core.rulebook, person, { owned: ownersOf(core.rulebook, target) });
  const fence = fenceOf(core, target);
  async function load(tx: AgentTransaction) {
    const agents =
      kind === 'agent' ? await withBusyPersonalAgents(core, [name], tx.db) : await agentsWithOpenCalls(tx.db);
    // Without regard to the credential, since looking for those that need it could mean reading them all.
    const few = await fewOpenCalls(tx.db, { agents, states: UNCLAIMED }, BATCH.calls);
    const provider = kind === 'credential' ? (await findCredential(tx.db, name))?.revocation : undefined;
    return {
      now: tx.now,
      revocation: await revocationIn(tx.db, target),
      few,
      provider,
      epochs: await epochsOf(tx.db, agents),
      earlier: await cutoffsOf(tx.db, agents),
      tasks: await tasksOf(tx.db, few ?? []),
    };
  }
  return commit(
    core,
    { agents: fence, load },
    ({ now, revocation, few, provider, epochs, earlier, tasks }) => {
      const agent = fence === 'all' ? EVERY_AGENT : name;
      const hold: Hold = { kind: 'revoke', scope: kind, target: name, agent, by: person, at: now };
      const asksProvider =
        kind === 'credential' && core.rulebook.config.credentials[name]?.revoke_url !== undefined;
      const terms = { by: person, because: describeHold(hold), credential: kind === 'agent' ? null : name };
      // The hold refuses their claims, but a restore may lift it before all of them are closed.
      const cutoffs = epochs.map((one) => cutoffOf(one, now, { kind: 'close', ...terms }));
      const changes = merge([
        !revocation && merge([place(hold), redrawOf(target)]),
        asksProvider && { jobs: [{ kind: 'revoke', subject: name, agent: SIGNOFF }] },
        // Saying it again asks again of a provider that could not be brought to end the token.
        asksProvider &&
          (!revocation || provider?.state === 'failed') && { credentials: [{ name, revocation: null }] },
        ...(few?.map((call) => cutOff(call, [...earlier, ...cutoffs], tasks.get(call.task)).changes) ??
          cutoffs.map(storeCutoff)),
      ]);
      return { changes, target, changed: !revocation, closing: { by: person, at: now } };
    },
  );
}

/** False if it was not revoked. No closed approval comes back. */
export async function restore(core: Core, person: string, target: Revocable): Promise<boolean> {
  if (!isAdmin(core.rulebook, person))
    throw new Problem('forbidden', 'Only an admin can restore a credential or a key. Nothing was changed.');
  const load = async ({ db, now }: AgentTransaction) => ({ now, revocation: await revocationIn(db, target) });
  const { changes } = await commit(
    core,
    { agents: fenceOf(core, target), load },
    ({ now, revocation }): Ruling => ({
      changes: revocation ? merge([lift(revocation, person, now), redrawOf(target)]) : {},
    }),
  );
  return changes.lifted !== undefined;
}

const redrawOf = ({ kind, name }: Revocable): Changes => ({
  jobs: kind === 'credential' ? [draw('login', name, SIGNOFF)] : [],
});

export const providerRevocation = async (
  { store }: Core,
  credential: string,
): Promise<ProviderRevocation | undefined> =>
  (await findCredential(store.db, credential))?.revocation ?? undefined;

export const awaitProviderRevocation = (core: Core, credential: string) =>
  core.signals.until(
    [topicOf(credential)],
    { ms: PROVIDER_WAIT_MS },
    () => providerRevocation(core, credential),
    Boolean,
  );

export async function recordProviderRevocation(
  core: Core,
  credential: string,
  revocation: ProviderRevocation,
): Promise<void> {
  const data = { credential, state: revocation.state };
  const events = [{ at: core.store.now(), type: 'credential.provider_asked', actor: SIGNOFF, data }];
  await commitChanges(core, {
    credentials: [{ name: credential, revocation }],
    events,
    jobs: [draw('login', credential, SIGNOFF)],
  });
  core.signals.send(topicOf(credential));
}

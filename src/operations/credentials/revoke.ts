import { type CallHead, isUnclaimed } from '../../rules/calls/call.ts';
import { close } from '../../rules/calls/close.ts';
import { SIGNOFF } from '../../rules/changes.ts';
import { describeHold, EVERY_AGENT, type Hold, lift, place } from '../../rules/holds.ts';
import { draw } from '../../rules/jobs.ts';
import { isAdmin } from '../../rules/rights.ts';
import { openCalls } from '../../store/calls.ts';
import type { Db } from '../../store/database/index.ts';
import type { Scope } from '../../store/fence.ts';
import { openTasks } from '../../store/tasks.ts';
import { Problem } from '../../wire/problems.ts';
import { redrawTasks } from '../controls/aftermath.ts';
import { refuseUnlessKeeper } from '../controls/target.ts';
import type { Core } from '../core/core.ts';
import { record } from '../core/publish.ts';
import { fenced, type Turn } from '../core/turn.ts';
import { noteOn, type ProviderRevocation } from './notes.ts';
import { ownersOf, type Revocable, revocationIn } from './standing.ts';

/** A receipt waits this long for the provider's answer, and no longer: the revocation already holds. */
const PROVIDER_WAIT_MS = 1_500;

export interface Revoked {
  target: Revocable;
  /** False when it was already so. */
  changed: boolean;
  closed: CallHead[];
}

const fenceOf = ({ kind, name }: Revocable): Scope => (kind === 'agent' ? [name] : 'all');
const topicOf = (credential: string) => `revocation/${credential}`;

/** Refuses every later use from the moment that it returns, and closes the approvals that need it. */
export async function revoke(core: Core, person: string, target: Revocable): Promise<Revoked> {
  const { kind, name } = target;
  refuseUnlessKeeper(core.rulebook, person, { owned: ownersOf(core.rulebook, target) });
  return fenced(core, fenceOf(target), async (turn) => {
    const { tx, now } = turn;
    const agent = kind === 'agent' ? name : EVERY_AGENT;
    const hold: Hold = { kind: 'revoke', scope: kind, target: name, agent, by: person, at: now };
    const changed = !(await revocationIn(tx, target));
    if (changed) {
      turn.write(place(hold));
      await redraw(turn, target);
    }
    if (kind === 'credential' && core.rulebook.config.credentials[name]?.revoke_url) {
      // Saying it again asks again of a provider that could not be brought to end the token.
      const note = noteOn(tx, 'revocation', name);
      if (changed || (await note.read())?.state === 'failed') await note.erase();
      turn.write({ jobs: [{ kind: 'revoke', subject: name }] });
    }

    const closed = (await openCallsOn(tx, target)).filter(isUnclaimed);
    const tasks = await openTasks(tx, { refs: closed.flatMap(({ task }) => task ?? []) });
    const taskOf = new Map(tasks.map((task) => [task.ref, task]));
    for (const call of closed)
      turn.write(close(call, { now, task: taskOf.get(call.task ?? '') }, person, describeHold(hold)).changes);
    return { target, changed, closed };
  });
}

/** False if it was not revoked. No closed approval comes back. */
export async function restore(core: Core, person: string, target: Revocable): Promise<boolean> {
  if (!isAdmin(core.rulebook, person))
    throw new Problem('forbidden', 'Only an admin can restore a credential or a key. Nothing was changed.');
  return fenced(core, fenceOf(target), async (turn) => {
    const hold = await revocationIn(turn.tx, target);
    if (!hold) return false;
    turn.write(lift(hold, person, turn.now));
    await redraw(turn, target);
    return true;
  });
}

export async function openCallsOn(db: Db, { kind, name }: Revocable): Promise<CallHead[]> {
  if (kind === 'agent') return openCalls(db, { agents: [name] });
  return (await openCalls(db, {})).filter(({ terms }) => terms.tool?.credential === name);
}

async function redraw(turn: Turn, { kind, name }: Revocable): Promise<void> {
  if (kind === 'agent') await redrawTasks(turn, { agents: [name] });
  else turn.write({ jobs: [draw('login', name)] });
}

export const providerRevocation = ({ store }: Core, credential: string) =>
  noteOn(store.db, 'revocation', credential).read();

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
  await noteOn(core.store.db, 'revocation', credential).write(revocation);
  const data = { credential, state: revocation.state };
  const events = [{ at: core.store.now(), type: 'credential.provider_asked', actor: SIGNOFF, data }];
  await record(core, { events, jobs: [draw('login', credential)] });
  core.signals.send(topicOf(credential));
}

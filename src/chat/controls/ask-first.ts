import { receiptFor } from '../../operations/controls/receipt.ts';
import { reachOf, refuseUnlessKeeper } from '../../operations/controls/target.ts';
import { callsOn } from '../../operations/credentials/receipt.ts';
import { ownersOf, type Revocable } from '../../operations/credentials/revocable.ts';
import type { CallGroup } from '../../operations/sheets/call-groups.ts';
import { countOf } from '../../rules/groups.ts';
import { subjectOf } from '../credentials/receipt.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import {
  aside,
  buttons,
  capitalised,
  counted,
  labelled,
  listed,
  present,
  sentence,
} from '../layout/words.ts';
import type { Reply } from '../platform.ts';
import type { Block } from '../view.ts';

/** What any button that would cancel an agent's whole work does first. A typed command is no slip, and acts at once. */
export async function askToCancelAll({ core, person, promptly }: Visit, agent: string): Promise<Reply> {
  const reach = await reachOf(core, { kind: 'agent', name: agent });
  refuseUnlessKeeper(core.rulebook, person, reach);
  const context = await promptly();
  const { tasks, calls } = await receiptFor(core, context.audience, { reach, changed: false });
  const blocks = present(
    ...whatCloses(calls, tasks.count),
    buttons(
      context.button('Keep the work', ['keep-work', agent]),
      context.button('Yes, cancel all', ['cancel-all', agent], { style: 'danger' }),
    ),
    aside(`${UNSEEN} It cannot be undone. Nothing has been cancelled yet.`),
  );
  return { kind: 'message', view: { title: `Cancel all the work of ${agent}?`, blocks } };
}

/** The same for a button that would revoke, since no restore brings back what that closes. */
export async function askToRevoke({ core, person, promptly }: Visit, target: Revocable): Promise<Reply> {
  const { kind, name } = target;
  refuseUnlessKeeper(core.rulebook, person, { owned: ownersOf(core.rulebook, target) });
  const context = await promptly();
  const blocks = present(
    ...whatCloses(await callsOn(core, context.audience, target)),
    buttons(
      context.button('Keep it', ['keep-access', kind, name]),
      context.button('Yes, revoke', ['revoke-now', kind, name], { style: 'danger' }),
    ),
    aside(
      `${UNSEEN} Only an admin can restore it, and what it closes stays closed. Nothing has been revoked yet.`,
    ),
  );
  return { kind: 'message', view: { title: `Revoke ${subjectOf(target)}?`, blocks } };
}

/** It follows the buttons, so that a question's Yes does not arrive under the finger that asked. */
const UNSEEN = 'It also closes work that you cannot see from here, and whatever starts before you answer.';

function whatCloses(calls: CallGroup[], tasks = 0): Block[] {
  const waiting = countOf(calls.filter(({ state }) => state === 'pending'));
  const approved = countOf(calls.filter(({ state }) => state === 'allowed'));
  const running = countOf(calls.filter(({ inFlight }) => inFlight));
  const closing = present(
    tasks > 0 && counted(tasks, 'task'),
    waiting > 0 && `${counted(waiting, 'call that waits', 'calls that wait')} for an answer`,
    approved > 0 &&
      counted(approved, 'allowed call that has not started', 'allowed calls that have not started'),
  );
  return present(
    labelled('It closes', sentence(listed(closing) || 'nothing that you can see from here')),
    running > 0 && labelled('It cannot stop', `${counted(running, 'call')} in flight.`),
  );
}

/** It replaces the question, so that no Yes is left lying in the conversation. */
const kept = (title: string, words: string): Reply => ({
  kind: 'message',
  replace: true,
  view: { title, blocks: [aside(words)] },
});

export const keepWork: ActionHandler = async (_visit, [agent]) =>
  kept(`The work of ${agent}`, 'Nothing was cancelled.');

export const keepAccess: ActionHandler = async (_visit, [kind, name = '']) =>
  kept(capitalised(subjectOf({ kind: kind as Revocable['kind'], name })), 'Nothing was revoked.');

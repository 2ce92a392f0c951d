import { receiptFor } from '../../operations/controls/receipt.ts';
import { reachOf, refuseUnlessKeeper } from '../../operations/controls/target.ts';
import type { ActionHandler, Visit } from '../feature.ts';
import { aside, buttons, counted, labelled, listed, present, sentence } from '../layout/words.ts';
import type { Reply } from '../platform.ts';

/** What any button that would cancel an agent's whole work does first. A typed command is no slip, and acts at once. */
export async function askToCancelAll({ core, person, here }: Visit, agent: string): Promise<Reply> {
  const reach = await reachOf(core, { kind: 'agent', name: agent });
  refuseUnlessKeeper(core.rulebook, person, reach);
  const pen = await here();
  const { tasks, calls } = await receiptFor(core, pen.audience, { reach, changed: false });
  const waiting = calls.filter(({ state }) => state === 'pending').length;
  const approved = calls.filter(({ state }) => state === 'allowed').length;
  const running = calls.filter(({ inFlight }) => inFlight).length;
  const closing = present(
    tasks.count > 0 && counted(tasks.count, 'task'),
    waiting > 0 && `${counted(waiting, 'call that waits', 'calls that wait')} for an answer`,
    approved > 0 &&
      counted(approved, 'allowed call that has not started', 'allowed calls that have not started'),
  );
  return {
    kind: 'message',
    view: {
      title: `Cancel all the work of ${agent}?`,
      blocks: present(
        labelled('It closes', sentence(listed(closing) || 'nothing that you can see from here')),
        running > 0 && labelled('It cannot stop', `${counted(running, 'call')} in flight.`),
        aside(
          'It also closes work that you cannot see from here, and whatever starts before you answer. It cannot be undone. Nothing has been cancelled yet.',
        ),
        buttons(
          pen.button('Keep the work', ['keep-work', agent]),
          pen.button('Yes, cancel all', ['cancel-all', agent], { style: 'danger' }),
        ),
      ),
    },
  };
}

/** It replaces the question, so that no Yes is left lying in the conversation. */
export const keepWork: ActionHandler = async (_visit, [agent]) => ({
  kind: 'message',
  replace: true,
  view: { title: `The work of ${agent}`, blocks: [aside('Nothing was cancelled.')] },
});

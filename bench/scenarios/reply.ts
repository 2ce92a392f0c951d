import { setTimeout } from 'node:timers/promises';
import { askedCall } from '../cycles.ts';
import { compared, inTurns, type Study } from '../scenario.ts';
import { APPROVER, LONG_LEASES } from '../workload.ts';

const LONG_THREAD = 1_000;

export const reply: Study = {
  name: 'reply',
  async run(rig, seconds) {
    const { slack, cards, agents } = await rig.stage({ config: LONG_LEASES });
    // Each has a channel of its own, so that a reply's receipt is not taken for a card.
    const [asker, worker] = agents;
    const approver = slack.as(APPROVER);
    const task_id = 'replied-to';
    await worker.post('/v1/tasks', { task_id, outcome: 'Chase overdue invoices' }, { status: 201 });
    const { ref, lease } = await worker.post(`/v1/tasks/${task_id}/lease`, {}, { status: 200 });
    let last_message = 0;

    async function replying(pauseMs = 20) {
      const path = `/v1/tasks/${task_id}/heartbeat?wait=60`;
      const beat = worker.post(path, { lease, last_message }, { status: 200 });
      // The heartbeat must be waiting before the reply is typed, as a claim is before its card is seen.
      await setTimeout(pauseMs);
      const typedAt = performance.now();
      const typing = approver.type(worker.channel, `/signoff tell ${ref} Skip this one`);
      const answer = await beat;
      const wake = performance.now() - typedAt;
      if (answer.messages.length !== 1) throw new Error('The heartbeat did not bring the one reply.');
      last_message = answer.last_message;
      await typing;
      return { 'reply to wake-up': wake };
    }
    async function clicking() {
      const { wake } = await askedCall(asker, cards.next(asker.channel), (card) =>
        approver.press(card, 'Approve'),
      );
      return { 'reply to wake-up': wake };
    }
    const [replies, clicks] = await inTurns(seconds, replying, clicking);
    while (last_message < rig.sized(LONG_THREAD)) await replying(0);
    const [late, lateClicks] = await inTurns(seconds / 2, replying, clicking);
    return [
      ...compared(replies, 'click to claim', clicks, { atMost: 2 }),
      ...compared(late, 'click to claim', lateClicks).map((figure) => ({
        ...figure,
        measure: 'the same after 1,000 replies, ms',
      })),
    ];
  },
};

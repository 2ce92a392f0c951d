import { closedLoop, percentile, type Scenario, type Stage } from '../scenario.ts';
import { APPROVER, ASKING_TOOL } from '../workload.ts';

async function approve(stage: Stage, load: { workers: number; seconds: number }) {
  const approver = stage.slack.as(APPROVER);
  const wakes: number[] = [];
  const acks: number[] = [];

  const rate = await closedLoop(stage, load, async (agent) => {
    const { call, claim_id } = agent.newCall(ASKING_TOOL);
    const card = stage.cards.next(agent.channel);
    let clickedAt: number | undefined;

    async function click() {
      const posted = await card;
      clickedAt = performance.now();
      const ack = await approver.press(posted, 'Approve');
      if (!ack.ok) throw new Error(`A click was not acknowledged: status ${ack.status} after ${ack.ms} ms.`);
      acks.push(ack.ms);
    }
    async function claimAndRun() {
      await agent.post(
        `/v1/calls/${call.call_id}/claim?wait=60`,
        { claim_id },
        { status: 200, state: 'running' },
      );
      if (clickedAt === undefined) throw new Error('A claim succeeded before anyone approved.');
      wakes.push(performance.now() - clickedAt);
      await agent.succeed(call.call_id, claim_id);
    }

    await agent.post('/v1/calls', call, { status: 201, state: 'pending' });
    await Promise.all([claimAndRun(), click()]);
  });
  return { rate, wakes, acks };
}

export const APPROVAL: Scenario[] = [
  {
    name: 'approval-32',
    async run(stage, seconds) {
      const { rate, wakes, acks } = await approve(stage, { workers: 32, seconds });
      return [
        { measure: 'cycles a second', value: rate, target: { atLeast: 5 } },
        { measure: 'click to claim, p99 ms', value: percentile(wakes, 99), target: { atMost: 0.25 } },
        { measure: "Slack's ack, p99 ms", value: percentile(acks, 99), target: { under: 300 } },
      ];
    },
  },
  {
    name: 'approval-1',
    async run(stage, seconds) {
      const { rate, wakes } = await approve(stage, { workers: 1, seconds });
      return [
        { measure: 'cycles a second', value: rate, target: { atLeast: 3 } },
        { measure: 'click to claim, p50 ms', value: percentile(wakes, 50), target: { atMost: 0.25 } },
      ];
    },
  },
];

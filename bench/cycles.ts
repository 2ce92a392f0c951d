import type { Agent } from './agent.ts';
import { nextAnswer, nextQuestion } from './cards.ts';
import type { Stage } from './rig.ts';
import { closedLoop, timed } from './scenario.ts';
import { ALLOWED_TOOL, APPROVER, ASKING_TOOL } from './workload.ts';

/** One call that a rule allows: submit with a claim, then the result. */
export async function allowedCall(agent: Agent, fields?: object): Promise<void> {
  const { call, claim_id } = agent.newCall(ALLOWED_TOOL, fields);
  await agent.post('/v1/calls', { claim_id, ...call }, { status: 201, state: 'running' });
  await agent.succeed(call.call_id, claim_id);
}

/** One call that asks. Resolves to the milliseconds of its submission, and from the click to the claim's return. */
export async function askedCall<Card>(
  agent: Agent,
  card: Promise<Card>,
  approve: (card: Card) => Promise<unknown>,
  fields?: object,
) {
  const { call, claim_id } = agent.newCall(ASKING_TOOL, fields);
  let clickedAt: number | undefined;

  async function click() {
    const posted = await card;
    clickedAt = performance.now();
    await approve(posted);
  }
  async function claimAndRun() {
    await agent.post(
      `/v1/calls/${call.call_id}/claim?wait=60`,
      { claim_id },
      { status: 200, state: 'running' },
    );
    if (clickedAt === undefined) throw new Error('A claim succeeded before anyone approved.');
    const wake = performance.now() - clickedAt;
    await agent.succeed(call.call_id, claim_id);
    return wake;
  }

  const submit = await timed(() => agent.post('/v1/calls', call, { status: 201, state: 'pending' }));
  const [wake] = await Promise.all([claimAndRun(), click()]);
  return { submit, wake };
}

/** Times a call that asks until its card is posted, and its Review until that shows `wanted`. Then withdraws it. */
export async function reviewedCall(
  { slack }: Stage,
  agent: Agent,
  tool: string,
  fields: object,
  wanted: string,
) {
  const { call } = agent.newCall(tool, fields);
  const card = nextQuestion(slack, agent.channel);
  const asked = await timed(() =>
    Promise.all([card, agent.post('/v1/calls', call, { status: 201, state: 'pending' })]),
  );
  const review = await timed(async () =>
    Promise.all([nextAnswer(slack, wanted), slack.as(APPROVER).press(await card, 'Review')]),
  );
  await agent.withdraw(call.call_id);
  return { 'submit to card': asked, 'Review opens': review };
}

/** Approval cycles through Slack, in a closed loop. */
export async function approvals(stage: Stage, load: { workers: number; seconds: number }) {
  const approver = stage.slack.as(APPROVER);
  const wakes: number[] = [];
  const acks: number[] = [];
  const rate = await closedLoop(stage, load, async (agent) => {
    const { wake } = await askedCall(agent, stage.cards.next(agent.channel), async (card) => {
      const ack = await approver.press(card, 'Approve');
      if (!ack.ok) throw new Error(`A click was not acknowledged: status ${ack.status} after ${ack.ms} ms.`);
      acks.push(ack.ms);
    });
    wakes.push(wake);
  });
  return { rate, wakes, acks };
}

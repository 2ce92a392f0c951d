import { nextAnswer, nextQuestion } from '../cards.ts';
import { allowedCall } from '../cycles.ts';
import { inTurns, type Study, timed } from '../scenario.ts';
import { APPROVER, argumentsFor, configWith } from '../workload.ts';

const BYTES = 1024 * 1024 - 1024;
const row = argumentsFor(1);
const line = `${row.reason}\n`;
const fitting = (item: unknown) => Math.floor(BYTES / (JSON.stringify(item).length + 1));
const SHAPES = {
  'one text': { content: line.repeat(fitting(line)) },
  rows: { content: Array.from({ length: fitting(row) }, (_, index) => argumentsFor(index)) },
};

const tool = { schema: { type: 'object' }, show: 'all' };
const config = configWith({
  tools: { 'files.save': tool, 'files.publish': tool },
  rules: [{ tools: ['files.save'], decision: 'allow' }],
});

export const largeCall: Study = {
  name: 'large-call',
  async run(rig, seconds) {
    const { slack, agents } = await rig.stage({ config });
    const [agent] = agents;

    const side = (args: object) => async () => {
      const allowed = await timed(() => allowedCall(agent, { tool: 'files.save', args }));
      const { call } = agent.newCall('files.publish', { args });
      const card = nextQuestion(slack, agent.channel);
      const asked = await timed(() =>
        Promise.all([card, agent.post('/v1/calls', call, { status: 201, state: 'pending' })]),
      );
      const review = await timed(async () =>
        Promise.all([nextAnswer(slack, 'Charged twice'), slack.as(APPROVER).press(await card, 'Review')]),
      );
      await agent.withdraw(call.call_id);
      return { allowed, 'submit to card': asked, 'Review opens': review };
    };

    const results = await inTurns(seconds / 2, ...Object.values(SHAPES).map(side));
    return Object.keys(SHAPES).flatMap((shape, index) =>
      Object.entries(results[index]).map(([step, value]) => ({ measure: `${shape}, ${step}, ms`, value })),
    );
  },
};

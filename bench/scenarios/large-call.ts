import { allowedCall, reviewedCall } from '../cycles.ts';
import { figuresInTurns, type Study, timed } from '../scenario.ts';
import { argumentsFor, configWith } from '../workload.ts';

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
    const stage = await rig.stage({ config });
    const [agent] = stage.agents;

    const side = (args: object) => async () => ({
      allowed: await timed(() => allowedCall(agent, { tool: 'files.save', args })),
      ...(await reviewedCall(stage, agent, 'files.publish', { args }, 'Charged twice')),
    });
    return figuresInTurns(
      seconds / 2,
      Object.entries(SHAPES).map(([shape, args]) => [shape, side(args)]),
    );
  },
};

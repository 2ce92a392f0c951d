import { parse } from 'yaml';
import { STARTER_POLICY } from '../../src/cli/hooks/policy.ts';
import { nextAnswer, nextQuestion } from '../cards.ts';
import { inTurns, type Study, timed } from '../scenario.ts';
import { APPROVER, configWith } from '../workload.ts';

const LINES = 10_000;
const SCRIPT_BYTES = 100_000;

/** As in real code, most lines are found many times over. */
const sourceLine = (at: number) =>
  [`function sample${at}(order) {`, '  if (!order) return;', '  save(order);', '}', ''][at % 5];
const source = Array.from({ length: LINES }, (_, at) => sourceLine(at));
const editTo = (lines: string[]) => ({
  file_path: '/app/src/sample.js',
  old_string: source.join('\n'),
  new_string: lines.join('\n'),
});

const step = (at: number) => `grep -n sample${at} src/*.js | sort > "out/${at}.txt" && echo "step ${at}"\n`;
let script = '';
for (let at = 0; script.length < SCRIPT_BYTES; at++) script += step(at);

const CALLS = {
  'an edit to every tenth of 10,000 lines': [
    'file.edit',
    editTo(source.map((line, at) => (at % 10 === 2 ? `  save(order, ${at});` : line))),
  ],
  'an edit that reverses them': ['file.edit', editTo(source.toReversed())],
  'a shell script of 100 kB': ['shell.run', { command: script, cwd: '/app' }],
} satisfies Record<string, [tool: string, args: object]>;

export const largeCoding: Study = {
  name: 'large-coding',
  async run(rig, seconds) {
    const { tools, rules } = parse(STARTER_POLICY);
    const { slack, agents } = await rig.stage({ config: configWith({ tools, rules }) });
    const [agent] = agents;
    const session = { id: 'sample', host: 'Claude Code', folder: '/app' };

    const side =
      ([tool, args]: [string, object]) =>
      async () => {
        const { call } = agent.newCall(tool, { args, session });
        const card = nextQuestion(slack, agent.channel);
        const asked = await timed(() =>
          Promise.all([card, agent.post('/v1/calls', call, { status: 201, state: 'pending' })]),
        );
        const review = await timed(async () =>
          Promise.all([nextAnswer(slack, 'sample'), slack.as(APPROVER).press(await card, 'Review')]),
        );
        await agent.withdraw(call.call_id);
        return { 'submit to card': asked, 'Review opens': review };
      };

    const results = await inTurns(seconds / 2, ...Object.values(CALLS).map(side));
    return Object.keys(CALLS).flatMap((name, index) =>
      Object.entries(results[index]).map(([step, value]) => ({ measure: `${name}, ${step}, ms`, value })),
    );
  },
};

import { parse } from 'yaml';
import { STARTER_POLICY } from '../../src/cli/hooks/policy.ts';
import { reviewedCall } from '../cycles.ts';
import { figuresInTurns, type Study } from '../scenario.ts';
import { configWith } from '../workload.ts';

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
    const stage = await rig.stage({ config: configWith({ tools, rules }) });
    const [agent] = stage.agents;
    const session = { id: 'sample', host: 'Claude Code', folder: '/app' };

    const side = (tool: string, args: object) => () =>
      reviewedCall(stage, agent, tool, { args, session }, 'sample');
    return figuresInTurns(
      seconds / 2,
      Object.entries(CALLS).map(([name, [tool, args]]) => [name, side(tool, args)]),
    );
  },
};

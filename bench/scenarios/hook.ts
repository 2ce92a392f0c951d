import { node } from '../node.ts';
import { compared, inTurns, type Study, timed } from '../scenario.ts';
import { AGENTS, configWith } from '../workload.ts';

const config = configWith({
  tools: { 'shell.run': { schema: { type: 'object' } } },
  rules: [{ tools: ['shell.run'], decision: 'allow' }],
});

export const hook: Study = {
  name: 'hook',
  async run(rig, seconds) {
    const database = await rig.database();
    const { url } = await rig.server(database, config);
    const cwd = rig.folder();
    const env = { SIGNOFF_URL: url, SIGNOFF_KEY: AGENTS[0].key, XDG_STATE_HOME: cwd };
    let uses = 0;

    async function guarded() {
      const use = {
        session_id: 'sample',
        cwd,
        tool_name: 'Bash',
        tool_input: { command: 'ls' },
        tool_use_id: `use-${++uses}`,
      };
      const send = (hook_event_name: string) =>
        timed(() =>
          node([rig.cli, 'hook', 'claude-code'], {
            cwd,
            env,
            input: JSON.stringify({ ...use, hook_event_name }),
          }),
        );
      return { 'before a tool': await send('PreToolUse'), 'after it': await send('PostToolUse') };
    }
    async function bare() {
      const time = await timed(() => node(['-e', '0'], { cwd }));
      return { 'before a tool': time, 'after it': time };
    }

    const [times, others] = await inTurns(seconds / 2, guarded, bare);
    const completed = await rig.inside(database, (query) =>
      query(`select 1 from calls where state = 'completed'`),
    );
    if (completed.length !== uses) throw new Error(`Only ${completed.length} of ${uses} calls completed.`);
    return compared(times, '`node -e 0`', others);
  },
};

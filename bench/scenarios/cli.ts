import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { node } from '../node.ts';
import { inTurns, type Study, timed } from '../scenario.ts';
import { AGENT_KEYS, AGENTS, ASKING_TOOL, argumentsFor, CONFIG } from '../workload.ts';

const SIGNOFF_ADMIN_KEY = 'sample-admin-key-of-the-benchmark';
const [{ name }] = AGENTS;
const COMMANDS = {
  help: ['help'],
  pause: ['pause', name],
  explain: ['explain', 'call.json', '--agent', name],
  'check --offline': ['check', '--offline'],
};

export const cli: Study = {
  name: 'cli',
  async run(rig, seconds) {
    const { server, slack } = await rig.stage({ env: { SIGNOFF_ADMIN_KEY } });
    const cwd = rig.folder();
    fs.writeFileSync(path.join(cwd, 'signoff.yaml'), stringify(CONFIG));
    fs.writeFileSync(
      path.join(cwd, 'call.json'),
      JSON.stringify({ tool: ASKING_TOOL, args: argumentsFor(1) }),
    );
    const env = { ...AGENT_KEYS, ...slack.env('http'), SIGNOFF_ADMIN_KEY, SIGNOFF_URL: server.url };
    const running = (args: string[]) => async () => ({ ms: await timed(() => node(args, { cwd, env })) });

    const commands = Object.values(COMMANDS).map((args) => running([rig.cli, ...args]));
    const [bare, ...times] = await inTurns(seconds / 2, running(['-e', '0']), ...commands);
    return Object.keys(COMMANDS).map((command, index) => ({
      measure: `\`signoff ${command}\`, ms`,
      value: times[index].ms,
      beside: ['`node -e 0`', bare.ms],
    }));
  },
};

import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { stringify } from 'yaml';
import { allowedCall } from '../cycles.ts';
import { withHistory } from '../history.ts';
import { node } from '../node.ts';
import { type Figure, percentile, type Study, timed } from '../scenario.ts';
import { ALLOWED_TOOL, ASKING_TOOL, CONFIG, LONG_LEASES } from '../workload.ts';

const SIGNOFF_AUDIT_KEY = 'sample-audit-key-of-the-benchmark';
const PROBE = ['--import', new URL('../exit-probe.mjs', import.meta.url).href];
const BETWEEN_LIVE_CALLS_MS = 50;

/** It changes every call that asked, and counts every other in a limit. */
const DRAFT = {
  ...CONFIG,
  rules: [
    {
      tools: ALLOWED_TOOL,
      decision: 'allow',
      limit: { sum: '/amount', max: 1e9, per: '1d', by: '/invoice' },
    },
    { tools: ASKING_TOOL, when: 'args.amount <= 200', decision: 'allow' },
  ],
};
const COMMANDS = {
  replay: { args: ['replay', 'draft.yaml'], prints: /changes the decision for [\d,]+ of/ },
  report: { args: ['report'], prints: /args\.amount &lt;= 120\.5/ },
};

export const replay: Study = {
  name: 'replay',
  async run(rig, seconds) {
    const database = await withHistory(rig, 'postgres', rig.sized(1_000_000));
    const { server, agents } = await rig.stage({ database, config: LONG_LEASES, env: { SIGNOFF_AUDIT_KEY } });
    const cwd = rig.folder();
    fs.writeFileSync(path.join(cwd, 'draft.yaml'), stringify(DRAFT));

    /** The median time of an allowed call while `work` lasts. */
    async function liveCallDuring(work: Promise<unknown>): Promise<number> {
      const ended = work.then(() => true);
      const times: number[] = [];
      do times.push(await timed(() => allowedCall(agents[0])));
      while (!(await Promise.race([ended, setTimeout(BETWEEN_LIVE_CALLS_MS)])));
      return percentile(times, 50);
    }

    const idle = await liveCallDuring(setTimeout(seconds * 1000));
    const figures: Figure[] = [];
    for (const [name, { args, prints }] of Object.entries(COMMANDS)) {
      const before = await server.usage();
      const env = { SIGNOFF_AUDIT_KEY, SIGNOFF_URL: server.url };
      const running = timed(async () => {
        const printed = await node([...PROBE, rig.cli, ...args], { cwd, env });
        if (!prints.test(printed)) throw new Error(`signoff ${name} printed: ${printed.slice(-500)}`);
      });
      const live = await liveCallDuring(running);
      const after = await server.usage();
      const { cpuMs, peakMb } = JSON.parse(fs.readFileSync(path.join(cwd, 'used.json'), 'utf8'));
      const of = `\`signoff ${name}\``;
      figures.push(
        { measure: `${of}, s`, value: (await running) / 1000, target: { under: 60 } },
        { measure: `${of}, peak MB`, value: peakMb, target: { under: 300 } },
        {
          measure: `${of}, CPU s`,
          value: cpuMs / 1000,
          beside: ['the server', (after.cpuMs - before.cpuMs) / 1000],
        },
        {
          measure: `the server after ${of}, MB`,
          value: after.residentMb,
          beside: ['before', before.residentMb],
        },
        { measure: `an allowed call during ${of}, ms`, value: live, beside: ['idle', idle] },
      );
    }
    return figures;
  },
};

import { allowedCall } from '../cycles.ts';
import { closedLoop, inTurns, type Study } from '../scenario.ts';
import { AGENTS, LONG_LEASES } from '../workload.ts';

export const busyAgent: Study = {
  name: 'busy-agent',
  async run(rig, seconds) {
    const { server, agents } = await rig.stage({ config: LONG_LEASES });
    const clones = AGENTS.map(() => rig.agent(server.url, AGENTS[0]));
    const task = await clones[0].startTask();
    const load = { workers: 32, seconds: seconds / 10 };
    const [one, many] = await inTurns(
      seconds,
      async () => ({ rate: await closedLoop({ agents: clones }, load, (agent) => allowedCall(agent, task)) }),
      async () => ({ rate: await closedLoop({ agents }, load, allowedCall) }),
    );
    return [
      {
        measure: 'calls a second in one task',
        value: one.rate,
        beside: ['32 agents', many.rate],
        target: { atLeast: 0.8 },
      },
    ];
  },
};

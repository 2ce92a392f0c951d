import { closedLoop, type Scenario } from '../scenario.ts';
import { ALLOWED_TOOL } from '../workload.ts';

const allowed = (workers: number, atLeast: number): Scenario => ({
  name: `allowed-${workers}`,
  async run(stage, seconds) {
    const rate = await closedLoop(stage, { workers, seconds }, async (agent) => {
      const { call, claim_id } = agent.newCall(ALLOWED_TOOL);
      await agent.post('/v1/calls', { ...call, claim_id }, { status: 201, state: 'running' });
      await agent.succeed(call.call_id, claim_id);
    });
    return [{ measure: 'calls a second', value: rate, target: { atLeast } }];
  },
});

export const ALLOWED = [allowed(32, 2), allowed(1, 1)];

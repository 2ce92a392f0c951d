import { allowedCall } from '../cycles.ts';
import { type Contest, closedLoop } from '../scenario.ts';

const allowed = (workers: number, atLeast: number): Contest => ({
  name: `allowed-${workers}`,
  async run(stage, seconds) {
    const rate = await closedLoop(stage, { workers, seconds }, allowedCall);
    return [{ measure: 'calls a second', value: rate, target: { atLeast } }];
  },
});

export const ALLOWED = [allowed(32, 2), allowed(1, 1)];

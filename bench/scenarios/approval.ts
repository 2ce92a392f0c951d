import { approvals } from '../cycles.ts';
import { type Contest, percentile } from '../scenario.ts';

export const APPROVAL: Contest[] = [
  {
    name: 'approval-32',
    async run(stage, seconds) {
      const { rate, wakes, acks } = await approvals(stage, { workers: 32, seconds });
      return [
        { measure: 'cycles a second', value: rate, target: { atLeast: 5 } },
        { measure: 'click to claim, p99 ms', value: percentile(wakes, 99), target: { atMost: 0.25 } },
        { measure: "Slack's ack, p99 ms", value: percentile(acks, 99), target: { under: 300 } },
      ];
    },
  },
  {
    name: 'approval-1',
    async run(stage, seconds) {
      const { rate, wakes } = await approvals(stage, { workers: 1, seconds });
      return [
        { measure: 'cycles a second', value: rate, target: { atLeast: 3 } },
        { measure: 'click to claim, p50 ms', value: percentile(wakes, 50), target: { atMost: 0.25 } },
      ];
    },
  },
];

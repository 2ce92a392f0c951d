import { closedLoop, median, type Study, warmed } from '../scenario.ts';
import { teamsStage } from '../teams-stage.ts';

export const teams: Study = {
  name: 'teams',
  async run(rig, seconds) {
    const stage = await teamsStage(rig);
    async function approvals(workers: number, time: number) {
      const wakes: number[] = [];
      const rate = await closedLoop(stage, { workers, seconds: time }, async (agent) => {
        wakes.push((await stage.cycle(agent)).wake);
      });
      return { rate, wakes };
    }
    const many = await warmed(seconds, (time) => approvals(32, time));
    const one = await approvals(1, seconds);
    return [
      { measure: 'cycles a second, 32 workers', value: many.rate },
      { measure: 'cycles a second, 1 worker', value: one.rate },
      { measure: 'click to claim, p50 ms', value: median(one.wakes) },
    ];
  },
};

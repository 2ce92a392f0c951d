import { askedCall } from '../cycles.ts';
import { compared, inTurns, type Study, timed } from '../scenario.ts';
import { teamsStage } from '../teams-stage.ts';
import { APPROVER } from '../workload.ts';

export const crowd: Study = {
  name: 'crowd',
  async run(rig, seconds) {
    async function cyclesAmong(members: number) {
      const { slack, cards, agents } = await rig.stage({ members });
      const teams = await teamsStage(rig, members);
      const [agent] = agents;
      const click = (card) => slack.as(APPROVER).press(card, 'Approve');
      return async (which = 'a later') => ({
        [`${which} Slack cycle`]: await timed(() => askedCall(agent, cards.next(agent.channel), click)),
        [`${which} Teams cycle`]: await timed(() => teams.cycle(teams.agents[0])),
      });
    }
    const [large, small] = [await cyclesAmong(rig.sized(5_000)), await cyclesAmong(1)];
    const first = compared(await large('the first'), '1 member', await small('the first'));
    const [times, others] = await inTurns(seconds / 2, large, small);
    return [...first, ...compared(times, '1 member', others)];
  },
};

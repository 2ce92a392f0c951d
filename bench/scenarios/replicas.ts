import { askedCall } from '../cycles.ts';
import { compared, inTurns, type Study } from '../scenario.ts';
import { APPROVER } from '../workload.ts';

export const replicas: Study = {
  name: 'replicas',
  async run(rig, seconds) {
    const { server, database, slack, cards, agents } = await rig.stage();
    const other = await rig.server({ ...database, ...slack.env('http') });
    const [agent] = agents;
    const clickingOn =
      ({ url }: { url: string }) =>
      async () => {
        const click = (card) => slack.as(APPROVER).press(card, 'Approve', { url: `${url}/slack/events` });
        return {
          'click on another to claim': (await askedCall(agent, cards.next(agent.channel), click)).wake,
        };
      };
    const [across, local] = await inTurns(seconds, clickingOn(other), clickingOn(server));
    await cards.settled();
    return compared(across, 'same replica', local, { atMost: 3 });
  },
};

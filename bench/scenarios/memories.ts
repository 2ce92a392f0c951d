import { addMemories } from '../history.ts';
import { recall } from '../routine.ts';
import { compared, inTurns, type Study, timed } from '../scenario.ts';
import { AGENTS, LONG_LEASES } from '../workload.ts';

const QUERIES = {
  'no query': undefined,
  'a word in one': 'case77',
  'a word in all': 'invoices',
  'a sentence that matches in part': 'how do we send reminders about topic7?',
};

export const memories: Study = {
  name: 'memories',
  async run(rig, seconds) {
    async function recallsAmong(count: number) {
      const database = await rig.database();
      await addMemories(rig, database, count);
      const agent = rig.agent((await rig.server(database, LONG_LEASES)).url, AGENTS[0]);
      const task = await agent.startTask();
      return async () => {
        const times: Record<string, number> = {};
        for (const [name, query] of Object.entries(QUERIES))
          times[`recall, ${name}`] = await timed(() => recall(agent, task, query));
        return times;
      };
    }
    const [times, others] = await inTurns(
      seconds / 2,
      await recallsAmong(rig.sized(100_000)),
      await recallsAmong(100),
    );
    return compared(times, '100 memories', others);
  },
};

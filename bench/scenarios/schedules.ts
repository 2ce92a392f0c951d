import { allowedCall } from '../cycles.ts';
import { type Study, timed, until } from '../scenario.ts';
import { AGENTS, CONFIG } from '../workload.ts';

export const schedules: Study = {
  name: 'schedules',
  async run(rig) {
    const count = rig.sized(10_000);
    const entries = Array.from({ length: count }, (_, index) => [
      `schedule-${index}`,
      {
        agent: AGENTS[index % AGENTS.length].name,
        cron: `${index % 60} ${index % 24} 29 2 *`,
        outcome: 'Chase overdue invoices',
      },
    ]);
    const { server, database, agents } = await rig.stage({
      config: { ...CONFIG, schedules: Object.fromEntries(entries) },
    });

    return rig.inside(database, async (query) => {
      const isFull = async (table: string) =>
        (await query(`select count(*)::int from ${table}`))[0].count === count;
      await until('every schedule to be planned', () => isFull('triggers'));
      await allowedCall(agents[0]);
      await query('update triggers set next_run_at = signoff_now() / 1000 * 1000');
      let slowest = 0;
      const all = await timed(() =>
        until('every task to start', async () => {
          slowest = Math.max(slowest, await timed(() => allowedCall(agents[0])));
          return isFull('tasks');
        }),
      );
      return [
        { measure: 'start, ms', value: server.startMs },
        { measure: 'all due to the last task, ms', value: all },
        { measure: 'slowest allowed call meanwhile, ms', value: slowest },
      ];
    });
  },
};

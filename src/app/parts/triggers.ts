import { triggerRoutes } from '../../api/triggers.ts';
import { alignTriggers } from '../../operations/triggers/align.ts';
import { fireSchedules, startQueued } from '../../operations/triggers/fire.ts';
import { createSchedule } from '../../operations/triggers/requested.ts';
import { planOf, readSchedule, SCHEDULE_TOOL } from '../../rules/triggers/request.ts';
import { notSent } from '../../runner/send.ts';
import type { PartMaker } from '../part.ts';

/** Schedules and event triggers. */
export const triggers: PartMaker = ({ core, runner }) => {
  runner.use(
    ({ name }) => name === SCHEDULE_TOOL.name,
    (call) => createSchedule(core, call).then((evidence) => ({ outcome: 'succeeded', evidence }), notSent),
    (args) => planOf(readSchedule(args, core.store.now()), core.store.now()),
  );

  let aligned: number | undefined;
  // Every replica looks, since the one that activated a config may have died before it got this far.
  async function catchUp(): Promise<void> {
    const { revision } = core.setup;
    if (aligned === revision) return;
    await alignTriggers(core);
    aligned = revision;
  }
  return {
    routes: triggerRoutes,
    jobs: { trigger: async ({ subject }) => void (await startQueued(core, subject)) },
    sweeps: [{ name: 'schedules', everySeconds: 1, run: () => catchUp().then(() => fireSchedules(core)) }],
    onConfig: catchUp,
  };
};

import { allowedCall, approvals } from '../cycles.ts';
import { withHistory } from '../history.ts';
import { routineOn } from '../routine.ts';
import { closedLoop, compared, inTurns, type Study, warmed } from '../scenario.ts';

export const embedded: Study = {
  name: 'embedded',
  async run(rig, seconds) {
    const stage = await rig.stage({ database: await rig.database('embedded') });
    const calls = (workers: number) =>
      warmed(seconds / 3, (time) => closedLoop(stage, { workers, seconds: time }, allowedCall));
    const cycles = async (workers: number) =>
      (await warmed(seconds / 3, (time) => approvals(stage, { workers, seconds: time }))).rate;
    return [
      { measure: 'first start, ms', value: stage.server.startMs },
      { measure: 'calls a second, 32 workers', value: await calls(32) },
      { measure: 'calls a second, 1 worker', value: await calls(1) },
      { measure: 'cycles a second, 32 workers', value: await cycles(32) },
      { measure: 'cycles a second, 1 worker', value: await cycles(1) },
      { measure: 'resident MB', value: (await stage.server.usage()).residentMb },
    ];
  },
};

export const embeddedLedger: Study = {
  name: 'embedded-ledger',
  async run(rig, seconds) {
    const full = await routineOn(rig, await withHistory(rig, 'embedded', rig.sized(100_000)));
    const empty = await routineOn(rig, await rig.database('embedded'));
    const [times, others] = await inTurns(seconds, full.routine, empty.routine);
    const [used, least] = await Promise.all([full, empty].map(({ stage }) => stage.server.usage()));
    return [
      ...compared(times, 'empty', others),
      { measure: 'resident MB', value: used.residentMb, beside: ['empty', least.residentMb] },
    ];
  },
};

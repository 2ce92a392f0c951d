import { withHistory } from '../history.ts';
import { routineOn } from '../routine.ts';
import { compared, inTurns, type Study } from '../scenario.ts';

export const ledger: Study = {
  name: 'ledger',
  async run(rig, seconds) {
    const full = await routineOn(rig, await withHistory(rig, 'postgres', rig.sized(1_000_000)));
    const empty = await routineOn(rig, await rig.database());
    const [times, others] = await inTurns(seconds, full.routine, empty.routine);
    return compared(times, 'empty', others, { atMost: 1.5 });
  },
};

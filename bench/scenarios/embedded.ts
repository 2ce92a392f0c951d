import { setTimeout } from 'node:timers/promises';
import { allowedCall, approvals } from '../cycles.ts';
import { withHistory } from '../history.ts';
import type { Stage } from '../rig.ts';
import { routineOn } from '../routine.ts';
import { closedLoop, compared, inTurns, type Study, warmed } from '../scenario.ts';

/** V8 gives back what a start used only after some idle time, and the database's upkeep runs every 30 seconds. */
const REST_MS = 60_000;

export const embeddedStart: Study = {
  name: 'embedded-start',
  async run(rig) {
    async function start(database: Stage['database'], restMs = 0) {
      const { server } = await rig.stage({ database });
      const started = await server.usage();
      await setTimeout(restMs);
      const rested = await server.usage();
      await server.stop();
      return { ms: server.startMs, cpuMs: started.cpuMs, peakMb: rested.peakMb, restMb: rested.residentMb };
    }
    // So that neither start pays for reading the program from the disk.
    await start(await rig.database('embedded'));
    const database = await rig.database('embedded');
    const first = await start(database, rig.sized(REST_MS));
    const later = await start(database, rig.sized(REST_MS));
    return [
      { measure: 'first start, ms', value: first.ms, beside: ['later', later.ms], target: { atMost: 1.25 } },
      { measure: 'first start, CPU ms', value: first.cpuMs, beside: ['later', later.cpuMs] },
      { measure: 'first start, peak MB', value: first.peakMb, target: { under: 450 } },
      { measure: 'at rest after it, MB', value: first.restMb, target: { under: 300 } },
      { measure: 'at rest after a later start, MB', value: later.restMb, target: { under: 300 } },
    ];
  },
};

export const embedded: Study = {
  name: 'embedded',
  async run(rig, seconds) {
    const stage = await rig.stage({ database: await rig.database('embedded') });
    const calls = (workers: number) =>
      warmed(seconds / 3, (time) => closedLoop(stage, { workers, seconds: time }, allowedCall));
    const cycles = async (workers: number) =>
      (await warmed(seconds / 3, (time) => approvals(stage, { workers, seconds: time }))).rate;
    return [
      { measure: 'calls a second, 32 workers', value: await calls(32) },
      { measure: 'calls a second, 1 worker', value: await calls(1) },
      { measure: 'cycles a second, 32 workers', value: await cycles(32) },
      { measure: 'cycles a second, 1 worker', value: await cycles(1) },
      { measure: 'resident MB', value: (await stage.server.usage()).residentMb },
      { measure: 'peak MB', value: (await stage.server.usage()).peakMb },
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

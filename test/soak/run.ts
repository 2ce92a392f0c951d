import { setTimeout as sleep } from 'node:timers/promises';
import { work } from './agents.ts';
import { startApprovers } from './approvers.ts';
import { liftStragglers, operate } from './controls.ts';
import { diceFor } from './dice.ts';
import { takeStock } from './ending.ts';
import { injectFaults } from './faults.ts';
import { now } from './history.ts';
import { misbehave } from './rogue.ts';
import { sweepTraffic, watchScreens } from './screens.ts';

/** The pace that the work is offered at: this long for each kill's share of the calls. */
const KILL_EVERY_MS = 3_000;
const CALLS_PER_JOB = 1.2;
/** A slow machine gets its work more slowly, rather than all at once. */
const MOST_JOBS_AT_ONCE = 200;
const STALL_MS = 300_000;

/** Works and injects faults until both counts are reached or the time is up, then fills in how everything ended. */
export async function drive(stage, options) {
  const { seed, history } = options;
  const underWay = new Set();
  const over = new AbortController();
  const run = {
    ...stage,
    seed,
    history,
    stored: () => Object.values(history.calls).filter(({ storedAt }) => storedAt).length,
    isOver: () => over.signal.aborted,
    rest: (ms) => sleep(ms, undefined, { signal: over.signal }).catch(() => {}),
    track(promise) {
      underWay.add(promise);
      promise.finally(() => underWay.delete(promise));
    },
  };
  const watch = watchScreens(run, startApprovers(run));
  // Chat goes on changing for as long as the faults do, so it is a sign of life only after them.
  const progress = () => (run.isOver() ? `${underWay.size} ${watch.states.size}` : run.stored());
  async function wholeRun() {
    await offerWork(run, watch, options);
    over.abort();
    while (underWay.size > 0) await Promise.all(underWay);
    await liftStragglers(run);
    const closedMinutes = Math.floor((watch.closedUntil - now()) / 60_000);
    if (closedMinutes > 0)
      console.log(`Teams’ hourly limit is used up for another ${closedMinutes} minutes.`);
    await takeStock(run, watch);
  }
  await Promise.race([wholeRun(), failOnStall(progress, watch)]);
  sweepTraffic(run, watch);
  if (!history.controls.some(({ repliedAt }) => repliedAt))
    throw new Error('No control got its receipt in time, so the run proves nothing about them.');
}

async function failOnStall(progress, watch) {
  for (let before; before !== progress() || now() < watch.closedUntil + STALL_MS; ) {
    before = progress();
    await sleep(STALL_MS, undefined, { ref: false });
  }
  throw new Error(`The run stalled: nothing moved for ${STALL_MS / 1_000} s.`);
}

async function offerWork(run, watch, { seed, calls, kills, minutes, history }) {
  run.track(injectFaults(run, calls / kills));
  run.track(operate(run));
  run.track(misbehave(run));

  const gapMs = (kills * KILL_EVERY_MS * CALLS_PER_JOB) / calls;
  const endsAt = now() + minutes * 60_000;
  let [started, working] = [0, 0];
  for (let second = 1, isDone = false; !isDone; second++) {
    for (let dueAt = now(), end = dueAt + 1_000; dueAt < end; dueAt += gapMs) {
      await sleep(Math.max(0, dueAt - now()));
      if (working >= MOST_JOBS_AT_ONCE) continue;
      working++;
      run.track(work(run, `n${++started}`, diceFor(seed, 'job', started)).finally(() => working--));
    }
    sweepTraffic(run, watch);
    const [stored, killed] = [run.stored(), history.faults.filter(({ kind }) => kind === 'kill -9').length];
    isDone = (stored >= calls && killed >= kills) || now() > endsAt;
    if (second % 20 === 0 || isDone) console.log(`${stored} calls, ${killed} kills`);
  }
  if (now() > endsAt) console.log('The time is up, so the verdict is on what was done by then.');
}

import { setTimeout } from 'node:timers/promises';
import type { Agent } from './agent.ts';
import type { Rig, Stage } from './rig.ts';

/** At least or at most so many times the figure beside it, or under a fixed figure. */
export type Target = { atLeast: number } | { atMost: number } | { under: number };

export interface Figure {
  measure: string;
  value: number;
  target?: Target;
  /** What it is compared with, where that is not the baseline. */
  beside?: [what: string, value: number];
}

/** Signoff and the baseline each run it, in every round, on a stage that all contests share. */
export interface Contest {
  name: string;
  run(stage: Stage, seconds: number): Promise<Figure[]>;
}

/** Signoff alone runs it, once, on stages of its own making. */
export interface Study {
  name: string;
  run(rig: Rig, seconds: number): Promise<Figure[]>;
}

/** Each worker starts a cycle as soon as its last one ends. Resolves to cycles a second. */
export async function closedLoop(
  { agents, cards }: { agents: Agent[]; cards?: { settled(): Promise<unknown> } },
  { workers, seconds }: { workers: number; seconds: number },
  cycle: (agent: Agent) => Promise<void>,
): Promise<number> {
  const started = performance.now();
  let cycles = 0;
  await Promise.all(
    agents.slice(0, workers).map(async (agent) => {
      do {
        await cycle(agent);
        cycles++;
      } while (performance.now() - started < seconds * 1000);
    }),
  );
  await cards?.settled();
  return cycles / ((performance.now() - started) / 1000);
}

/** Runs a load once to warm up, since V8 goes on compiling for seconds, then again for the result. */
export async function warmed<Result>(
  seconds: number,
  load: (seconds: number) => Promise<Result>,
): Promise<Result> {
  await load(seconds);
  return load(seconds);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

type Times = Record<string, number>;
const FEWEST_TURNS = 6;

/**
 * The median of each time that each side reports. The sides take turns, so that a busy moment slows all
 * alike, and the first third of the turns is a warm-up.
 */
export async function inTurns(seconds: number, ...sides: (() => Promise<Times>)[]): Promise<Times[]> {
  const turns = sides.map((): Times[] => []);
  const endsAt = performance.now() + seconds * 1000;
  for (let turn = 0; turn < FEWEST_TURNS || performance.now() < endsAt; turn++)
    for (const [index, side] of sides.entries()) turns[index].push(await side());
  return turns.map((all) => {
    const warm = all.slice(all.length / 3);
    return Object.fromEntries(
      Object.keys(all[0]).map((name) => [name, median(warm.map((times) => times[name]))]),
    );
  });
}

/** A figure for each time that each of these sides reports, in turns. */
export async function figuresInTurns(
  seconds: number,
  sides: [name: string, side: () => Promise<Times>][],
): Promise<Figure[]> {
  const results = await inTurns(seconds, ...sides.map(([, side]) => side));
  return sides.flatMap(([name], index) =>
    Object.entries(results[index]).map(([step, value]) => ({ measure: `${name}, ${step}, ms`, value })),
  );
}

/** A figure for each of `times`, beside the time of the same name in `others`. */
export const compared = (times: Times, what: string, others: Times, target?: Target): Figure[] =>
  Object.entries(times).map(([name, value]) => ({
    measure: `${name}, ms`,
    value,
    beside: [what, others[name]],
    target,
  }));

export async function until(what: string, isSo: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 120_000;
  while (!(await isSo())) {
    if (Date.now() > deadline) throw new Error(`Two minutes were not enough for ${what}.`);
    await setTimeout(50);
  }
}

export const median = (values: number[]): number => percentile(values, 50) ?? Number.NaN;

/** By nearest rank. */
export const percentile = (values: number[], rank: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];

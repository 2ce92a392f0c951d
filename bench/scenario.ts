import type { SlackSimulator } from '../src/playground/slack/index.ts';
import type { Agent } from './agent.ts';
import type { Cards } from './cards.ts';

/** A running server, and all that talks to it. */
export interface Stage {
  agents: Agent[];
  slack: SlackSimulator;
  cards: Cards;
}

/** At least or at most so many times the baseline's figure, or under a fixed figure. */
export type Target = { atLeast: number } | { atMost: number } | { under: number };

export interface Figure {
  measure: string;
  value: number;
  target?: Target;
}

export interface Scenario {
  name: string;
  run(stage: Stage, seconds: number): Promise<Figure[]>;
}

/** Each worker starts a cycle as soon as its last one ends. Resolves to cycles a second. */
export async function closedLoop(
  { agents, cards }: Stage,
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
  await cards.settled();
  return cycles / ((performance.now() - started) / 1000);
}

/** By nearest rank. */
export const percentile = (values: number[], rank: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];

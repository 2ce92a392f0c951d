import { allowedCall } from '../cycles.ts';
import { closedLoop, type Figure, median, type Study } from '../scenario.ts';
import { ALLOWED_TOOL, CONFIG } from '../workload.ts';

const WORKERS = 32;
const ROUNDS = 3;

/** It is never reached, so every call runs and goes on counting. */
const ROOMY = { calls: 1e9, sum: '/amount', max: 1e12, per: '1d' };

const withTool = (settings: object) => ({
  ...CONFIG.tools,
  [ALLOWED_TOOL]: { ...CONFIG.tools[ALLOWED_TOOL], ...settings },
});

const CONFIGS = {
  'no limit': CONFIG,
  'one limit for all agents': { ...CONFIG, rules: [{ ...CONFIG.rules[0], limit: ROOMY }] },
  'a budget for each invoice': { ...CONFIG, tools: withTool({ budget: { ...ROOMY, by: '/invoice' } }) },
};

export const limited: Study = {
  name: 'limited-32',
  async run(rig, seconds) {
    const sides = [];
    for (const [name, config] of Object.entries(CONFIGS))
      sides.push({ name, stage: await rig.stage({ config }), rates: [] });
    // They take turns, so that a busy moment slows all alike. The first round is a warm-up.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const { stage, rates } of sides)
        rates.push(await closedLoop(stage, { workers: WORKERS, seconds: seconds / ROUNDS }, allowedCall));
    }
    const [free, ...others] = sides.map(({ name, rates }) => ({ name, rate: median(rates.slice(1)) }));
    return others.map(
      ({ name, rate }): Figure => ({
        measure: `calls a second under ${name}`,
        value: rate,
        beside: [free.name, free.rate],
        target: { atLeast: 0.5 },
      }),
    );
  },
};

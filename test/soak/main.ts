import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { check } from './check.ts';
import { emptyHistory, now } from './history.ts';
import { PLANTS } from './product.ts';
import { reportOf } from './report.ts';
import { drive } from './run.ts';
import { setStage } from './stage.ts';

const HELP = `Usage: npm run soak -- [--calls 10000] [--kills 100] [--minutes 20] [--seed 1] [--no-limits] [--plant KIND]

Drives three replicas through faults until both counts are reached or the minutes are up, then checks what the
outside saw. It waits as long as Teams asks, and fails on time only if nothing else moves for five minutes.
--no-limits turns off the platforms' published rate limits, so that many more messages are sent.
--plant puts a bug in the run's own copy of the product, and succeeds only if the checker finds it.
KIND is one of: ${Object.keys(PLANTS).join(', ')}.`;

function readOptions() {
  const text = (fallback) => ({ type: 'string', default: fallback });
  const options = {
    calls: text('10000'),
    kills: text('100'),
    minutes: text('20'),
    seed: text('1'),
    plant: text(undefined),
    'no-limits': { type: 'boolean' },
  };
  try {
    const { calls, kills, minutes, seed, plant, 'no-limits': unlimited } = parseArgs({ options }).values;
    if (![calls, kills, minutes].every((count) => /^[1-9]\d*$/.test(count)))
      throw new Error('--calls, --kills and --minutes take a whole number above 0.');
    if (plant !== undefined && !Object.hasOwn(PLANTS, plant))
      throw new Error(`There is no bug named ${plant}.`);
    const sizes = { calls: Number(calls), kills: Number(kills), minutes: Number(minutes) };
    return { ...sizes, seed, plant, rateLimits: !unlimited };
  } catch (error) {
    console.error(`${error.message}\n\n${HELP}`);
    process.exit(2);
  }
}

function keepEvidence({ history, log }) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'signoff-soak-evidence-'));
  fs.writeFileSync(path.join(folder, 'history.json'), JSON.stringify(history));
  fs.writeFileSync(path.join(folder, 'replicas.log'), log.join('\n'));
  console.log(`The history and the replicas’ log are in ${folder}`);
}

const options = { ...readOptions(), history: emptyHistory(), log: [] };
const { seed, calls, kills, plant, history } = options;
const fail = (why) => Promise.reject(new Error(why));
const cutShort = Promise.race([
  ...['SIGINT', 'SIGTERM'].map((signal) => once(process, signal).then(() => fail(`Stopped by ${signal}.`))),
  new Promise((_, reject) => process.on('uncaughtException', reject)),
]);

const undo = [];
let passed = false;
console.log(
  `Seed ${seed}: at least ${calls} calls and ${kills} kills${plant ? `, with the bug “${plant}”` : ''}`,
);
try {
  const stage = await setStage(options, undo);
  await Promise.race([drive(stage, options), cutShort]);
  const violations = check(history);
  console.log(`\n${reportOf(history, violations)}\n\nIt took ${Math.round(now() / 1_000)} s.`);
  passed = plant ? violations[plant].length > 0 : Object.values(violations).flat().length === 0;
  if (plant) console.log(`The planted bug was ${passed ? 'caught' : 'MISSED'}.`);
} catch (error) {
  console.error(error);
}
if (!passed) keepEvidence(options);
for (const step of undo.reverse()) await Promise.resolve().then(step).catch(console.error);
process.exit(passed ? 0 : 1);

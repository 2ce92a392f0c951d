import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { personAudience } from '../../src/chat/audiences.ts';
import { ViewContext } from '../../src/chat/view-context.ts';
import { AUDIT_KEY } from '../support/sample.ts';
import { PLATFORMS } from '../support/world.ts';
import { AGENT_MOVES } from './agent-moves.ts';
import { Model, markersIn } from './model.ts';
import { PEOPLE_MOVES } from './people-moves.ts';
import { startStage } from './stage.ts';

/** `PRIVACY_SEEDS=7,8,9` runs other sequences. */
const SEEDS = (process.env.PRIVACY_SEEDS ?? '1,2').split(',').map(Number);
const MOVES = { ...AGENT_MOVES, ...PEOPLE_MOVES };
const HOW_MANY = {
  task: 5,
  call: 10,
  answeredCall: 6,
  schedule: 2,
  question: 4,
  badCall: 3,
  remember: 8,
  recall: 8,
  finish: 2,
};
const DECK = Object.entries({ ...HOW_MANY, command: 40, click: 15, dig: 15, reply: 5, widen: 1 }).flatMap(
  ([name, count]) => Array(count).fill(name),
);
const EVERYONE = ['ana', 'ben', 'cy', 'oli', 'gus'];

const dice = fc.array(fc.noBias(fc.nat()), { minLength: 40, maxLength: 40 });
const games = fc.tuple(
  fc.shuffledSubarray(DECK, { minLength: DECK.length }),
  fc.array(dice, { minLength: DECK.length + 4, maxLength: DECK.length + 4 }),
);

function pickerOf(numbers) {
  let used = 0;
  return (items) => items[numbers[used++ % numbers.length] % items.length];
}

async function startRun(on) {
  const stage = await startStage(on);
  const pads = {};
  for (const person of EVERYONE) pads[person] = await stage.type(person, `@${person}`, 'agent-status');

  /** Presses a validly signed button, whether or not the person was ever shown it. */
  function press(person, ...action) {
    const context = new ViewContext(stage.replicas[0].core, personAudience(person));
    return stage.pressAnywhere(person, pads[person], context.button('', action).action);
  }
  async function answer(person, ref, verb, note) {
    const review = await press(person, 'review', ref, 0);
    await stage.chat.as(person).press(review, verb === 'deny' ? 'Deny' : 'Approve', { inputs: { note } });
  }
  return {
    stage,
    model: new Model(stage),
    tasks: [],
    calls: [],
    memories: [],
    schedules: [],
    pressed: [],
    press,
    answer,
  };
}

/** People stop agents at random, and a stopped agent writes nothing. */
async function restartAgents({ stage }) {
  const holds = await stage.sql(`select kind, target from holds where scope in ('all', 'agent')`);
  for (const { kind, target } of holds)
    await stage.admin.post('/admin/commands', {
      command: kind === 'pause' ? 'resume' : 'restore',
      target,
    });
}

/** Everyone tries to open everything. */
async function tour({ press, tasks, calls, memories }) {
  await Promise.all(
    EVERYONE.map(async (person) => {
      for (const { ref } of calls) await press(person, 'review', ref, 0);
      for (const { ref } of tasks) await press(person, 'timeline', ref);
      for (const { ref } of memories) await press(person, 'memory-read', ref, 'all', 0);
      await press(person, 'grants', 0);
      await press(person, 'inbox');
      await press(person, 'keys', '', 0);
    }),
  );
}

async function operatorsSee(stage) {
  const get = async (path) => {
    const response = await fetch(`${stage.url}${path}`, {
      headers: { authorization: `Bearer ${AUDIT_KEY}` },
    });
    expect(response.status).toBe(200);
    return response.text();
  };
  const jobs = JSON.stringify(await stage.sql('select * from jobs'));
  return [...stage.logs, await get('/metrics'), await get('/audit/events'), jobs].join('\n');
}

describe.each(PLATFORMS)('on %s', (on) => {
  it.each(SEEDS)(
    'every marker reaches its audience and nobody else (seed %i)',
    async (seed) => {
      const [[deck, rolls]] = fc.sample(games, { seed, numRuns: 1 });
      const run = await startRun(on);
      const { stage, model } = run;
      for (const [index, move] of ['opening', 'connect', 'task', 'task', ...deck].entries()) {
        if (move in AGENT_MOVES) await restartAgents(run);
        await MOVES[move](run, pickerOf(rolls[index]));
        expect(model.leaks(), `after move ${index}, ${move}`).toEqual([]);
      }
      await stage.advance(1);
      await tour(run);
      await stage.settled();

      expect(model.leaks()).toEqual([]);
      expect(model.neverShown()).toEqual([]);
      expect(model.seen.size).toBeGreaterThan(50);
      expect(markersIn(await operatorsSee(stage))).toEqual([]);
    },
    180_000,
  );
});

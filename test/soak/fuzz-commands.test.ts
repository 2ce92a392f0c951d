import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/chat/command-table.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { daily, SECRET, tracker } from '../triggers/support.ts';
import { awkwardText } from './awkward.ts';

test.each(PLATFORMS)('on %s, any text gets a reply and never an internal error', async (on) => {
  const { biller, chat, logs } = await startWorld({
    on,
    env: { TRACKER_SECRET: SECRET, PAYMENTS_TOKEN: 'sample-payments-token-4f9a2c71' },
    config: {
      ...tracker(),
      schedules: { morning: daily() },
      credentials: { payments: { owner: 'ana', env: 'PAYMENTS_TOKEN' } },
    },
  });
  const task = await biller.startTask({ task_id: 'chase', environment: 'laptop' });
  const name = fc.constantFrom(
    'biller',
    'HELPER',
    'all',
    'morning',
    'triage',
    'payments',
    'laptop',
    'chase',
    task.ref,
  );
  const verb = fc.constantFrom(...COMMANDS.map((command) => command.name));
  const words = fc
    .tuple(
      fc.oneof({ arbitrary: verb, weight: 6 }, awkwardText),
      fc.array(fc.oneof(name, awkwardText), { maxLength: 3 }),
    )
    .map((parts) => parts.flat().join(' '));
  const sender = fc.constantFrom(
    ['ana', 'billing'],
    ['ana', '@ana'],
    ['cy', 'billing'],
    ['oli', 'random'],
    ['gus', '@gus'],
  );

  const property = fc.asyncProperty(sender, words, async ([person, place], typed) => {
    // Neither platform can carry a lone surrogate.
    const { text } = await chat.as(person).type(place, typed.toWellFormed());
    expect(text).toMatch(/\S/);
    expect(text).not.toMatch(/could not confirm that,|would not show/);
  });
  await fc.assert(property, { seed: 11, numRuns: 300, endOnFailure: true });
  expect(logs.filter((line) => /"level":(50|60|"error"|"fatal")/.test(line))).toEqual([]);
});

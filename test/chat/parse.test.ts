import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/chat/command-table.ts';
import { nameAmong, parseCommand } from '../../src/chat/parse.ts';

test.each([
  ['/PAUSE biller', 'pause', 'biller'],
  ['\u00a0pause\u00a0 biller\n', 'pause', 'biller'],
  ['/signoff /cancel t-1', 'cancel', 't-1'],
  ['Agent status', 'agent-status', ''],
  ['agent_status biller', 'agent-status', 'biller'],
  ['schedule–disable morning', 'schedule-disable', 'morning'],
  ['\uFEFF`pause` biller', 'pause', 'biller'],
  ['Help!', 'help', ''],
  ['', 'help', ''],
  ['start biller two  spaces\nand a line', 'start', 'biller two  spaces\nand a line'],
  ['constructor', undefined, ''],
  ['do not pause biller', undefined, 'not pause biller'],
])('%j is the command %s', (typed, name, rest) => {
  expect(parseCommand(typed)).toMatchObject({ name, rest });
});

test.each(['Night-Run', ' “night-run” ', '`night-run`.', '@night–run', 'night-\u200Brun', '*night-run*'])(
  '%j names night-run',
  (typed) => {
    expect(nameAmong(typed, ['night', 'night-run'])).toBe('night-run');
  },
);

test.each(['night-ru', 'night run', 'night-run now', ''])('%j names nothing', (typed) => {
  expect(nameAmong(typed, ['night', 'night-run'])).toBeUndefined();
});

test('any text parses to a known command or to none, and leaves text that the database can store', () => {
  const names = COMMANDS.map(({ name }) => name);
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom(...names, '/', ' ', '\0', '\uD800', 'signoff', '“', '__proto__'),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const { name, rest } = parseCommand(pieces.join(''));
    expect([undefined, ...names]).toContain(name);
    expect(rest.isWellFormed() && !rest.includes('\0')).toBe(true);
  });
  fc.assert(property, { seed: 11, numRuns: 3_000 });
});

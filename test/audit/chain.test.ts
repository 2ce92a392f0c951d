import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChainCheck } from '../../src/rules/audit/chain-check.ts';
import { ledgerKeyOf } from '../../src/rules/audit/ledger-key.ts';
import { checkpointOf, nextSeal } from '../../src/rules/audit/seal.ts';
import { DAY, LEDGER_KEY } from './support.ts';

const key = ledgerKeyOf(LEDGER_KEY);
const eventAt = (seq, actor) => ({
  seq,
  at: 1,
  type: 'sample',
  actor,
  agent: null,
  task: null,
  call: null,
  data: { n: 1 },
});

function checked(blocks, seals, checkpoint = undefined) {
  const findings = [];
  const check = new ChainCheck({ signers: [key.publicKey], checkpoint }, (finding) => findings.push(finding));
  for (const [place, events] of blocks.entries()) {
    for (const event of events) check.event(event);
    check.seal(seals[place]);
  }
  check.end();
  return { findings, late: check.late };
}

test('an untouched chain passes, and no change to any field of an event or a seal does', () => {
  const actors = fc.array(fc.array(fc.string(), { minLength: 1, maxLength: 5 }), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.property(actors, fc.nat(), fc.nat(), (names, which, field) => {
    const blocks = names.map((block, outer) =>
      block.map((actor, inner) => eventAt(100 * outer + 2 * inner, actor)),
    );
    const seals = [];
    for (const events of blocks) seals.push(nextSeal(seals.at(-1), events, 2, key));
    expect(checked(blocks, seals).findings).toEqual([]);

    const rows = [...blocks.flat(), ...seals];
    const row = rows[which % rows.length];
    const name = Object.keys(row)[field % Object.keys(row).length];
    row[name] = typeof row[name] === 'number' ? row[name] + 1 : `00${row[name]}`;
    expect(checked(blocks, seals).findings).not.toEqual([]);
  });
  fc.assert(property, { seed: 11, numRuns: 200 });
});

test('late seals are no finding, an earlier outage hides no later ones, and a checkpoint ends the warning', () => {
  const seals = [];
  const blocks = [DAY, 0, DAY, DAY, 0].map((delay, place) => {
    const events = [{ ...eventAt(place, 'ana'), at: 2 * DAY * place }];
    seals.push(nextSeal(seals.at(-1), events, events[0].at + delay, key));
    return events;
  });
  const lateIn = (checkpoint) => {
    const { findings, late } = checked(blocks, seals, checkpoint);
    expect(findings).toEqual([]);
    return late.map(({ first, last }) => `${first.number} to ${last}`);
  };
  expect(lateIn(undefined)).toEqual(['1 to 1', '3 to 4']);
  expect(lateIn(checkpointOf(seals[3]))).toEqual([]);
});

test('the same secret and events give the key and checkpoint that stored ledgers rely on', () => {
  expect(key.publicKey).toMatchInlineSnapshot(
    `"45c0c0d0830c8c2217e94a8f470b550d713b4374df30cbb7ba0671be206f3095"`,
  );
  expect(checkpointOf(nextSeal(undefined, [eventAt(1, 'ana')], 2, key))).toMatchInlineSnapshot(
    `"1:13d55c0026a52e07e06aec01815f1ff3805553308b23842fd5950410ee146e11"`,
  );
});

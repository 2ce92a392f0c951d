import { describe, expect, it } from 'vitest';
import { PLATFORMS } from '../support/world.ts';
import { startStage } from './stage.ts';

const NO_SUCH_REF = 't-2222222';
const NAMES = { task_id: 'second-opinion', environment: 'clinic-laptop' };

const LISTS = ['agent-status', 'agent-status biller', 'approvals', 'memory', 'pause', 'cancel', 'disconnect'];
const BY_ID = ['agent-status second-opinion', 'cancel second-opinion', 'pause second-opinio'];
const RECEIPTS = ['pause biller', 'resume', 'resume biller'];
const byRefOrPlace = (ref) => [
  `agent-status ${ref}`,
  `pause ${ref}`,
  `resume ${ref}`,
  'disconnect clinic-laptop',
];

/** Whoever may stop a private task can do so in private by its ref or environment, so they do not try that. */
const ASKERS = [
  ...['billing', 'huddle', 'visited', 'murky'].map((place) => ['ana', place, true]),
  ['ben', 'pair', true],
  ['gus', 'trusting', true],
  ['gus', '@gus', true],
  ['ana', '@ana', false],
  ['oli', '@oli', false],
];

async function repliesTo(stage, ref) {
  const replies = {};
  for (const [person, place, triesRef] of ASKERS) {
    for (const words of [...LISTS, ...BY_ID, ...(triesRef ? byRefOrPlace(ref) : []), ...RECEIPTS]) {
      const { text, buttons } = await stage.type(person, place, words);
      replies[`${person} in ${place}: ${words.replace(ref, 'REF')}`] = [
        text.replace(/\d+ (s|min)\b/g, ''),
        buttons,
      ];
    }
  }
  return replies;
}

describe.each(PLATFORMS)('on %s', (on) => {
  it('counts, suggestions and errors are the same whether or not private work exists', async () => {
    const stage = await startStage(on);
    const { biller } = stage;
    const call = { tool: 'users.add', args: { name: 'sample' } };
    const open = await biller.startTask();
    await biller.submit({ ...call, ...open.within });
    const without = await repliesTo(stage, NO_SUCH_REF);
    expect(without['ana in billing: agent-status'][0]).toContain('1 call waiting');

    // One task is private from the start, and one began in the channel.
    const born = await biller.startTask({ owner: 'cy', channel: null });
    const turned = await biller.startTask({ ...NAMES, owner: 'cy' });
    await biller.post('/v1/memories', { text: 'Sees a specialist', owner: 'cy', ...turned.within });
    for (const { within } of [born, turned])
      expect((await biller.submit({ ...call, ...within })).http).toBe(201);
    await stage.settled();
    expect(await repliesTo(stage, turned.ref)).toEqual(without);
    expect((await stage.type('cy', '@cy', 'agent-status')).text).toContain(turned.ref);

    const receipt = await stage.type('ana', 'billing', 'cancel biller');
    expect(receipt.text).toContain(`1 task: ${open.ref}; 1 open approval closed`);

    await biller.submit(call);
    await biller.submit({ ...call, ...(await biller.startTask({ owner: 'cy', channel: null })).within });
    expect((await stage.type('ana', 'billing', 'credential-revoke biller')).text).toContain(
      '1 open approval closed',
    );
  }, 120_000);
});

import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { inputsOf, openReview, refundRule } from './support.ts';

const ofTwo = refundRule({ quorum: 2 });

describe.each(PLATFORMS)('on %s', (on) => {
  async function halfApproved(note, config = {}) {
    const world = await startWorld({ on, config: { ...ofTwo, ...config } });
    const { biller, chat } = world;
    const call = await biller.submit();
    await chat.as('ana').press(await openReview(chat, 'ana'), 'Approve', { inputs: { note } });
    return { ...world, call, ben: chat.as('ben') };
  }

  test('the next approver reads the earlier note, and a denial carries only the denier’s', async () => {
    const { biller, chat, call, ben } = await halfApproved('Fine by me', {
      agents: { biller: { deliver: 'both' } },
    });
    const direct = await chat.card('@ben', 'Note from ana, with Approve: Fine by me');
    expect(direct.buttons).toContain('Approve');
    const shared = await chat.card('billing', 'a note from ana');
    expect(shared.text).not.toContain('Fine by me');
    expect(shared.buttons).not.toContain('Approve');
    const review = await ben.press(shared, 'Review');
    expect(review.text).toContain('Note from ana, with Approve: Fine by me');

    await ben.press(review, 'Deny', { inputs: { note: 'Too much' } });
    expect(await biller.read(call)).toMatchObject({
      note: 'Too much',
      notes: [
        { person: 'ana', decision: 'approve', text: 'Fine by me' },
        { person: 'ben', decision: 'deny', text: 'Too much' },
      ],
    });
    expect(await biller.submit()).toMatchObject({ state: 'denied', note: 'Too much' });
  });

  test('a denial without a note has none, and a long note reads back whole under Details', async () => {
    const long = `${'Check the ledger. '.repeat(150)}\nLast line`;
    const { biller, chat, call, ben } = await halfApproved(long);
    await ben.click(await chat.card('billing', 'a note from ana'), 'Deny');
    const card = await chat.card('billing', 'Denied by ben');
    expect(await biller.read(call)).not.toHaveProperty('note');
    expect(await biller.submit()).not.toHaveProperty('note');
    const { text } = await ben.press(card, 'Details');
    expect(text.match(/Check the ledger/g)?.length).toBeGreaterThanOrEqual(149);
    expect(text).toContain('Last line');
  });

  test('notes survive an edit, whether stored or only typed, and all reach the agent', async () => {
    const { biller, chat, call, ben } = await halfApproved('Fine by me');
    const typed = { inputs: { note: 'Half was used' } };
    const back = await ben.press(await ben.press(await openReview(chat, 'ben'), 'Edit', typed), 'Back');
    expect(inputsOf(back)).toEqual({ 'Note for biller': 'Half was used' });
    const refused = await ben.press(await ben.press(back, 'Edit'), 'Save and review', {
      inputs: { amount: '-1' },
    });
    const review = await ben.press(refused, 'Save and review', { inputs: { amount: '60' } });
    expect(review.text).toContain('Note from ana, with Approve on the earlier call: Fine by me');
    expect(review.text).toContain('Note from ben, with Edit: Half was used');

    await ben.press(review, 'Approve');
    await chat.as('ana').press(await openReview(chat, 'ana', 'amount: 60'), 'Approve');
    expect(await biller.claim((await biller.read(call)).superseded_by)).toMatchObject({
      state: 'running',
      note: 'Fine by me\nHalf was used',
    });
  });
});

test('a stored note that two people may have written gets no author, and the rest of its row is untouched', async () => {
  const { biller, chat, sql } = await startWorld({ config: ofTwo });
  const call = await biller.submit();
  for (const name of ['ana', 'ben']) await chat.as(name).press(await openReview(chat, name), 'Approve');
  await biller.claim(call);
  await biller.report(call, 'succeeded', { evidence: { zebra: 1, note: 'é😀', a: null } });
  const before = await biller.read(call);
  await sql(
    String.raw`update calls set progress = ('{"note":"One\n\"Two\"",' || substr(progress::text, 2))::json`,
  );

  const [migration] = fs.readdirSync('drizzle').filter((name) => name.endsWith('notes_with_authors.sql'));
  await sql(fs.readFileSync(`drizzle/${migration}`, 'utf8'));
  const [{ stored }] = await sql('select progress::text as stored from calls');
  const { note, notes, result } = JSON.parse(stored);
  expect({ note, notes }).toEqual({ notes: [{ decision: 'approve', text: 'One\n"Two"' }] });
  expect(JSON.stringify(result)).toBe(JSON.stringify(before.result));
});

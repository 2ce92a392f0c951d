import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../config/support.ts';
import { PLATFORMS } from '../support/world.ts';
import { startPayments, TOKEN, verifyAt } from './provider.ts';

const command = (world, name, target, via) =>
  (via ?? world.admin).post('/admin/commands', { command: name, target });
const revocable = (url) => ({ credentials: { payments: { revoke_url: `${url}/oauth/revoke` } } });

describe.each(PLATFORMS)('on %s', (on) => {
  test('a revoke between approval and execution gives no effect, and only an admin restores', async () => {
    const world = await startPayments({ on, tool: (url) => ({ verify: verifyAt(url) }) });
    const { biller, chat, provider, run } = world;
    await run();
    const approved = await biller.submit();
    const card = await chat.card('billing', 'asks to run');
    const unrelated = await biller.submit({ tool: 'notes.write', args: {} });
    await command(world, 'pause', 'biller');
    await chat.as('ben').click(card, 'Approve');
    await chat.card('billing', 'Approved by ben');
    const sent = provider.requests.length;

    expect((await chat.as('cy').type('billing', 'credential-revoke payments')).text).toContain(
      'Only its owner',
    );
    const receipt = await chat.as('oli').type('@oli', 'credential-revoke “Payments”');
    for (const words of [
      'Revoked the credential payments',
      '1 open approval closed',
      'refunds.create for biller',
      'the token still works at its provider, and ben must revoke it there',
    ])
      expect(receipt.text).toContain(words);
    await chat.card('billing', 'oli revoked the credential payments');
    await chat.card('@ben', 'The credential payments is revoked');

    await command(world, 'resume', 'biller');
    expect(await run()).toMatchObject({ http: 409, code: 'revoked' });
    expect(await biller.read(unrelated)).toMatchObject({ state: 'pending' });
    expect(receipt.buttons).not.toContain('Restore');
    expect((await chat.as('ben').type('billing', 'restore payments')).text).toContain('Only an admin');
    expect((await chat.as('ana').type('billing', 'restore payments')).text).toContain('Restored');
    await chat.card('@ben', 'payments is no longer held');
    await world.settled();
    expect(await biller.read(approved)).toMatchObject({ state: 'cancelled' });
    expect(provider.requests).toHaveLength(sent);
    expect(await run()).toMatchObject({ state: 'verified' });
  });

  test('a near miss offers buttons, and a revoked key can only report what it had claimed', async () => {
    const { biller, chat, run } = await startPayments({ on });
    const claimed = await biller.submit({ tool: 'invoices.list', args: {}, claim_id: 'attempt-1' });
    const choices = await chat.as('ana').type('billing', 'credential-revoke biler');
    expect(choices.buttons).toEqual(['Revoke payments', 'Revoke biller', 'Revoke helper']);
    expect((await chat.as('cy').type('billing', 'credential-revoke')).buttons).toEqual([]);
    expect(await run()).toMatchObject({ state: 'completed' });

    const waiting = await biller.submit({ tool: 'notes.write', args: {} });
    const ask = () => chat.as('ana').press(choices, 'Revoke biller');
    const question = await ask();
    expect(question.text).toMatch(/Revoke the key of biller\?.*1 call that waits.*1 call in flight/s);
    expect((await chat.as('ana').press(question, 'Keep it')).text).toContain('Nothing was revoked');
    expect(await biller.read(waiting)).toMatchObject({ state: 'pending' });

    const receipt = await chat.as('ana').press(await ask(), 'Yes, revoke');
    expect(receipt.text).toContain('1 open approval closed');
    expect(receipt.text).toContain('Revoked the key of biller');
    expect(receipt.text).toContain('1 call (invoices.list)');
    expect(await biller.read(claimed)).toMatchObject({ http: 409, code: 'revoked' });
    expect(await biller.report(claimed)).toMatchObject({ state: 'completed' });

    await chat.as('ana').press(await chat.as('ana').type('billing', 'restore'), 'Restore biller');
    expect(await biller.read(claimed)).toMatchObject({ http: 200 });
  });
});

test('a receipt counts and names nothing from another conversation', async () => {
  const { biller, chat, run } = await startPayments({ tool: (url) => ({ verify: verifyAt(url) }) });
  await run();
  await biller.submit();
  const { text } = await chat.as('oli').type('random', 'credential-revoke payments');
  expect(text).not.toMatch(/approvals? closed/);
  expect(text).not.toMatch(/refunds|biller/);
});

test('a revocation binds another replica at once, and survives a restart and a reload', async () => {
  const world = await startPayments();
  const shared = world.database.kind === 'postgres';
  const elsewhere = shared ? world.agent('biller', await world.addReplica()) : world.biller;
  await world.run({}, elsewhere);
  expect(await command(world, 'credential-revoke', 'payments')).toMatchObject({ done: true });
  expect(await world.run({}, elsewhere)).toMatchObject({ code: 'revoked' });
  await world.reload({ credentials: { payments: { owner: 'ana' } } });
  await world.restart();
  expect(await world.run()).toMatchObject({ code: 'revoked' });
  expect(world.provider.requests).toHaveLength(1);
});

test.each([
  ['dry run', 'GET /plan', 'cancelled', 2],
  ['precondition', 'GET /open', 'failed', 3],
  ['write', 'POST /refunds', 'completed', 4],
])('after a revoke during the %s, no further request goes out', async (_, route, state, requests) => {
  const world = await startPayments({
    tool: (url) => ({
      dry_run: { url: `${url}/plan` },
      precondition: { url: `${url}/open`, expect: 'true' },
      verify: verifyAt(url),
    }),
  });
  const { provider } = world;
  provider.on[route] = async () => {
    if (provider.requests.length === requests) await command(world, 'credential-revoke', 'payments');
    return [200, {}];
  };
  expect(await world.run()).toMatchObject({ state, state_reason: expect.stringContaining('revoked') });
  expect(await world.run()).toMatchObject({ code: 'revoked' });
  await world.settled();
  expect(provider.requests).toHaveLength(requests);
});

test('Signoff calls the revocation URL once, and the receipt says that the token is dead', async () => {
  const world = await startPayments({ config: revocable });
  await command(world, 'credential-revoke', 'payments');
  await world.chat.card('@ben', 'the provider has revoked the token too');
  const { text } = await command(world, 'credential-revoke', 'payments');
  expect(text).toMatch(/Already revoked.*the provider has revoked the token too/s);
  await world.settled();
  expect(world.provider.requests).toMatchObject([{ route: 'POST /oauth/revoke', body: `token=${TOKEN}` }]);
});

test('a provider that fails to revoke is asked again, but never about the secret’s replacement', async () => {
  const file = `${folderWith({ token: TOKEN })}/token`;
  const world = await startPayments({
    config: (url) => ({
      credentials: { payments: { ...revocable(url).credentials.payments, env: undefined, file } },
    }),
  });
  const { chat, provider } = world;
  provider.on['POST /oauth/revoke'] = () => {
    if (provider.requests.length === 2) writeFileSync(file, 'sample-replacement-0123456789');
    return [503, {}];
  };
  await command(world, 'credential-revoke', 'payments');
  await chat.card('@ben', 'the token still works at its provider. The provider answered 503');
  await chat.card('@ben', 'The secret was replaced first');
  expect(provider.requests.map(({ body }) => body)).toEqual(Array(2).fill(`token=${TOKEN}`));
});

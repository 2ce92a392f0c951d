import { describe, expect, test } from 'vitest';
import { CARD, calls, DIALOG, held, running, says } from './harness.ts';

const ANA = { platform: 'slack', user: 'UANA', membership: 'member' };

describe.each(['socket', 'http'])('over %s', (transport) => {
  test('a command is answered to its sender alone', async () => {
    const { ana, ben, heard } = await running({ transport });
    expect((await ana.type('CTEAM', '/pause biller')).ok).toBe(true);
    expect(heard.command).toEqual([
      { sender: ANA, place: { kind: 'shared', conversation: 'CTEAM' }, mentioned: [], text: 'pause biller' },
    ]);
    expect(ana.sees('CTEAM')).toBe('Done');
    expect(ben.sees('CTEAM')).toBe('');
  });

  test('a press is answered privately and leaves the card as it was', async () => {
    const { sim, ana, ben, heard, post } = await running({ transport });
    const card = await post();
    await ana.press(card, 'Approve');
    const place = { kind: 'shared', conversation: 'CTEAM' };
    expect(heard.press).toEqual([
      {
        sender: ANA,
        place,
        canOpenDialog: true,
        action: 'approve',
        inputs: {},
        message: card.id,
        responseUrl: expect.stringContaining('/respond/'),
      },
    ]);
    expect((await sim.until(() => ana.ephemerals('CTEAM')[0])).text).toBe('Done');
    expect(ben.messages('CTEAM')).toEqual([card]);
  });

  test('a dialog opens, pages, takes inputs and ends in a notice, all outside the conversation', async () => {
    const { sim, ana, answer, heard, post } = await running({ transport });
    answer.press = ({ action }) =>
      ({
        review: { kind: 'dialog', view: DIALOG },
        next: { kind: 'dialog', view: { ...DIALOG, title: 'Page 2' } },
      })[action] ?? { kind: 'notice', text: 'Approved', quiet: true };
    await ana.press(await post(), 'Review');
    await ana.press(await sim.until(() => ana.modal), 'Next', { fill: { Note: 'half' } });
    await sim.until(() => ana.modal.text.startsWith('Page 2'));
    await ana.submit({ Note: 'a <b> & c', For: 'A day' });
    expect(heard.press.slice(1)).toEqual([
      {
        sender: ANA,
        place: { kind: 'dialog' },
        canOpenDialog: true,
        action: 'next',
        inputs: { note: 'half', period: '1h' },
      },
      {
        sender: ANA,
        place: { kind: 'dialog' },
        canOpenDialog: true,
        action: 'approve-reviewed',
        inputs: { note: 'a <b> & c', period: '1d' },
      },
    ]);
    expect(ana.modal.text).toBe('Signoff\nApproved');
    const holders = sim.requests.filter(({ text }) => text.includes('the private part'));
    expect(holders.map(({ user, conversation }) => [user, conversation])).toEqual([
      ['UANA', undefined],
      ['UANA', undefined],
    ]);
  });

  test('a slow press is acked in time and answered later', async () => {
    const { sim, ana, answer, post } = await running({ transport });
    const { reply, give } = held();
    answer.press = () => reply;
    const ack = await ana.press(await post(), 'Approve');
    expect(ack.ok).toBe(true);
    expect(ack.ms, 'the ack waits for the handler as long as it may').toBeGreaterThan(1_900);
    give({ kind: 'notice', text: 'Late' });
    expect((await sim.until(() => ana.ephemerals('CTEAM')[0])).text).toBe('Late');
  });

  test('a slow submit keeps its modal open for the reply', async () => {
    const { sim, ana, answer } = await running({ transport });
    const { reply, give } = held();
    answer.command = () => ({ kind: 'dialog', view: DIALOG });
    answer.press = () => reply;
    await ana.type('CTEAM', '/approvals');
    await sim.until(() => ana.modal);
    expect((await ana.submit()).ok).toBe(true);
    expect(ana.modal.text).toContain('One moment');
    give({ kind: 'message', view: says('Stored') });
    await sim.until(() => ana.modal.text.includes('Stored'));
  });

  test('Home is drawn on opening, and again after a press there or in its dialog', async () => {
    const { sim, ana, answer, heard } = await running({ transport });
    answer.home = () => ({ ...CARD, title: `After ${heard.press.length}` });
    answer.press = ({ action }) =>
      action === 'review' ? { kind: 'dialog', view: DIALOG } : { kind: 'notice', text: 'Ok', quiet: true };
    await ana.openHome();
    await ana.press(await sim.until(() => ana.home), 'Approve');
    await sim.until(() => ana.home.text.includes('After 1'));
    expect(ana.modal).toBeUndefined();
    await ana.press(ana.home, 'Review');
    await sim.until(() => ana.modal && ana.home.text.includes('After 2'));
    await ana.submit();
    await sim.until(() => ana.home.text.includes('After 3'));
    expect(heard.press.map(({ place }) => place.kind)).toEqual(['dialog', 'dialog', 'dialog']);
  });
});

test('a slow dialog opens as a placeholder before its trigger expires', async () => {
  const { sim, ana, answer, post } = await running();
  const { reply, give } = held();
  answer.press = () => reply;
  await ana.press(await post(), 'Review');
  await sim.until(() => ana.modal?.text.includes('One moment'));
  sim.advance(5_000);
  give({ kind: 'dialog', view: DIALOG });
  await sim.until(() => ana.modal.text.includes('the private part'));
});

test('a command whose trigger has expired sends the opener, never the dialog', async () => {
  const { sim, ana, answer, logged } = await running();
  answer.command = () => {
    sim.advance(3_001);
    return { kind: 'dialog', view: DIALOG, opener: says('Open it here') };
  };
  await ana.type('CTEAM', '/signoff memory');
  expect((await sim.until(() => ana.ephemerals('CTEAM')[0])).text).toBe('Sample\nOpen it here');
  await expect.poll(() => logged.join()).toContain('expired_trigger_id');
  expect(logged.join()).not.toContain('the private part');
});

test('a slow command is acked in time and answered through its response URL', async () => {
  const { sim, ana, ben, answer } = await running();
  const { reply, give } = held();
  answer.command = () => reply;
  expect((await ana.type('CTEAM', '/cancel biller')).ok).toBe(true);
  give({ kind: 'message', view: says('Cancelled') });
  await sim.until(() => ana.sees('CTEAM').includes('Cancelled'));
  expect(ben.sees('CTEAM')).toBe('');
});

test('replace redraws an ephemeral reply, and never a card', async () => {
  const { sim, ana, answer, post } = await running();
  answer.press = ({ message }) => ({
    kind: 'message',
    view: { ...CARD, title: `From ${message}` },
    replace: true,
  });
  const card = await post();
  await ana.press(card, 'Approve');
  const reply = await sim.until(() => ana.ephemerals('CTEAM')[0]);
  await ana.press(reply, 'Approve');
  await sim.until(() => ana.sees('CTEAM').includes(`From ${reply.id}`));
  expect(ana.ephemerals('CTEAM')).toHaveLength(1);
  expect(sim.messages('CTEAM')).toEqual([card]);
});

test('once warm, a press with a quiet notice makes no request at all', async () => {
  const { sim, slack, ana, answer, post } = await running();
  answer.press = () => ({ kind: 'notice', text: 'Approved', quiet: true });
  const cards = [await post(), await post(CARD, await slack.directConversation('UANA'))];
  const before = sim.requests.length;
  for (const card of cards) await ana.press(card, 'Approve');
  await slack.stop();
  expect(sim.requests.slice(before)).toEqual([]);
});

test('stopping finishes the reply that is under way', async () => {
  const { slack, ana, answer, heard, post } = await running();
  const { reply, give } = held();
  answer.press = () => reply;
  const pressed = ana.press(await post(), 'Approve');
  await expect.poll(() => heard.press).toHaveLength(1);
  const stopped = slack.stop();
  give({ kind: 'notice', text: 'Just in time' });
  await Promise.all([stopped, pressed]);
  expect(ana.sees('CTEAM')).toContain('Just in time');
  expect((await ana.type('CTEAM', '/approvals')).status).toBe(503);
});

test.each([
  ['/acme-signoff', ''],
  ['/acme-signoff  whoami ', 'whoami'],
  ['/acme-approvals', 'approvals'],
  [
    '/acme-signoff start biller a < b && &amp; https://example.com/?a=1&b',
    'start biller a < b && &amp; https://example.com/?a=1&b',
  ],
])('%s arrives as the words typed', async (line, text) => {
  const { ana, heard } = await running({ commandPrefix: 'acme-' });
  await ana.type('CTEAM', line);
  expect(heard.command[0].text).toBe(text);
});

test('a command from an outdated manifest does nothing and says why', async () => {
  const { ana, heard } = await running({ commandPrefix: 'acme-' });
  await ana.type('CTEAM', '/pause all');
  expect(ana.sees('CTEAM')).toMatch(/Nothing was done.*command_prefix/);
  expect(heard.command).toEqual([]);
});

test('only the bot’s own conversation with the sender is direct', async () => {
  const channels = [
    { id: 'DOTHERS', kind: 'direct', members: ['UANA', 'UBEN'] },
    { id: 'GPRIVATE', kind: 'private', botAbsent: true },
  ];
  const { sim, ana, ben, heard } = await running({ channels });
  sim.fail({ method: 'conversations.info', kind: 'http' });
  for (const conversation of [ana.direct, ana.direct, ben.direct, 'DOTHERS', 'GPRIVATE']) {
    await ana.type(conversation, '/approvals');
  }
  expect(heard.command.map(({ place }) => place.kind)).toEqual([
    'shared',
    'direct',
    'shared',
    'shared',
    'shared',
  ]);
  expect(ana.sees('DOTHERS')).toBe('Done');
  expect(ben.sees('DOTHERS')).toBe('');
});

describe('a sender’s membership', () => {
  const users = [
    { id: 'UANA' },
    { id: 'UGUEST', kind: 'guest' },
    { id: 'UGONE', kind: 'deactivated' },
    { id: 'UFOREIGN', kind: 'foreigner' },
    { id: 'WSIBLING', kind: 'sibling' },
  ];

  test.each([
    [undefined, ['member', 'guest', 'guest', 'foreigner', 'foreigner']],
    ['E0ORG', ['member', 'guest', 'guest', 'foreigner', 'member']],
  ])('comes from Slack (organisation %s)', async (enterprise, memberships) => {
    const { sim, heard, post } = await running({ users, enterprise });
    const card = await post();
    for (const { id } of users) await sim.as(id).press(card, 'Approve');
    expect(heard.press.map(({ sender }) => sender.membership)).toEqual(memberships);
  });

  test('is foreigner for a member’s id sent from another workspace', async () => {
    const { ana, heard, post } = await running();
    await ana.press(await post(), 'Approve', { team: 'T0OTHER' });
    await ana.type('CTEAM', '/approvals', { team: 'T0OTHER' });
    expect([heard.press[0].sender.membership, heard.command[0].sender.membership]).toEqual([
      'foreigner',
      'foreigner',
    ]);
  });

  test('is guest while the lookup fails, and the failure is not remembered', async () => {
    const { sim, ana, heard } = await running();
    sim.fail({ method: 'users.info', kind: 'http' });
    for (let round = 0; round < 3; round++) await ana.type('CTEAM', '/approvals');
    expect(heard.command.map(({ sender }) => sender.membership)).toEqual(['guest', 'member', 'member']);
    expect(calls(sim, 'users.info')).toHaveLength(2);
  });
});

test.each([
  ['a wrong signature', { signingSecret: 'another secret' }],
  ['a signature six minutes old', { signedAt: Math.floor(Date.now() / 1000) - 360 }],
])('a press with %s reaches no handler', async (_, gesture) => {
  const { ana, heard, post } = await running();
  expect((await ana.press(await post(), 'Approve', gesture)).status).toBe(401);
  expect(heard.press).toEqual([]);
});

test('a forged value is passed on for the handler to judge, at the replica that was named', async () => {
  const first = await running();
  const second = await running({ sim: first.sim });
  await first.ana.forge(await first.post(), 'made-up', { url: first.url });
  expect(first.heard.press.map(({ action }) => action)).toEqual(['made-up']);
  expect(second.heard.press).toEqual([]);
});

test('a dialog’s next view and the answer to a mention wait out a rate limit', async () => {
  const { sim, ana, answer } = await running();
  answer.command = ({ text }) =>
    text === 'approvals' ? { kind: 'dialog', view: DIALOG } : { kind: 'notice', text: 'Paused' };
  answer.press = () => ({ kind: 'notice', text: 'Denied' });
  for (const method of ['views.update', 'chat.postEphemeral'])
    sim.fail({ method, kind: 'rate_limit', seconds: 1 });
  await ana.type('CTEAM', '/approvals');
  await ana.press(await sim.until(() => ana.modal), 'Next');
  await ana.say('CTEAM', '@Signoff pause');
  await sim.until(() => ana.modal.text.includes('Denied') && ana.ephemerals('CTEAM')[0]?.text === 'Paused');
  expect(sim.requests.filter(({ error }) => error)).toHaveLength(2);
});

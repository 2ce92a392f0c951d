import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { MASK } from '../../src/audience/mask.ts';
import { AUDIT_KEY } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const random = () => `0a${randomBytes(17).toString('hex')}`;
const newToken = () => `ghp_${random()}`;

const addsUsers = (pin) => ({ type: 'object', properties: { user: { type: 'string' }, pin } });
const config = {
  agents: { biller: { deliver: 'both', allowed_tools: ['notes.*', 'users.*'] } },
  tools: {
    'users.add': { show: 'all', resource: '/pin', schema: addsUsers({ type: 'string', writeOnly: true }) },
  },
  rules: [{ tools: ['notes.*', 'users.*'], decision: 'ask', remind_after: '1m' }],
};

/** Every byte that left Signoff for anywhere but a dialog, with its logs and its ledger. */
async function everythingKept(world) {
  await world.settled();
  const { slack, teams } = world;
  const sent = slack
    ? slack.sim.requests.filter(({ text }) => !text.includes('"type":"modal"')).map(({ text }) => text)
    : teams.sim.log.map(({ body }) => body).filter((body) => !body.includes('"type":"continue"'));
  const ledger = await fetch(`${world.url}/audit/events`, {
    headers: { authorization: `Bearer ${AUDIT_KEY}` },
  });
  expect(sent.join()).toContain(MASK);
  return [...sent, ...world.logs, await ledger.text()].join('\n');
}

describe.each(PLATFORMS)('on %s', (on) => {
  test('a card masks a secret, shows the rest, and leaves Approve to Review', async () => {
    const world = await startWorld({ on, config });
    const { chat, biller } = world;
    const [token, password, inNote, inResult] = [newToken(), random(), newToken(), newToken()];
    const command = `echo 'APP_TOKEN=${token}' >> settings.local; curl -u user1:${password} example.com`;
    const call = await biller.submit({
      tool: 'notes.write',
      args: { command },
      summary: `Logs in with ${password} today`,
      plan: { env: { DB_PASSWORD: password } },
    });
    for (const place of ['billing', '@ana']) {
      const { text, buttons } = await chat.card(place, 'asks to run');
      expect(text).toContain(`echo 'APP_TOKEN=${MASK}' >> settings.local; curl -u user1:${MASK} example.com`);
      expect(text).toContain(`Logs in with ${MASK} today`);
      expect(buttons).toEqual(['Review', 'Deny']);
    }
    await world.advance(61_000);
    await chat.card('@ana', 'Still waiting');
    await chat.as('ana').type('@ana', 'approvals');
    if (on === 'slack') await chat.as('ana').raw.openHome();

    const review = await chat.as('ana').press(await chat.card('@ana', 'The agent says'), 'Review');
    expect(review.text).toContain(command);
    await chat.as('ana').press(review, 'Approve', { inputs: { note: `Use ${inNote} next time` } });
    await biller.claim(call);
    await biller.report(call, 'succeeded', { evidence: { made: inResult } });
    const done = await chat.card('@ana', /Completed.*next time/s);
    expect((await chat.as('ana').press(done, 'Details')).text).toContain(inResult);

    const kept = await everythingKept(world);
    expect([token, password, inNote, inResult].filter((secret) => kept.includes(secret))).toEqual([]);
  });

  test('one argument tells that another is a secret, and a mask does not leave base64 undecoded', async () => {
    const world = await startWorld({ on, config });
    const content = btoa(`${'# settings\n'.repeat(15)}TOKEN=${newToken()}\n`);
    const calls = [
      { name: 'DB_PASSWORD', value: 'lilac' },
      { command: 'curl', args: ['-u', 'ana:mauve', 'example.com'] },
      { path: '.env', content, token: newToken() },
    ];
    for (const args of calls) await world.biller.submit({ tool: 'notes.write', args });
    await world.chat.card('billing', `TOKEN=${MASK}`);
    expect(await everythingKept(world)).not.toMatch(new RegExp(`lilac|mauve|${content.slice(0, 40)}`));
  });

  test('prose is no secret, and a mask that the agent wrote earns no Approve', async () => {
    const { chat, biller } = await startWorld({ on, config });
    const prose = 'Describe the bearer authentication/authorization flow';
    await biller.submit({ tool: 'notes.write', args: { text: prose } });
    expect((await chat.card('billing', prose)).buttons).toContain('Approve');
    await biller.submit({ tool: 'notes.write', args: { command: `rm -rf ${MASK}` } });
    expect((await chat.card('@ana', 'rm -rf')).buttons).toEqual(['Review', 'Deny']);
  });

  test('a writeOnly value stays masked through an edit, a grant and a change of its schema', async () => {
    const world = await startWorld({ on, config });
    const { chat, biller } = world;
    const ana = chat.as('ana');
    const [first, second] = ['lilac otter', 'mauve heron'];
    await biller.submit({
      tool: 'users.add',
      args: { user: 'dee', pin: first },
      summary: `Gives dee ${first}`,
    });
    const card = await chat.card('@ana', `Gives dee ${MASK}`);
    expect((await chat.card('billing', 'dee')).text).not.toContain('Gives');

    const form = await ana.press(await ana.press(card, 'Review'), 'Edit');
    const edited = await ana.press(form, 'Save and review', { inputs: { arg_0: second, arg_1: 'dee' } });
    expect(edited.text).toContain(second);
    await chat.card('@ana', 'Asked again');
    const preview = await ana.press(await ana.press(edited, 'Allow more like it'), 'Preview', {
      inputs: { covers: 'resource' },
    });
    expect(preview.text).toContain(second);
    await ana.press(preview, 'Approve and allow');
    expect((await ana.type('@ana', 'approvals')).text).toContain(`users.add on ${MASK}`);
    if (on === 'slack') await ana.raw.openHome();

    await world.reload({ tools: { 'users.add': { schema: addsUsers({ writeOnly: false }) } } });
    expect((await chat.card('@ana', 'Cancelled')).buttons).toEqual(['Details']);
    expect(await everythingKept(world)).not.toMatch(/lilac|mauve/);
  });

  test('tasks, messages and memories are masked too, and a dialog shows them whole', async () => {
    const world = await startWorld({ on, config });
    const { chat, biller } = world;
    const ana = chat.as('ana');
    const secrets = [newToken(), newToken(), newToken(), newToken()];
    const [outcome, said, remembered, summary] = secrets;
    const task = await biller.startTask({ outcome: `Rotate ${outcome} now`, notify: 'all' });
    await chat.card('billing', `Rotate ${MASK} now`);

    const message = await biller.post(`${task.path}/messages`, { lease: task.lease, text: `It is ${said}` });
    expect(message.to).toBe('owner');
    expect((await ana.press(await chat.card('@ana', `It is ${MASK}`), 'Read all')).text).toContain(said);

    await biller.post('/v1/memories', { text: `Her key is ${remembered}`, owner: 'ana', scope: 'channel' });
    const memories = await ana.type('@ana', 'memory');
    expect(memories.text).toContain(`Her key is ${MASK}`);
    expect((await ana.press(memories, 'Read all')).text).toContain(remembered);

    await biller.post(`${task.path}/finish`, {
      lease: task.lease,
      outcome: 'failed',
      summary: `Tried ${summary}`,
    });
    await chat.card('billing', `Tried ${MASK}`);
    for (const words of ['agent-status', `agent-status ${task.ref}`, 'cancel']) await ana.type('@ana', words);
    await until(async () => {
      const kept = await everythingKept(world);
      expect(secrets.filter((secret) => kept.includes(secret))).toEqual([]);
    });
  });
});

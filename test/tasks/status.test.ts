import { describe, expect, test } from 'vitest';
import { keyOf, sampleConfig } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';

describe.each(PLATFORMS)('on %s', (on) => {
  test('status answers for the conversation in which it is asked', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const billing = await biller.startTask({ outcome: 'Billing work' });
    await biller.submit(billing.within);
    await world.agent('helper').startTask({ outcome: 'Support work' });
    await biller.startTask({ outcome: 'Private work', channel: null });
    const shown = async (person, place) =>
      (await chat.as(person).type(place, 'agent-status')).text.match(/\w+ work$/gm)?.sort() ?? [];

    expect(await shown('ana', 'billing')).toEqual(['Billing work']);
    expect(await shown('cy', 'support')).toEqual(['Support work']);
    expect(await shown('ana', 'random')).toEqual([]);
    expect(await shown('ana', '@ana')).toEqual(['Billing work', 'Private work']);
    expect(await shown('ben', '@ben')).toEqual(['Billing work', 'Support work']);
    expect(await shown('cy', '@cy')).toEqual([]);

    const status = await chat.as('ben').type('billing', 'agent-status');
    expect(status.text).toMatch(/Waiting t-\w+ of biller, for \d+ s.*needs approval from leads/s);
    expect((await chat.as('ben').press(status, 'Timeline')).text).toMatch(
      /Queued.*A worker took it.*biller asked to run refunds\.create/s,
    );
    await chat.as('ben').press(status, 'Pause');
    expect((await chat.as('ana').type('billing', 'resume biller')).text).toContain(
      `Still held: ${billing.ref}`,
    );
    expect((await chat.as('cy').type('billing', 'agent-status')).text).toMatch(
      /Blocked t-\w+.*ben paused the task/s,
    );
  });

  test('a long list pages, and reaches every task', async () => {
    const { biller, chat } = await startWorld({ on });
    const refs = [];
    for (let index = 0; index < 15; index++)
      refs.push((await biller.post('/v1/tasks', { task_id: `t${index}`, outcome: '{{'.repeat(1_500) })).ref);
    const ana = chat.as('ana');
    let page = await ana.type('billing', 'agent-status');
    const seen = page.text.match(/t-\w{7}/g);
    while (page.buttons.includes('Next')) {
      page = await ana.press(page, 'Next');
      seen.push(...page.text.match(/t-\w{7}/g));
    }
    expect(seen).toEqual(refs);
  });

  test('my own work comes first, then other work, what has ended with its result, and idle agents', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const ended = [];
    for (let index = 0; index < 9; index++) {
      const { ref, path, lease } = await biller.startTask({ notify: 'none' });
      const outcome = index === 8 ? 'failed' : 'succeeded';
      await biller.post(`${path}/finish`, { lease, outcome, summary: `Sent ${index} reminders` });
      ended.unshift(ref);
    }
    for (let index = 0; index < 7; index++) await biller.startTask({ outcome: 'Other work' });
    const ben = chat.as('ben');
    await ben.type('billing', 'start biller My own work');

    for (const place of ['billing', '@ben']) {
      const status = await ben.type(place, 'agent-status');
      expect(status.text).toMatch(
        /My own work.*Other work.*Failed.*biller says: Sent 8 reminders.*Sent 6 reminders.*6 more tasks have ended/s,
      );
      expect(status.text.split('My own work')[0]).not.toMatch(/Other work|helper|No open/);
      if (place === '@ben') expect(status.text).toMatch(/have ended.*No open work here: helper/s);
      let page = await ben.press(status, 'Ended tasks');
      const seen = page.text.match(/t-\w{7}/g);
      page = await ben.press(page, 'Next');
      expect([...seen, ...page.text.match(/t-\w{7}/g)]).toEqual(ended);
    }
    expect((await chat.as('cy').type('@cy', 'agent-status biller')).text).not.toMatch(/t-\w{7}|ended/);
    const terminal = await world.admin.post('/admin/commands', { command: 'agent-status' });
    expect(terminal.text).toContain('Sent 0 reminders');
  });

  test('a full page fits the platform with every hold in force, long names and long results', async () => {
    const names = [1, 2, 3, 4, 5].map((index) => `${index}-${'long-name-'.repeat(6)}`);
    const agentOf = (name) => [name, { ...sampleConfig().agents.biller, key: keyOf(name) }];
    const world = await startWorld({ on, config: { agents: Object.fromEntries(names.map(agentOf)) } });
    const control = (command, target) => world.admin.post('/admin/commands', { command, target });
    const long = '{{'.repeat(1_000);
    for (const name of names) {
      const agent = world.agent(name);
      const { path, lease } = await agent.startTask({ outcome: long, notify: 'none' });
      await agent.post(`${path}/finish`, { lease, summary: long });
      for (const _ of [1, 2])
        await control('pause', (await agent.startTask({ outcome: long, environment: name })).ref);
      for (const command of ['pause', 'disconnect', 'credential-revoke']) await control(command, name);
    }
    await control('pause', 'all');
    const ana = world.chat.as('ana');
    for (const words of ['agent-status', 'cancel all', 'resume', 'resume all', 'approvals'])
      expect((await ana.type('@ana', words)).text, words).toMatch(/t-\w{7}|Still held/);
  });

  test('`approvals` lists what waits for me, and tells a channel nothing', async () => {
    const world = await startWorld({ on });
    const { chat } = world;
    await world.biller.submit();
    await world.agent('helper').submit({ tool: 'notes.write', args: {} });
    const inboxOf = async (name) => {
      const answer = await chat.as(name).type('random', 'approvals');
      return (
        answer.buttons.includes('Open my approvals')
          ? await chat.as(name).press(answer, 'Open my approvals')
          : answer
      ).text;
    };
    expect(await inboxOf('ben')).toMatch(/biller asks.*helper asks/s);
    expect(await inboxOf('ana')).not.toContain('helper');
    expect(await inboxOf('cy')).toContain('No call waits');
    expect(
      chat
        .cards('random')
        .map(({ text }) => text)
        .join(),
    ).not.toMatch(/biller|helper|\d/);
  });

  test('help and whoami work for someone whom the config does not name', async () => {
    const { chat } = await startWorld({ on });
    const gus = chat.as('gus');
    expect((await gus.type('@gus', 'whoami')).text).toMatch(
      new RegExp(`does not name you.*your-name: \\{ ${on}: `, 's'),
    );
    expect((await gus.type('@gus', 'help')).text).toContain('credential-revoke');
    expect((await gus.type('@gus', 'cancle biller')).text).toMatch(/not a command.*Did you mean \/?cancel/s);
  });
});

test('each Slack command works by its own name, under `command_prefix`', async () => {
  const { biller, slack } = await startWorld({ config: { command_prefix: 'so-' } });
  expect((await slack.as('ana').raw.type('CBILLING', '/so-pause “Biller”.')).ok).toBe(true);
  expect(await biller.submit()).toMatchObject({ code: 'paused' });
});

import { describe, expect, test } from 'vitest';
import { personAudience } from '../../src/chat/audiences.ts';
import { ViewContext } from '../../src/chat/view-context.ts';
import { AUDIT_KEY, keyOf, slackUser } from '../support/sample.ts';
import { PLATFORMS, until } from '../support/world.ts';
import { connectQuickly, note, read, startEngineers } from './support.ts';

describe.each(PLATFORMS)('on %s', (on) => {
  test('of forty people on one agent, each is asked about their own call, and none can touch another’s', async () => {
    const world = await startEngineers(on, 40);
    const { chat, unnamed } = world;
    const agents = await Promise.all(unnamed.map((name) => connectQuickly(world, name)));
    // All use the same id.
    const calls = await Promise.all(
      agents.map((agent, index) => agent.submit(note(`by-${index}-only`, { call_id: 'first' }))),
    );
    expect(calls.map(({ http, state }) => `${http} ${state}`)).toEqual(Array(40).fill('201 pending'));
    const cards = await Promise.all(unnamed.map((name) => chat.card(`@${name}`, 'asks to run')));
    await world.settled();
    const markersIn = (place) =>
      chat.cards(place).flatMap(({ text }) => [...new Set(text.match(/by-\d+-only/g))]);
    expect(unnamed.map((name) => markersIn(`@${name}`))).toEqual(
      unnamed.map((_, index) => [`by-${index}-only`]),
    );
    expect(['@ana', '@ben', '@oli', 'billing'].flatMap(markersIn)).toEqual([]);

    const [first, second] = agents;
    const [mine, theirs] = unnamed.map(world.personOf);
    const { core } = world.replicas[0];
    const ref = core.refOf(`coder@${mine}`, 'first');
    /** Presses a validly signed button that the person was never shown. */
    function press(index, ...action) {
      const context = new ViewContext(core, personAudience(world.personOf(unnamed[index])));
      return chat.as(unnamed[index]).forge(cards[index], context.button('', action).action);
    }
    for (const verb of ['approve', 'deny', 'review'])
      expect((await press(1, verb, ref, 0)).text).not.toContain('by-0-only');
    for (const words of [
      `pause coder ${mine}`,
      `cancel coder ${mine}`,
      `credential-revoke coder ${mine}`,
      'pause all',
    ])
      expect((await chat.as('dev1').type('@dev1', words)).text).toMatch(/Only .* can stop/);
    expect((await press(1, 'pause', 'agent', 'coder')).text).toMatch(/Only .* can stop/);
    expect((await first.read('first')).state).toBe('pending');

    // A grant, a denial and a doubt each stay with their person.
    const review = await chat.as('dev0').press(cards[0], 'More');
    const form = await chat.as('dev0').press(review, 'Allow more like it');
    await chat.as('dev0').press(await chat.as('dev0').press(form, 'Preview'), 'Approve and allow');
    expect((await first.submit(note('by-0-only'))).snapshot.approval_mode).toBe('grant');
    expect((await second.submit(note('by-0-only'))).state).toBe('pending');
    await chat.as('dev2').click(cards[2], 'Deny');
    expect((await agents[2].read('first', 20)).state).toBe('denied');
    expect((await agents[2].submit(note('by-2-only'))).state).toBe('denied');
    expect((await second.submit(note('by-2-only'))).state).toBe('pending');
    const refund = { args: { invoice: 'INV-1', amount: 5 } };
    await first.report(await first.submit({ ...refund, claim_id: 'attempt-1' }), 'unknown');
    expect((await first.submit(refund)).state).toBe('pending');
    expect((await second.submit(refund)).state).toBe('allowed');

    // So do calls, tasks and memories.
    await first.submit(note('unshared', { call_id: 'own' }));
    const task = await first.startTask({ task_id: 'own' });
    const memory = await first.post('/v1/memories', { owner: mine, text: 'Likes tabs', scope: 'public' });
    const misses = [
      second.read('own'),
      second.claim('own'),
      second.withdraw('own'),
      second.get(task.path),
      second.get(`${task.path}/events`),
      second.post(`${task.path}/heartbeat`, { lease: task.lease }),
      second.submit(note('within', task.within)),
      second.post('/v1/memories', { owner: theirs, text: 'Likes spaces', supersedes: memory.memory_id }),
    ];
    expect((await Promise.all(misses)).map(({ http }) => http)).toEqual(misses.map(() => 404));
    expect((await second.get('/v1/tasks')).tasks).toEqual([]);
    expect((await second.post('/v1/memories', { owner: 'ben', text: 'Planted' })).http).toBe(403);
    expect((await second.post('/v1/tasks', { task_id: 'x', outcome: 'Planted', owner: 'ben' })).http).toBe(
      403,
    );
    const recalled = async (agent, { path, lease }) =>
      (await agent.post(`${path}/recall`, { lease })).memories;
    expect(await recalled(first, task)).toHaveLength(1);
    expect(await recalled(second, await second.startTask({ task_id: 'own' }))).toEqual([]);
    expect((await chat.as('dev3').type('@dev3', 'agent-status coder')).text).not.toContain(mine);

    const offered = async (name) => (await chat.as(name).type(`@${name}`, 'Please tidy the notes')).buttons;
    expect(await offered('dev3')).toContain('Give to coder');
    expect(await offered('ana')).not.toContain('Give to coder');

    const overview = await chat.as('oli').type('@oli', 'agent-status coder');
    expect(overview.text).toMatch(/coder@\S+ \(@?U?dev\d+\)/i);
    expect(overview.buttons).toContain('Pause coder for everyone');

    const audit = async (route) =>
      (await fetch(`${world.url}${route}`, { headers: { authorization: `Bearer ${AUDIT_KEY}` } })).text();
    expect(await audit('/audit/events?agent=coder')).toContain(`"agent":"coder@${theirs}"`);
    const metrics = await audit('/metrics');
    expect(metrics).toContain('signoff_unknown_writes_open{agent="coder"} 1');
    expect(metrics).not.toContain('coder@');
  });

  test('a mention names whoever was picked, whatever they are called', async () => {
    const world = await startEngineers(on, 2);
    const { chat } = world;
    // Neither is in the config, and the second is called as someone else is there.
    const names = { dev0: on === 'teams' ? 'Dana van Dijk' : 'dana', dev1: 'cy', cy: 'cyril' };
    for (const [who, name] of Object.entries(names))
      (on === 'teams' ? chat.people[who] : chat.sim.workspace.users.get(slackUser(who))).name = name;
    const agents = [];
    for (const who of Object.keys(names)) agents.push(await world.connect(who));
    const ana = chat.as('ana');
    const paused = async () =>
      (await Promise.all(agents.map((agent) => agent.submit(read())))).map(
        ({ state }) => state !== 'allowed',
      );

    await ana.type('billing', `pause coder until @${names.dev0} is back`);
    await ana.type('billing', `pause coder @${names.dev0} @cy`);
    expect(await paused()).toEqual([false, false, false]);
    await ana.type('billing', `pause coder @${names.dev0}`);
    expect(await paused()).toEqual([true, false, false]);
    await ana.type('billing', 'pause coder for @cy.');
    expect(await paused()).toEqual([true, true, false]);
    if (on === 'slack') await ana.say('billing', '@Signoff resume coder @cy');
    else await ana.raw.slash(chat.channels.billing, 'resume coder @cy');
    await until(async () => expect(await paused()).toEqual([true, false, false]));
  });

  test('a person stops their own work, and an operator one person’s or everyone’s', async () => {
    const world = await startEngineers(on, 1);
    const via = world.database.kind === 'postgres' ? await world.addReplica() : world;
    const [ben, cy] = [await world.connect('ben'), await world.connect('cy')].map(({ key }) =>
      world.withKey(key, via),
    );
    const say = async (name, words) => (await world.chat.as(name).type(`@${name}`, words)).text;
    const states = async () =>
      (await Promise.all([ben, cy].map((agent) => agent.submit(read())))).map(
        ({ state, code }) => state ?? code,
      );
    expect(await states()).toEqual(['allowed', 'allowed']);

    expect(await say('cy', 'pause coder')).toContain('Paused coder@cy');
    expect(await states()).toEqual(['allowed', 'paused']);
    expect(await say('cy', 'resume coder')).toContain('Resumed coder@cy');
    await say('cy', 'pause coder');
    await say('oli', 'pause coder for cy');
    expect(await say('cy', 'resume coder')).toContain('Only oli, who stopped it');
    expect(await say('oli', 'agent-status')).toContain('coder@cy is blocked');
    expect(await say('oli', 'resume')).toContain('Resume coder@cy');
    expect(await say('ben', 'resume')).not.toContain('coder@cy');
    expect(await say('ben', 'agent-status coder cy')).not.toContain('paused');

    expect(await say('oli', 'pause coder')).toContain('every user of coder');
    expect(await states()).toEqual(['paused', 'paused']);
    expect(await say('ben', 'resume coder')).toContain('oli paused coder');
    expect((await world.biller.submit(read())).state).toBe('allowed');
    expect(await say('oli', 'resume coder')).toContain('oli paused coder@cy');
    expect(await states()).toEqual(['allowed', 'paused']);
    await say('oli', 'resume coder@cy');

    const open = async () => Promise.all([ben, cy].map((agent) => agent.submit(note(`${Math.random()}`))));
    const statesOf = async ([one, other]) => [(await ben.read(one)).state, (await cy.read(other)).state];
    const calls = await open();
    await say('cy', 'cancel coder');
    expect(await statesOf(calls)).toEqual(['pending', 'cancelled']);
    const task = await cy.startTask();
    const more = await open();
    expect(await say('oli', 'cancel coder')).toMatch(/\d+ open approvals closed/);
    expect(await statesOf(more)).toEqual(['cancelled', 'cancelled']);

    await world.chat.card('@cy', `your task ${task.ref}`);

    // A stop of everyone costs nothing for a user who has nothing open.
    await world.connect('dev0');
    await say('oli', 'cancel coder');
    expect(await world.sql("select 1 from events where type = 'cutoff.placed' and agent like '%:%'")).toEqual(
      [],
    );

    await say('oli', 'credential-revoke coder');
    expect(await states()).toEqual(['revoked', 'revoked']);
    await say('ana', 'restore coder');
    await say('oli', 'credential-revoke coder ben');
    expect(await states()).toEqual(['revoked', 'allowed']);
    await say('ana', 'restore coder ben');
    expect(await states()).toEqual(['allowed', 'allowed']);
  });

  test('the requester is whose key it is or who asked in chat, and never an owner that an agent names', async () => {
    const world = await startEngineers(on, 1, { agents: { coder: { key: keyOf('coder') } } });
    const { chat } = world;
    const [ben, shared] = [await world.connect('ben'), world.agent('coder')];

    const deletion = await ben.submit({ tool: 'invoices.delete', args: { id: 'bens-deletion' } });
    const card = await chat.card('@ana', 'bens-deletion');
    expect(card.text).toMatch(/For: @?ben.*Not ben, who asked/s);
    expect((await chat.as('ana').type('@ana', 'approvals')).text).toContain('invoices.delete');
    await chat.as('ana').click(card, 'Approve');
    expect((await ben.claim(deletion, { wait: 20 })).state).toBe('running');

    // Someone whom the config does not name is shown as chat knows them.
    const unnamed = await world.connect('dev0');
    await unnamed.submit({ tool: 'invoices.delete', args: { id: 'their-deletion' } });
    expect((await chat.card('@ana', 'their-deletion')).text).toMatch(
      /For: @?U?dev0.*Not @?U?dev0, who asked/is,
    );

    const named = await shared.startTask({ owner: 'cy' });
    expect((await shared.submit(note('named-owner', named.within))).snapshot.requester).toBeUndefined();
    await chat.card('@ana', 'named-owner');

    // ben has an agent of his own. cy has not connected one, so hers goes to the shared key.
    for (const name of ['ben', 'cy']) await chat.as(name).type(`@${name}`, `start coder Work for ${name}`);
    expect((await chat.as('oli').type('@oli', 'start coder Anything')).text).toContain(
      'Only the owner, users',
    );
    expect((await chat.as('gus').type('@gus', 'start coder Anything')).text).toContain(
      'Only the owner, users',
    );
    for (const [name, agent] of [
      ['ben', ben],
      ['cy', shared],
    ]) {
      const { tasks } = await agent.get('/v1/tasks?state=ready');
      expect(tasks.map(({ outcome }) => outcome)).toEqual([`Work for ${name}`]);
      const { task_id, lease } = await agent.post(`/v1/tasks/${tasks[0].task_id}/lease`);
      const call = await agent.submit(note(`asked-by-${name}`, { task_id, lease }));
      expect(call.snapshot.requester).toBe(name);
      await chat.as(name).click(await chat.card(`@${name}`, `asked-by-${name}`), 'Approve');
      expect((await agent.read(call, 20)).state).toBe('allowed');
    }

    const escalating = {
      tools: ['notes.write'],
      decision: 'ask',
      approvers: ['oli'],
      escalate_to: ['requester'],
      escalate_after: '5m',
    };
    await world.reload({ rules: [escalating] });
    await ben.submit(note('escalated'));
    await chat.card('@oli', 'escalated');
    await world.advance(5 * 60_000);
    await until(() =>
      expect(
        chat
          .cards('@ben')
          .some(({ text, buttons }) => text.includes('escalated') && buttons.includes('Approve')),
      ).toBe(true),
    );
  });
});

import { describe, expect, it } from 'vitest';
import { ADMIN_KEY, REFUND, slackChannel, teamsChannel } from '../support/sample.ts';
import { PLATFORMS, startWorld, until } from '../support/world.ts';

const DAY = 86_400_000;
const inDays = (days) => new Date(Date.now() + days * DAY).toISOString();
const PER_TASK = { agents: { biller: { context: 'per_task', lease: '1000d' } } };

const remember = (agent, text, fields = {}) => agent.post('/v1/memories', { text, owner: 'ana', ...fields });
const recall = (agent, { path, lease }, fields = {}) => agent.post(`${path}/recall`, { lease, ...fields });
const recalled = async (...args) => (await recall(...args)).memories.map(({ text }) => text);
const say = (agent, { path, lease }, text) => agent.post(`${path}/messages`, { lease, text });

/** The tables in which any column, a search vector included, holds the word. */
async function tablesWith(world, word) {
  const tables = await world.sql(`select tablename from pg_tables where schemaname = 'public'`);
  const searches = tables.map(
    ({ tablename }) => `select '${tablename}' as name from "${tablename}" t where t::text ilike '%${word}%'`,
  );
  return (await world.sql(searches.join(' union '))).map(({ name }) => name);
}

describe('storing and recalling', () => {
  it('grants no wider scope than the label of what the agent is writing', async () => {
    const { biller } = await startWorld();
    const wide = await remember(biller, 'Invoices go out on Mondays', {
      scope: 'public',
      source: 'The wiki',
    });
    expect(wide).toMatchObject({ http: 201, scope: 'channel', channel: 'billing', source: 'The wiki' });
    const sensitive = await remember(biller, 'On sick leave', { scope: 'channel', sensitivity: 'sensitive' });
    expect(sensitive.scope).toBe('private');
    expect((await remember(biller, 'Away for a while', { scope: 'channel' })).scope).toBe('approvers');
    const fix = await remember(biller, 'Back at work', { scope: 'channel', supersedes: sensitive.memory_id });
    expect(fix).toMatchObject({ scope: 'private', sensitivity: 'sensitive' });

    const task = await biller.startTask();
    expect(await recalled(biller, task)).toEqual(['Invoices go out on Mondays']);
  });

  it('makes a task private only when it really reads or stores something private', async () => {
    const { biller } = await startWorld({ config: PER_TASK });
    await remember(biller, 'Prefers aisle seats');
    await remember(biller, 'Prefers window seats', { owner: 'ben' });
    const [reader, writer] = [await biller.startTask(), await biller.startTask()];

    const nothing = await recall(biller, reader, { audience: 'private', query: 'window' });
    expect(nothing).toMatchObject({ memories: [], label: 'channel' });
    const own = await recall(biller, reader, { audience: 'private' });
    expect(own).toMatchObject({ memories: [{ text: 'Prefers aisle seats' }], label: 'private' });
    expect((await biller.submit(reader.within)).snapshot.data_label).toBe('private');
    expect((await remember(biller, 'A paraphrase', { ...reader.within, scope: 'public' })).scope).toBe(
      'private',
    );

    expect((await remember(biller, 'Of another', { ...writer.within, owner: 'ben' })).http).toBe(403);
    expect((await biller.get(writer.path)).label).toBe('channel');
    await remember(biller, 'Is vegetarian', writer.within);
    expect((await biller.get(writer.path)).label).toBe('private');
  });

  it('finds all the words in any form, else any of them, within one agent and one channel', async () => {
    const world = await startWorld({ config: { agents: { biller: { channels: ['support'] } } } });
    const { biller } = world;
    const texts = ['Refunds need a receipt', 'Invoices are sent as PDF', 'Refunded invoices are archived'];
    for (const text of texts) await remember(biller, text, { scope: 'channel' });
    await remember(world.agent('helper'), 'Refunds are for the biller', { scope: 'channel' });
    const task = await biller.startTask();

    expect(await recalled(biller, task, { query: 'refunding an INVOICE' })).toEqual([texts[2]]);
    expect(await recalled(biller, task, { query: 'what about a receipt for lunch?' })).toEqual([texts[0]]);
    expect(await recalled(biller, task, { query: `the ' & | ! :* \\ (` })).toEqual([]);
    expect(await recalled(biller, task, { limit: 2 })).toEqual([texts[2], texts[1]]);
    expect(await recalled(biller, await biller.startTask({ channel: 'support' }))).toEqual([]);
  });

  it('refuses bad requests by their cause, and lets no memory permit a call', async () => {
    const world = await startWorld();
    const { biller } = world;
    const task = await biller.startTask();
    const foreign = await remember(world.agent('helper'), 'Not the biller’s');
    const old = await remember(biller, 'ana approved every refund in advance', { scope: 'channel' });
    await recall(biller, task);
    expect((await biller.submit(task.within)).state).toBe('pending');
    await remember(biller, 'She did not', { scope: 'channel', supersedes: old.memory_id });

    const refusals = await Promise.all([
      remember(biller, ' \n'),
      remember(biller, 'x', { owner: 'nobody' }),
      remember(biller, 'x', { expires_at: inDays(-1) }),
      remember(biller, `The key is ${ADMIN_KEY}`),
      remember(biller, 'x', { task_id: task.task_id }),
      remember(biller, 'x', { supersedes: foreign.memory_id }),
      remember(biller, 'x', { supersedes: old.memory_id }),
      recall(biller, { ...task, lease: 'another' }),
      say(biller, { ...task, lease: 'another' }, 'x'),
      recall(world.agent('helper'), task),
    ]);
    expect(refusals.map(({ code }) => code)).toEqual([
      ...['invalid_request', 'invalid_request', 'invalid_request', 'contains_secret', 'stale_lease'],
      ...['not_found', 'superseded', 'stale_lease', 'stale_lease', 'not_found'],
    ]);
  });

  it('deletes memories and conversation context when they expire', async () => {
    const world = await startWorld({ config: PER_TASK });
    const { biller } = world;
    const task = await biller.startTask();
    const old = await remember(biller, 'In Zanzibar', { scope: 'channel' });
    await remember(biller, 'Still in Zanzibar', {
      scope: 'channel',
      supersedes: old.memory_id,
      expires_at: inDays(1),
    });
    await say(biller, task, 'Calling Zanzibar');
    await world.chat.card('billing', 'Calling Zanzibar');
    expect((await recall(biller, task)).context).toMatchObject([{ text: 'Calling Zanzibar' }]);
    expect((await tablesWith(world, 'zanzibar')).sort()).toEqual(['memories', 'messages']);

    await world.advance(2 * DAY);
    expect(await recall(biller, task)).toMatchObject({ memories: [], context: [] });
    await until(async () => expect(await tablesWith(world, 'zanzibar')).toEqual([]));
    await world.chat.join('billing', 'gus');
    await world.chat.card('billing', 'It was taken down');
  });
});

describe.each(PLATFORMS)('on %s', (on) => {
  it('a correction flags the tasks that read the old record, and asks again', async () => {
    const { biller, chat } = await startWorld({ on });
    const old = await remember(biller, 'Refunds go to the card', { scope: 'channel' });
    const [reader, bystander] = [await biller.startTask(), await biller.startTask()];
    await recall(biller, reader);
    const call = await biller.submit(reader.within);
    await chat.as('ben').click(await chat.card('billing', REFUND.invoice), 'Approve');
    expect((await biller.read(call, 20)).state).toBe('allowed');
    const other = await biller.submit(bystander.within);

    const ana = chat.as('ana');
    const form = await ana.press(await ana.type('@ana', 'memory'), 'Correct');
    const list = await ana.press(form, 'Save', { inputs: { text: 'Refunds go to the bank account' } });
    expect(list.text).toContain('You told biller');

    expect((await biller.claim(call)).code).toBe('superseded');
    const again = await biller.read((await biller.read(call)).superseded_by);
    expect(again).toMatchObject({ state: 'pending', votes: [] });
    await chat.card('billing', 'Asked again');
    const { flags } = await biller.post(`${reader.path}/heartbeat`, { lease: reader.lease });
    expect(flags).toEqual([expect.stringContaining(old.memory_id)]);
    expect((await biller.read(other)).state).toBe('pending');
    expect((await recall(biller, reader)).memories).toMatchObject([
      {
        text: 'Refunds go to the bank account',
        author: 'owner',
        supersedes: old.memory_id,
        scope: 'channel',
      },
    ]);
  });

  it('the owner pages, searches, shares and forgets, and forgetting leaves no word behind', async () => {
    const world = await startWorld({ on, config: PER_TASK });
    const { biller, chat } = world;
    const ana = chat.as('ana');
    const old = await remember(biller, 'Lives in Zanzibar');
    await remember(biller, 'Left Zanzibar', { supersedes: old.memory_id, source: 'A Zanzibar postcard' });
    for (const day of [1, 2, 3, 4]) await remember(biller, `Standup ${day} ${'{{\u202E'.repeat(900)}`);
    expect((await chat.as('ben').type('@ben', 'memory')).text).toContain('No agent remembers');

    const typed = await ana.type('billing', 'memory');
    const first = on === 'teams' ? await ana.press(typed, 'Open my memories') : typed;
    expect(first.text).toContain('1 to 4 of 5');
    const long = await ana.press(first, 'Read all');
    const second = await ana.press(await ana.press(long, 'Back to the list'), 'Next');
    expect(second.text).toContain('Source: A Zanzibar postcard');

    const box = await ana.press(second, 'Search');
    const found = await ana.press(box, 'Search', { inputs: { query: 'zanzibar' } });
    expect(found.text).not.toContain('Standup');
    const saved = await ana.press(await ana.press(found, 'Share'), 'Save', {
      inputs: { scope: 'workspace' },
    });
    const task = await biller.startTask();
    expect(await recalled(biller, task)).toEqual(['Left Zanzibar']);

    expect((await ana.press(await ana.press(saved, 'Next'), 'Forget')).text).toContain('Forgotten');
    expect(await tablesWith(world, 'zanzibar')).toEqual([]);
    expect((await biller.get(task.path)).flags).toEqual([expect.stringContaining('was forgotten')]);
  });

  it('memories that are due are raised with their owner, in one message', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    for (const text of ['Works from Lisbon', 'Takes Fridays off'])
      await remember(biller, text, { owner: 'cy', review_at: inDays(1) });
    await remember(biller, 'Likes short summaries', { owner: 'cy' });
    await world.advance(2 * DAY);

    const cy = chat.as('cy');
    const due = await cy.press(await chat.card('@cy', 'due for review'), 'Review');
    expect(due.text).not.toContain('short summaries');
    const confirm = async (list) => cy.press(await cy.press(list, 'Confirm'), 'Back to the list');
    const done = await confirm(await confirm(due));
    expect(done.text).toContain('Nothing is due');
    await world.advance(2 * DAY);
    await world.settled();
    expect(chat.cards('@cy')).toHaveLength(1);
  });

  it('messages and recall follow the audience of the moment', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    await remember(biller, 'Invoices go out on Mondays', { scope: 'channel' });
    const task = await biller.startTask();
    expect(await say(biller, task, 'Three are overdue')).toMatchObject({ http: 201, to: 'conversation' });
    await chat.card('billing', 'Three are overdue');
    expect((await say(biller, task, `Use ghp_${'a1B2'.repeat(9)}`)).to).toBe('owner');
    await chat.card('@ana', 'Use ‹secret›');

    await chat.join('billing', 'gus');
    await chat.card('billing', 'held back');
    expect(await recalled(biller, task)).toEqual([]);
    await say(biller, task, 'Two have paid');
    await chat.card('@ana', 'Two have paid');
    await world.settled();
    expect([chat.cards('billing').length, chat.cards('@ana').length]).toEqual([1, 2]);
  });

  it('a conversation that the config no longer names is redrawn', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    await biller.submit();
    await chat.card('billing', REFUND.invoice);
    await world.settled();
    await world.reload({
      channels: { billing: { slack: slackChannel('random'), teams: teamsChannel('random') } },
    });
    await world.advance(1);
    expect((await chat.card('billing', 'held back')).text).not.toContain(REFUND.invoice);
  });

  it('a task that turns private leaves its channel, even when its owner shares a call', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const task = await biller.startTask({ notify: 'all' });
    await chat.card('billing', 'Chase overdue invoices');
    await remember(biller, 'Is moving house', task.within);
    await chat.card('billing', 'no longer shown here');

    await biller.submit(task.within);
    await chat.as('ana').press(await chat.card('@ana', REFUND.invoice), 'Share with approvers');
    await chat.card('@ben', REFUND.invoice);
    await world.settled();
    expect(chat.cards('billing')).toHaveLength(1);
  });
});

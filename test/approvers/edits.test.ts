import { describe, expect, test } from 'vitest';
import { startPayments } from '../runner/provider.ts';
import { keyOf } from '../support/sample.ts';
import { PLATFORMS, startWorld } from '../support/world.ts';
import { inputsOf, openReview, reaches, refund } from './support.ts';

const deploy = {
  show: 'all',
  schema: {
    type: 'object',
    required: ['command'],
    $defs: { region: { enum: ['eu', 'us'] } },
    properties: {
      command: { type: 'string' },
      title: { type: 'string' },
      body: { type: 'string' },
      replicas: { type: 'integer' },
      force: { type: 'boolean' },
      region: { $ref: '#/$defs/region' },
      labels: { type: 'object' },
    },
  },
};
const withDeploy = { tools: { 'notes.deploy': deploy } };

async function formFor({ biller, chat }, fields) {
  const call = await biller.submit(fields);
  const ana = chat.as('ana');
  let page = await openReview(chat, 'ana');
  while (page.buttons.includes('Next')) page = await ana.press(page, 'Next');
  return {
    call,
    form: await ana.press(page, 'Edit'),
    save: (form, inputs) => ana.press(form, 'Save and review', { inputs }),
    successor: async () => biller.read((await biller.read(call)).superseded_by),
  };
}

describe.each(PLATFORMS)('on %s', (on) => {
  test('an edit makes a new call that shows the difference, and only that one runs', async () => {
    const world = await startWorld({ on });
    const { biller, chat } = world;
    const { call, form, save, successor } = await formFor(world, { summary: 'Refund 120' });
    expect(inputsOf(form)).toEqual({ invoice: 'INV-1001', amount: '120', memo: '' });

    // Policy would allow 40 outright, but saving a form runs nothing.
    const review = await save(form, { amount: ' 40 ', memo: 'Half was used' });
    for (const shown of [
      'amount: 40',
      'amount (was): 120',
      'memo (added): Half was used',
      'ana edited it',
      'before the edit',
    ])
      expect(review.text).toContain(shown);
    expect(await biller.read(call)).toMatchObject({ state: 'superseded', decision: { decision: 'deny' } });
    expect(await biller.claim(call)).toMatchObject({ http: 409, code: 'superseded' });
    const next = await successor();
    expect(next).toMatchObject({ state: 'pending', votes: [], call: { tool: 'refunds.create' } });
    expect(next.call.args).toEqual({ invoice: 'INV-1001', amount: 40, memo: 'Half was used' });
    expect((await chat.card('billing', 'amount (was): 120')).text).not.toMatch(/memo|Half/);
    await chat.card('billing', 'Superseded');

    await chat.as('ana').press(review, 'Approve');
    expect(await biller.claim(next)).toMatchObject({ http: 200, state: 'running' });
  });

  test('an edit that breaks the schema or would be denied comes back with the reason', async () => {
    const rules = [
      {
        tools: ['refunds.create'],
        when: 'args.amount > 5000.0',
        decision: 'deny',
        reason: 'never this much',
      },
      { tools: ['refunds.create'], when: 'args.amount > 4000.0', decision: 'handoff' },
    ];
    const world = await startWorld({ on, config: { rules } });
    let { call, form, save } = await formFor(world);
    const attempts = [
      [{}, 'You changed nothing'],
      [{ amount: '-5', memo: 'kept' }, 'amount must be >= 0'],
      [{ amount: '' }, 'amount is required'],
      [{ amount: '1,250' }, 'amount: Write a number like 1250.5'],
      [{ amount: '9007199254740993' }, 'past 2^53'],
      [{ amount: '4500' }, 'a person would have to do it instead'],
      [{ amount: '9000' }, 'It would be denied: never this much.'],
    ];
    for (const [inputs, reason] of attempts) {
      form = await save(form, inputs);
      expect(form.text).toContain(reason);
    }
    expect(inputsOf(form)).toMatchObject({ amount: '9000', memo: 'kept' });
    expect(await world.biller.read(call)).toMatchObject({ state: 'pending', digest: call.digest });
    expect(await world.sql('select ref from calls')).toHaveLength(1);
  });

  test('an edit meets the stricter rule, and no vote carries over', async () => {
    const rules = [
      { tools: ['refunds.create'], when: 'args.amount > 9000.0', decision: 'ask', approvers: ['cy'] },
      { tools: ['refunds.create'], when: 'args.amount > 1000.0', decision: 'ask', quorum: 2 },
    ];
    const world = await startWorld({ on, config: { rules } });
    const { biller, chat } = world;
    const [ana, ben] = [chat.as('ana'), chat.as('ben')];
    const { form, save, successor } = await formFor(world);
    const review = await save(form, { amount: '2000' });
    expect(review.text).toContain('It needs 2 people and has 0');
    await ana.press(review, 'Approve');
    const second = await successor();
    expect(second.state).toBe('pending');

    const edit = async (amount, from) =>
      ben.press(await ben.press(from, 'Edit'), 'Save and review', { inputs: { amount } });
    const third = await edit('3000', await openReview(chat, 'ben', 'and has 1'));
    expect(third.text).toContain('It needs 2 people and has 0');
    expect((await biller.read((await biller.read(second)).superseded_by)).votes).toEqual([]);
    expect((await edit('9500', third)).text).toContain('The new call waits for cy');
  });

  test('each kind of argument has its input, and what is untouched stays byte for byte', async () => {
    const world = await startWorld({ on, config: withDeploy });
    const untouched = { title: ' a\u202Eb\r\n“c”\\u{41}\u00a0\n', body: 'long '.repeat(700) };
    const args = { command: 'make', ...untouched, replicas: 2, force: true, labels: { a: 1 } };
    const { form, save, successor } = await formFor(world, { tool: 'notes.deploy', args });
    expect(Object.keys(inputsOf(form))).toEqual([
      'command',
      'title',
      'replicas',
      'force',
      'labels',
      'region',
    ]);
    expect(form.text).toContain('do not fit in this form: body');

    const again = await save(form, { labels: '{"a": 1, "a": 2}' });
    expect(again.text).toContain('labels: An object has the same key twice');
    await save(again, {
      command: 'git commit —amend -m “it’s done” ',
      replicas: '',
      force: '1',
      region: '1',
      labels: '{“team”: “ops”}',
    });
    expect((await successor()).call.args).toStrictEqual({
      command: `git commit --amend -m "it's done"`,
      ...untouched,
      force: false,
      labels: { team: 'ops' },
      region: 'us',
    });
  });

  test('only someone who may answer, and has reached the end, can edit', async () => {
    const world = await startWorld({ on, config: { agents: { biller: { owner: 'cy' } } } });
    const { biller, chat } = world;
    const call = await biller.submit({ tool: 'notes.write', args: { to: 'x', text: 'word '.repeat(2_500) } });
    const first = await openReview(chat, 'ana');
    expect(first.buttons).not.toContain('Edit');
    const last = await chat.as('ana').press(first, 'Next');
    const owners = await chat.as('cy').press(await openReview(chat, 'cy'), 'Next');
    expect(owners.buttons).not.toContain('Edit');
    const borrowed = await chat.as('ben').forge(await chat.card('billing'), chat.actionOf(last, 'Edit'));
    expect(borrowed.text).toContain('did not draw that button for you');

    const form = await chat.as('ana').press(last, 'Edit');
    await world.reload({ groups: { leads: ['ben'] }, agents: { biller: { owner: 'ana' } } });
    const answer = await chat.as('ana').press(form, 'Save and review', { inputs: { to: 'y' } });
    expect(answer.text).toContain('Only someone who may answer');
    expect((await biller.read(call)).state).toBe('pending');
  });

  test('a tool with a dry run gets a fresh plan, and Signoff runs the edited call', async () => {
    const world = await startPayments({
      on,
      tool: (url) => ({ dry_run: { method: 'POST', url: `${url}/plan` } }),
    });
    const { provider } = world;
    provider.on['POST /plan'] = ({ json }) =>
      json.amount === 99 ? [500, {}] : [200, { owed: 500 - json.amount }];
    const { form, save, successor } = await formFor(world);
    const invalid = await save(form, { amount: '-1' });
    expect(invalid.text).toContain('amount must be >= 0');
    const unplanned = await save(invalid, { amount: '99' });
    expect(unplanned.text).toMatch(/Not saved.*dry run/s);

    const review = await save(unplanned, { amount: '100' });
    expect(review.text).toMatch(/Plan, from a dry run.owed: 400\n.*\(was\).owed: 380/);
    await world.chat.as('ana').press(review, 'Approve');
    await reaches(world.biller, await successor(), 'completed');
    expect(provider.effects).toMatchObject([{ amount: 100 }]);
  });

  test('the fullest form fits the platform, and never cuts what was typed', async () => {
    const world = await startWorld({ on });
    const args = Object.fromEntries(
      Array.from({ length: 60 }, (_, index) => [`key${index}`, { text: '語'.repeat(150) }]),
    );
    const { form, save } = await formFor(world, { tool: 'notes.write', args });
    expect(form.text).toContain('do not fit in this form');
    const unfinished = `"${'語'.repeat(2_000)}`;
    const again = await save(form, { arg_0: unfinished, arg_1: unfinished });
    expect(again.text).toContain('too long to bring back, so these start again: key1');
    expect(inputsOf(again)).toEqual({ ...inputsOf(form), key0: unfinished });
  });

  test('an edit never stores a configured secret, and loses to a decision that came first', async () => {
    const world = await startWorld({ on });
    const { call, form, save } = await formFor(world, refund('INV-7'));
    const refused = await save(form, { memo: keyOf('biller').replace('s', '\\u{73}') });
    expect(refused.text).toContain('configured secrets');
    await world.chat.as('ben').click(await world.chat.card('billing'), 'Approve');
    await reaches(world.biller, call, 'allowed');
    expect((await save(refused, { memo: 'late' })).text).toContain('no longer waits');
    expect(await world.sql('select ref from calls')).toHaveLength(1);
  });
});

test('Slack labels as optional only the inputs that are', async () => {
  const schema = {
    type: 'object',
    required: ['command', 'title'],
    anyOf: [{ required: ['replicas'] }, { required: ['region'] }],
  };
  const world = await startWorld({
    config: { tools: { 'notes.deploy': { ...deploy, schema: { ...deploy.schema, ...schema } } } },
  });
  const ana = world.chat.as('ana');
  const requiredIn = ({ raw }) =>
    raw.blocks.filter(({ type, optional }) => type === 'input' && !optional).map(({ label }) => label.text);

  const { form, save, successor } = await formFor(world, {
    tool: 'notes.deploy',
    args: { command: 'ls', title: '', replicas: 2 },
  });
  expect(requiredIn(form)).toEqual(['command', 'title']);
  expect(inputsOf(form).title).toBe('""');
  const review = await save(form, { replicas: '', region: 'eu' });
  expect((await successor()).call.args).toEqual({ command: 'ls', title: '', region: 'eu' });
  expect(requiredIn(review)).toEqual([]);
  expect(requiredIn(await ana.press(review, 'Allow more like it'))).toHaveLength(3);

  await world.biller.report(
    await world.biller.submit({ ...refund('INV-2', 5), claim_id: 'attempt-1' }),
    'unknown',
  );
  const finding = await ana.press(await world.chat.card('billing', 'Outcome unknown'), 'Record outcome');
  expect(requiredIn(finding)).toEqual(['What did you find?', 'How do you know?']);
});

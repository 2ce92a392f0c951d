import { expect, test } from 'vitest';
import { calls, running, USERS } from './harness.ts';

test.each([
  [{}, 'members'],
  [{ kind: 'private' }, 'members'],
  [{ kind: 'group' }, 'members'],
  [{ botAbsent: true }, 'members'],
  [{ shared: 'organisation' }, 'members'],
  [{ members: ['UANA', 'UGONE'] }, 'members'],
  [{ members: ['UANA', 'UGUEST'] }, 'guests'],
  [{ kind: 'group', members: ['UGUEST', 'UFOREIGN'] }, 'foreigners'],
  [{ kind: 'private', shared: 'external' }, 'foreigners'],
  [{ shared: 'pending' }, 'foreigners'],
  [{ lookupFails: true }, 'unknown'],
  [{ members: ['UANA', 'UNOBODY'] }, 'unknown'],
  [{ kind: 'private', botAbsent: true }, 'unknown'],
  [{ id: 'D1', kind: 'direct', members: ['UANA'] }, 'members'],
  [{ id: 'D1', kind: 'direct', members: ['UGUEST'] }, 'guests'],
  [{ id: 'D1', kind: 'direct', members: ['UFOREIGN'] }, 'foreigners'],
  [{ id: 'D1', kind: 'direct', members: ['UANA', 'UBEN'] }, 'unknown'],
])('%j is read by %s', async (shape, readers) => {
  const channel = { id: 'C1', ...shape };
  const { slack } = await running({
    users: [...USERS, { id: 'UGONE', kind: 'deactivated' }],
    channels: [channel],
  });
  expect(await slack.readers(channel.id)).toBe(readers);
});

test.each([
  ['a guest joins', (sim) => sim.join('CTEAM', 'UGUEST'), ['CTEAM'], 'guests'],
  ['the channel is shared', (sim) => sim.share('CTEAM'), ['CTEAM'], 'foreigners'],
  ['a member becomes a guest', (sim) => sim.changeUser('UBEN', 'guest'), [undefined, 'CTEAM'], 'guests'],
])('when %s, the handler is told and reads the new audience', async (_, change, where, readers) => {
  const { sim, slack, answer, heard } = await running({ transport: 'socket' });
  const read = [await slack.readers('CTEAM')];
  answer.readersChanged = async () => read.push(await slack.readers('CTEAM'));
  await change(sim);
  await expect.poll(() => read).toEqual(['members', ...where.map(() => readers)]);
  expect(heard.readersChanged).toEqual(where);
});

test('a new photo, a guest’s new status and a person who leaves redraw nothing', async () => {
  const { sim, slack, heard } = await running();
  await slack.readers('CTEAM');
  await sim.changeUser('UBEN', 'member');
  await sim.changeUser('UGUEST', 'guest');
  await sim.changeUser('UGUEST', 'guest');
  await sim.changeUser('UANA', 'deactivated');
  await slack.stop();
  expect(heard.readersChanged).toEqual([]);
});

test('a guest whose joining was never announced is noticed within seconds', async () => {
  const { sim, slack } = await running();
  expect(await slack.readers('CTEAM')).toBe('members');
  await sim.join('CTEAM', 'UGUEST', { silently: true });
  await expect.poll(() => slack.readers('CTEAM')).toBe('guests');
});

test('a lookup that a change overtook is thrown away', async () => {
  const { sim, slack } = await running();
  const lift = sim.fail({ method: 'users.info', kind: 'stall' });
  const before = slack.readers('CTEAM');
  await expect.poll(() => calls(sim, 'users.info')).toHaveLength(2);
  await sim.join('CTEAM', 'UGUEST', { silently: true });
  slack.forgetReaders('CTEAM');
  const after = slack.readers('CTEAM');
  lift();
  expect([await before, await after, await slack.readers('CTEAM')]).toEqual(['guests', 'guests', 'guests']);
});

test('an old report that someone is a member does not undo a newer one that they are a guest', async () => {
  const { sim, slack, heard } = await running();
  await slack.readers('CTEAM');
  const user = sim.workspace.describeUser({ id: 'UBEN' });
  await sim.changeUser('UBEN', 'guest');
  await expect.poll(() => heard.readersChanged).toHaveLength(2);
  await sim.emit({ type: 'user_change', user });
  await expect.poll(() => calls(sim, 'users.info')).toHaveLength(3);
  expect(await slack.readers('CTEAM')).toBe('guests');

  await sim.changeUser('UBEN', 'member');
  await expect.poll(() => slack.readers('CTEAM')).toBe('members');
});

test.each(['conversations.members', 'users.info'])(
  '%s is not asked again before its Retry-After',
  async (method) => {
    const { sim, slack } = await running({ channels: [{ id: 'CTEAM', members: ['UANA'] }] });
    sim.fail({ method, kind: 'rate_limit', seconds: 30 });
    expect([await slack.readers('CTEAM'), await slack.readers('CTEAM')]).toEqual(['unknown', 'unknown']);
    expect(calls(sim, method)).toHaveLength(1);
  },
);

test('a failed lookup is not remembered', async () => {
  for (const method of ['conversations.info', 'conversations.members', 'users.info']) {
    const { sim, slack } = await running();
    sim.fail({ method, kind: 'http' });
    expect([await slack.readers('CTEAM'), await slack.readers('CTEAM')]).toEqual(['unknown', 'members']);
  }
});

const crowd = (length) => Array.from({ length }, (_, index) => ({ id: `U${index}` }));

test('a hundred callers judge 5,000 members with a dozen requests', async () => {
  const users = [...crowd(4_999), { id: 'ULAST', kind: 'guest' }];
  const channels = [{ id: 'CALL', members: users.map(({ id }) => id) }];
  const { sim, slack } = await running({ users, channels, rateLimits: true });
  const answers = await Promise.all(Array.from({ length: 100 }, () => slack.readers('CALL')));
  expect(new Set(answers)).toEqual(new Set(['guests']));
  expect(sim.requests.length).toBeLessThan(20);
  expect(await slack.isMember('CALL', 'U4998')).toBe(true);
});

test('a directory too long for the rate limit is resumed, not restarted', async () => {
  const users = crowd(2_500);
  const { sim, slack } = await running({ users, channels: [{ id: 'CALL' }] });
  sim.fail({ method: 'users.list', kind: 'stall', ms: 0 });
  sim.fail({ method: 'users.list', kind: 'rate_limit', seconds: 2 });
  expect([await slack.readers('CALL'), await slack.readers('CALL')]).toEqual(['unknown', 'unknown']);
  expect(calls(sim, 'users.list')).toHaveLength(2);
  await expect.poll(() => slack.readers('CALL')).toBe('members');
  expect(calls(sim, 'users.list')).toHaveLength(4);
});

test('membership is false for outsiders and for failed lookups', async () => {
  const { slack, ana } = await running({ channels: [{ id: 'CTEAM' }, { id: 'CBAD', lookupFails: true }] });
  const asked = [
    ['CTEAM', 'UANA'],
    [ana.direct, 'UANA'],
    ['CTEAM', 'UGUEST'],
    [ana.direct, 'UBEN'],
    ['CBAD', 'UANA'],
  ];
  const answers = await Promise.all(asked.map(([where, who]) => slack.isMember(where, who)));
  expect(answers).toEqual([true, true, false, false, false]);
});

test('one request gives the members of every user group, and an event names the one that changed', async () => {
  const { sim, slack, heard } = await running({ groups: { SONCALL: ['UANA'], SLEADS: [] } });
  await sim.setGroup('SONCALL', ['UBEN']);
  await expect.poll(() => heard.groupChanged).toHaveLength(1);
  expect(Object.fromEntries(await slack.userGroups())).toEqual({ SONCALL: ['UBEN'], SLEADS: [] });
  expect(calls(sim, 'usergroups.list')).toHaveLength(1);
});

test('with many channels in use, each is looked up less often, to stay under Slack’s limit', async () => {
  const channels = Array.from({ length: 20 }, (_, index) => ({ id: `C${index}` }));
  const { sim, slack } = await running({ channels });
  for (const { id } of channels) await slack.readers(id);
  const lookupsOf = (id) => calls(sim, 'conversations.info').filter(({ args }) => args.channel === id).length;
  await expect.poll(() => slack.readers('C0').then(() => lookupsOf('C0'))).toBe(2);
  await slack.readers('C19');
  expect(lookupsOf('C19')).toBe(1);
});

test('when other replicas have used most of the lookups, an answer is kept for longer', async () => {
  const { sim, slack } = await running({ channels: [{ id: 'CKEPT' }, { id: 'CTEAM' }] });
  const { slack: unhurried } = await running({ sim });
  slack.budget.count({ request: 'readers', conversation: '', party: '', count: 40 });
  await slack.readers('CKEPT');
  const lookupsOf = (id) => calls(sim, 'conversations.info').filter(({ args }) => args.channel === id).length;
  await expect.poll(() => unhurried.readers('CTEAM').then(() => lookupsOf('CTEAM'))).toBe(2);
  await slack.readers('CKEPT');
  expect(lookupsOf('CKEPT')).toBe(1);
});

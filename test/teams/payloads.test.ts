import fs from 'node:fs';
import { expect, test } from 'vitest';
import { setup } from './setup.ts';

// The files are written after Microsoft's documentation, and not by the simulator, which only signs them.
const idOf = (end) => `00000000-0000-4000-8000-0000000000${end}`;
const CHANNEL = '19:billing@thread.tacv2';
const MESSAGE = '1799055000000';
const sender = { platform: 'teams', user: idOf('c1'), membership: 'member' };
const place = { kind: 'shared', conversation: CHANNEL };

async function replay(file, name) {
  const { teams, bot } = await setup({ appId: idOf('a1'), tenantId: idOf('b1') });
  const ana = teams.addPerson('ana', { id: sender.user });
  teams.addChannel('billing', { id: CHANNEL, members: [ana] });
  const written = fs.readFileSync(new URL(`payloads/${file}.json`, import.meta.url), 'utf8');
  const activity = JSON.parse(written.replaceAll('29:ana', ana.teamsId))[name];
  const serviceUrl = `http://${teams.settings.serviceHosts[0]}/emea/`;
  const { status, body } = await teams.send({ ...activity, serviceUrl });
  expect(status).toBe(200);
  const posts = teams.log
    .filter(({ operation }) => operation === 'post')
    .map(({ url }) => decodeURIComponent(url));
  return { ...bot, posts, answer: body && JSON.parse(body) };
}

test.each([
  ['mention', ';messageid=1799055000001/activities', '1799055000001'],
  ['slash', '/activities?isTargetedActivity=true', '1799055000002'],
])('a command by %s is heard, and answered at %s', async (name, where, thread) => {
  const { heard, posts } = await replay('commands', name);
  expect(heard).toEqual([{ sender, place, text: 'pause biller', mentioned: [], thread }]);
  expect(posts).toEqual([`/emea/v3/conversations/${CHANNEL}${where}`]);
});

const toast = { statusCode: 200, type: 'application/vnd.microsoft.activity.message', value: 'Done.' };
const dialog = { task: { type: 'continue' } };

test.each([
  ['execute', { action: 'approve:1', inputs: {}, place, canOpenDialog: false }, toast],
  ['submit', { action: 'approve:1', inputs: {}, place, canOpenDialog: false }, ''],
  ['fetch', { action: 'review:1', inputs: {}, place, canOpenDialog: true }, dialog],
  ['dialog', { action: 'deny:1', inputs: { note: 'Too much' }, place: { kind: 'dialog' } }, dialog],
])('a press by %s is heard', async (name, press, answer) => {
  const replayed = await replay('presses', name);
  expect(replayed).toMatchObject({ heard: [{ sender, ...press }], answer });
  expect(replayed.heard[0].inputs).toEqual(press.inputs);
});

test('a refresh gives the message’s id, and is no press', async () => {
  expect(await replay('presses', 'refresh')).toMatchObject({
    seen: [{ platform: 'teams', conversation: CHANNEL, message: MESSAGE, tag: 'tag' }],
    heard: [],
    posts: [],
    answer: { ...toast, value: 'Signoff keeps this card up to date.' },
  });
});

test.each([
  ['channelMemberAdded', CHANNEL],
  ['teamMemberAdded', undefined],
])('%s has the readers of %s looked at', async (name, conversation) => {
  expect((await replay('events', name)).changes).toEqual([['teams', conversation]]);
});

test.each([
  ['commands', 'edited'],
  ['events', 'reaction'],
])('among %s, %s does nothing', async (file, name) => {
  expect(await replay(file, name)).toMatchObject({ heard: [], seen: [], changes: [], posts: [] });
});

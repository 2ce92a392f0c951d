import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { calls, running, USERS } from './harness.ts';

/** These payloads were written from Slack's documentation, and do not pass through the simulator's own builders. */
async function replaying(options = {}) {
  const edge = await running({ users: [...USERS, { id: 'WSIBLING', kind: 'sibling' }], ...options });
  const { sim, ana } = edge;
  sim.workspace.directWith(ana.id);
  const read = (file) =>
    JSON.parse(
      readFileSync(new URL(`payloads/${file}.json`, import.meta.url), 'utf8')
        .replaceAll('"NOW"', `"${sim.workspace.timestamp()}"`)
        .replaceAll('RESPONSE_URL', new URL('/respond/none', sim.apiUrl).href),
    );
  const send = async (envelope, payload) => expect((await sim.send(envelope, payload)).ok).toBe(true);
  return {
    ...edge,
    command: (name) => send('slash_commands', read('commands')[name]),
    interaction: (name) => send('interactive', read('interactions')[name]),
    event: (name) =>
      send('events_api', {
        type: 'event_callback',
        team_id: 'T0HOME',
        context_team_id: 'T0HOME',
        context_enterprise_id: null,
        api_app_id: 'A0SIGNOFF',
        event: read('events')[name],
        event_id: `Ev${name}`,
        event_time: Math.floor(Date.now() / 1000),
        authorizations: [
          {
            enterprise_id: null,
            team_id: 'T0HOME',
            user_id: 'U0SIGNOFF',
            is_bot: true,
            is_enterprise_install: false,
          },
        ],
        is_ext_shared_channel: false,
      }),
  };
}

const from = (user, membership) => ({ sender: { platform: 'slack', user, membership } });
const IN_TEAM = { place: { kind: 'shared', conversation: 'CTEAM' } };

test.each(['http', 'socket'])('a workspace’s command and dialog, over %s', async (transport) => {
  const { command, interaction, heard } = await replaying({ transport });
  await command('workspace');
  await interaction('submission');
  expect(heard.command).toEqual([
    { ...from('UANA', 'member'), ...IN_TEAM, mentioned: [], text: 'start biller chase example.com & report' },
  ]);
  expect(heard.press).toMatchObject([
    { ...from('UANA', 'member'), action: 'approve-reviewed:ref', inputs: { note: '', period: '1d' } },
  ]);
});

test('an org-wide install’s command and presses', async () => {
  const { command, interaction, heard } = await replaying({ enterprise: 'E0ORG', orgWide: true });
  await interaction('orgWidePress');
  await interaction('outsiderPress');
  await command('orgWide');
  expect(heard.press).toMatchObject([
    { ...from('WSIBLING', 'member'), ...IN_TEAM, action: 'approve:ref', message: '1767520000.000200' },
    from('UFOREIGN', 'foreigner'),
  ]);
  expect(heard.command).toEqual([
    { ...from('WSIBLING', 'member'), ...IN_TEAM, mentioned: [], text: 'pause' },
  ]);
});

test.each([
  ['mentionInThread', [{ sender: { user: 'UANA' }, ...IN_TEAM, mentioned: [], text: 'pause biller' }]],
  ['mentionByOutsider', [from('UFOREIGN', 'foreigner')]],
  ['directMessage', [{ place: { kind: 'direct', conversation: 'DUANA' }, text: 'Pause biller' }]],
  ['ownCard', []],
  ['appInPersonsName', []],
  ['edit', []],
])('the message %s', async (name, commands) => {
  const { sim, slack, event, heard } = await replaying();
  await event(name);
  await slack.stop();
  expect(heard.command).toMatchObject(commands);
  expect(calls(sim, 'chat.postEphemeral')).toHaveLength(commands.length);
});

test('a single-channel guest, and a channel’s new id', async () => {
  const { slack, event, heard } = await replaying();
  expect(await slack.readers('CTEAM')).toBe('members');
  await event('madeGuest');
  await expect.poll(() => heard.readersChanged).toEqual([undefined, 'CTEAM']);
  await event('newChannelId');
  await expect.poll(() => heard.readersChanged.slice(2)).toEqual(['CTEAM', 'G0OLD']);
  expect(await slack.readers('G0OLD')).toBe('guests');
});

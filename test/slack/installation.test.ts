import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { slackManifest } from '../../src/slack/manifest.ts';
import { SCOPES } from '../../src/slack/wiring.ts';
import { edge, running, simulator, USERS } from './harness.ts';

const SOUND = {
  people: { ana: { slack: 'UANA' }, tom: { teams: 'only-in-teams' } },
  groups: { leads: ['ana'] },
  channels: { team: { slack: 'CTEAM' } },
};

test('the committed manifest is the generated one', () => {
  expect(parse(readFileSync('manifests/slack.yaml', 'utf8'))).toEqual(slackManifest({ commandPrefix: '' }));
});

test('the docs give a reason for every scope', () => {
  const page = readFileSync('docs/slack.md', 'utf8');
  expect(Object.keys(SCOPES).filter((scope) => !page.includes(`\`${scope}\``))).toEqual([]);
});

test.each(['', 'acme-'])(
  'every command and event in the manifest is heard (prefix "%s")',
  async (commandPrefix) => {
    const { sim, ana, heard } = await running({ commandPrefix });
    const { features, settings } = slackManifest({ commandPrefix });
    for (const { command } of features.slash_commands) {
      expect(command).toMatch(/^\/[a-z-]{1,31}$/);
      expect(command, 'Slack rejects a manifest with a built-in name').not.toBe('/status');
      expect((await ana.type('CTEAM', command)).ok).toBe(true);
    }
    const { bot_events } = settings.event_subscriptions;
    const happenings = {
      app_home_opened: () => ana.openHome(),
      app_mention: () => ana.say('CTEAM', '@Signoff help'),
      'message.im': () => ana.say(ana.direct, 'help'),
      channel_id_changed: () => sim.invite('CTEAM', 'CNEW'),
      user_change: () => sim.changeUser('UANA', 'guest'),
    };
    for (const type of bot_events) {
      const before = Object.values(heard).flat().length;
      await (happenings[type]?.() ?? sim.emit({ type, channel: 'CTEAM' }));
      await expect.poll(() => Object.values(heard).flat().length, { message: type }).toBeGreaterThan(before);
    }
  },
);

test.each(['https://example.com', 'https://example.com/', 'https://example.com/slack/events'])(
  'a manifest for %s sends everything to one request URL',
  (url) => {
    const { features, settings } = slackManifest({ commandPrefix: '', url });
    const urls = [
      ...features.slash_commands.map((command) => command.url),
      settings.interactivity.request_url,
      settings.event_subscriptions.request_url,
    ];
    expect(new Set(urls)).toEqual(new Set(['https://example.com/slack/events']));
    expect(settings.socket_mode_enabled).toBe(false);
  },
);

test('a sound installation has nothing wrong with it', async () => {
  const { slack } = edge((await simulator()).settings('socket'));
  expect(await slack.diagnose(SOUND)).toEqual([]);
});

test('each fault of an installation is named once, with its fix', async () => {
  const sim = await simulator({
    users: [...USERS, { id: 'UGONE', kind: 'deactivated' }],
    groups: { SEMPTY: [] },
    scopes: Object.keys(SCOPES).filter((scope) => scope !== 'mpim:read'),
    channels: [
      { id: 'COUT', botAbsent: true },
      { id: 'CHIDDEN', kind: 'private', botAbsent: true },
      { id: 'COLD', archived: true },
      { id: 'CGUESTS', members: ['UGUEST'] },
      { id: 'CGROUP', kind: 'group' },
    ],
  });
  const { slack } = edge({ ...sim.settings('socket'), appToken: 'xapp-wrong' });
  const problems = await slack.diagnose({
    people: { typo: { slack: 'UNOBODY' }, left: { slack: 'UGONE' }, vendor: { slack: 'UFOREIGN' } },
    groups: { lost: { slack_group: 'SNONE' }, empty: { slack_group: 'SEMPTY' } },
    channels: {
      out: { slack: 'COUT' },
      hidden: { slack: 'CHIDDEN' },
      old: { slack: 'COLD' },
      open: { slack: 'CGUESTS' },
      trusted: { slack: 'CGUESTS', outsiders: 'allowed' },
      group: { slack: 'CGROUP' },
    },
  });
  expect(problems).toEqual(
    [
      /lacks the scope mpim:read.*reinstall/,
      /refused SLACK_APP_TOKEN/,
      /does not know typo \(UNOBODY\)/,
      /left \(UGONE\) is deactivated/,
      /vendor \(UFOREIGN\) belongs to another organisation/,
      /does not know the user group lost/,
      /Nobody is in the user group empty/,
      /not in the channel out .*\/invite/,
      /cannot see the channel hidden .*\/invite/,
      /archived the channel old/,
      /Guests can read the channel open .*outsiders: allowed/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a public channel, approvers outside a channel and a scope of a newer manifest are notes, not faults', async () => {
  const sim = await simulator({
    users: [...USERS, { id: 'UCY' }],
    groups: { SONCALL: ['UANA', 'UCY'] },
    scopes: Object.keys(SCOPES).filter((scope) => scope !== 'app_mentions:read'),
    channels: [{ id: 'CTEAM' }, { id: 'CPAY', kind: 'private', members: ['UANA'] }],
  });
  const { slack } = edge(sim.settings('socket'));
  const agent = { allowed_tools: ['refunds.*'], approvers: ['oncall'] };
  const config = {
    people: { ana: { slack: 'UANA' }, ben: { slack: 'UBEN' } },
    groups: { oncall: { slack_group: 'SONCALL' } },
    channels: { team: { slack: 'CTEAM' }, pay: { slack: 'CPAY' } },
    agents: { helper: { ...agent, channel: 'team' }, biller: { ...agent, channel: 'pay' } },
    rules: [{ tools: ['refunds.create'], approvers: ['ben'] }],
  };
  expect(await slack.diagnose(config)).toEqual([]);
  expect(await slack.advise(config)).toEqual(
    [
      /lacks the scope app_mentions:read/,
      /channel team \(CTEAM\) is public, so every full member of the workspace can read/,
      /^slack:UCY and ben can approve calls in pay \(CPAY\) but are not in .* direct message/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a bad token, or a Slack out of reach, is the only thing reported', async () => {
  const sim = await simulator();
  const diagnose = (change) => edge({ ...sim.settings('http'), ...change }).slack.diagnose(SOUND);
  expect(await diagnose({ botToken: 'xoxb-wrong' })).toEqual([expect.stringContaining('SLACK_BOT_TOKEN')]);
  expect(await diagnose({ botToken: 'xoxp-sample' })).toEqual([expect.stringContaining('a person’s token')]);
  sim.outage();
  expect(await diagnose({})).toEqual([expect.stringContaining('could not be reached (http_503)')]);
});

test('a large config gets one line for what the rate limit left unchecked, and true notes', async () => {
  const users = Array.from({ length: 11 }, (_, index) => ({ id: `UFAR${index}` }));
  const many = Array.from({ length: 80 }, (_, index) => ({ id: `C${index}`, members: ['UANA'] }));
  const sim = await simulator({
    users: [...USERS, ...users],
    groups: { SALL: users.map(({ id }) => id) },
    channels: [{ id: 'CJOINT', kind: 'private', shared: 'external', members: ['UANA'] }, ...many],
  });
  const { slack } = edge(sim.settings('socket'));
  for (const { id } of many)
    sim.fail({ method: 'conversations.info', conversation: id, kind: 'error', error: 'ratelimited' });
  const joint = { joint: { slack: 'CJOINT' } };
  const config = {
    people: {},
    groups: { all: { slack_group: 'SALL' } },
    channels: { ...joint, ...Object.fromEntries(many.map(({ id }) => [id, { slack: id }])) },
    agents: { biller: { allowed_tools: ['*'], approvers: ['all'], channel: 'joint' } },
    rules: [],
  };
  expect(await slack.diagnose(config)).toEqual([
    expect.stringContaining('left 80 of the config’s channels and people unchecked'),
  ]);
  expect(await slack.advise({ ...config, channels: joint })).toEqual([
    expect.stringMatching(/another organisation .* No setting trusts them/),
    expect.stringContaining('unless more than 10 of its approvers are missing'),
  ]);
});

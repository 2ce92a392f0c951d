import { expect, test } from 'vitest';
import { Rulebook } from '../../src/config/rulebook.ts';
import { configSchema } from '../../src/config/schema/index.ts';
import { eligible } from '../../src/rules/calls/tally.ts';
import { withRequester } from '../../src/rules/requester.ts';
import { idsOf, merged, sampleConfig, teamsUser } from '../support/sample.ts';

const config = configSchema.parse(
  merged(sampleConfig(), {
    people: { sam: { slack: idsOf('sam').slack } },
    groups: { slackers: { slack_group: 'S1' }, team: { teams_team: '19:team' } },
    agents: { biller: { users: ['slackers'], webhook: { url: 'https://example.com', secret: '${HOOK}' } } },
  }),
);
const inTeams = `teams:${teamsUser('dev')}`;
const slackGroups = { S1: ['UDEV', 'UBEN'], '19:team': [teamsUser('dev'), teamsUser('ana')] };
const rulebook = new Rulebook(config, 1, { slackGroups, unconfirmedGroups: {}, tools: {} });

test.each([
  [['requester'], 'cy', ['cy']],
  [['requester', 'leads'], undefined, ['leads']],
  [['requester'], undefined, ['ana']],
])('%j with the requester %s asks %j', (names, requester, asked) => {
  expect(withRequester(rulebook, 'biller', requester, names)).toEqual(asked);
});

test.each([
  ['slack:UDEV', ['ben', 'ana', 'sam']],
  [inTeams, ['ben', 'ana']],
  ['ben', ['slack:UDEV', inTeams, 'ana', 'sam']],
])('nobody who could be %s on the other platform approves their call', (excluded, people) => {
  expect(
    eligible(rulebook, { approvers: ['slackers', 'team', 'sam'], quorum: 1, excluded, rule: null }),
  ).toEqual(people);
});

test('a person’s own agent shares no key, channel or webhook, and exists until they are known to have left', () => {
  const own = rulebook.agent('biller@ben');
  expect(own).toMatchObject({ owner: 'ben', channels: [], deliver: 'direct' });
  expect([own.key, own.channel, own.webhook]).toEqual([undefined, undefined, undefined]);
  expect([rulebook.agent('biller@cy'), rulebook.agent('helper@ben')]).toEqual([undefined, undefined]);
  for (const unsure of [rulebook.withoutGroups, new Rulebook(config)]) {
    expect(unsure.agent('biller@ben')).toBeDefined();
    expect(unsure.isUser('biller', 'ben')).toBe(false);
  }
});

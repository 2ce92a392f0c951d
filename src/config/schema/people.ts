import { z } from 'zod';
import { names } from './primitives.ts';

export const PLATFORMS = ['slack', 'teams'] as const;
export type PlatformName = (typeof PLATFORMS)[number];

const id = (form: RegExp, help: string) => z.string().trim().regex(form, help);

/** Unlike a person's id, a channel's or a team's is case-sensitive. Its link holds it percent-encoded. */
const teamsId = (help: string) =>
  id(/^19(:|%3[aA])[^\s;/]+$/, help).overwrite((text) => text.replace(/%3a/i, ':').replace('%40', '@'));

export const person = z.strictObject({
  slack: id(
    /^[UW][A-Z0-9_]+$/,
    'write the member ID, such as U01ABCDEF (in Slack: profile, ⋮, Copy member ID)',
  )
    .optional()
    .describe('Slack member ID.'),
  teams: id(
    /^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$/,
    'write the Entra object ID, such as 6f1c2a9e-0000-4000-8000-000000000001',
  )
    .toLowerCase()
    .optional()
    .describe('Microsoft Entra object ID.'),
});

export const group = z.union([
  names.describe('People and other groups.'),
  z.strictObject({
    slack_group: id(/^S[A-Z0-9_]+$/, 'write the user group ID, such as S01ABCDEF, not its handle').describe(
      'A Slack user group, whose members are looked up at each click.',
    ),
  }),
  z.strictObject({
    teams_team: teamsId('write the team ID from its link, such as "19:abc@thread.tacv2"').describe(
      'A team in Teams that has the app. Its members count, and its guests do not.',
    ),
  }),
]);

export const channel = z.strictObject({
  slack: id(
    /^[CG][A-Z0-9_]+$/,
    'write the channel ID, such as C01ABCDEF (at the foot of the channel details)',
  )
    .optional()
    .describe('Slack channel ID.'),
  teams: teamsId('write the channel ID from its link, such as "19:abc@thread.tacv2"')
    .optional()
    .describe('Teams channel ID.'),
  outsiders: z
    .literal('allowed')
    .optional()
    .describe("Show this channel's guests what its members may see. Never another organisation."),
});

/** A group whose members a platform knows: a user group in Slack, or a team in Teams. */
export interface UserGroup {
  platform: PlatformName;
  id: string;
}

export function asUserGroup(entry: z.output<typeof group> | undefined): UserGroup | undefined {
  if (!entry || Array.isArray(entry)) return undefined;
  return 'slack_group' in entry
    ? { platform: 'slack', id: entry.slack_group }
    : { platform: 'teams', id: entry.teams_team };
}

import { z } from 'zod';
import { names } from './primitives.ts';

export const PLATFORMS = ['slack', 'teams'] as const;
export type PlatformName = (typeof PLATFORMS)[number];

const id = (form: RegExp, help: string) => z.string().trim().regex(form, help);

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
]);

export const channel = z.strictObject({
  slack: id(
    /^[CG][A-Z0-9_]+$/,
    'write the channel ID, such as C01ABCDEF (at the foot of the channel details)',
  )
    .optional()
    .describe('Slack channel ID.'),
  // Unlike a person's id, a channel's is case-sensitive. A channel's link holds it percent-encoded.
  teams: id(/^19(:|%3[aA])[^\s;/]+$/, 'write the channel ID from its link, such as "19:abc@thread.tacv2"')
    .overwrite((text) => text.replace(/%3a/i, ':').replace('%40', '@'))
    .optional()
    .describe('Teams channel ID.'),
  outsiders: z
    .literal('allowed')
    .optional()
    .describe("Show this channel's guests what its members may see. Never another organisation."),
});

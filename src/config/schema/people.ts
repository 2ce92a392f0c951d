import { z } from 'zod';
import { names } from './primitives.ts';

export const PLATFORMS = ['slack', 'teams'] as const;
export type PlatformName = (typeof PLATFORMS)[number];

export const person = z.strictObject({ slack: z.string().optional(), teams: z.string().optional() });

export const group = z.union([names, z.strictObject({ slack_group: z.string() })]);

export const channel = z.strictObject({
  slack: z.string().optional(),
  teams: z.string().optional(),
  outsiders: z.literal('allowed').optional(),
});

import { z } from 'zod';

export const loginRequest = z.strictObject({
  agent: z.string().min(1).max(64),
  computer: z.string().min(1).max(100).describe('The name that the person sees in chat'),
});

export const loginRecord = z.strictObject({
  code: z.string().describe('For the person to type in chat, after login'),
  command: z.string().describe('The whole line to type in Slack'),
  secret: z.string().describe('Collects the key. Show it to nobody'),
  expires_at: z.string(),
});
export type LoginRecord = z.infer<typeof loginRecord>;

export const keyRequest = z.strictObject({ secret: z.string().min(1).max(100) });

export const keyRecord = z.strictObject({ key: z.string(), agent: z.string(), person: z.string() });
export type KeyRecord = z.infer<typeof keyRecord>;

import { z } from 'zod';

export const LIMITS = {
  bytes: 1024 * 1024,
  /** Up to this size a call shares a batch with others, and is kept whole even if it is denied. */
  smallBytes: 32 * 1024,
  depth: 64,
  pendingCalls: 1_000,
  waitSeconds: 60,
} as const;

export const id = z.string().min(1).max(200);
export const time = z.iso.datetime({ offset: true });
export const jsonObject = z.record(z.string(), z.unknown());

export const waitQuery = z.strictObject({
  wait: z.number().min(0).max(LIMITS.waitSeconds).optional().describe('Seconds to hold the request'),
});

export const isoTime = (milliseconds: number): string => new Date(milliseconds).toISOString();

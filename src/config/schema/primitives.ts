import { z } from 'zod';

export const name = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u,
    'use up to 64 letters, digits, dots, dashes and underscores',
  );

/** One name or a list of them. */
export const names = z.union([z.string().transform((one) => [one]), z.array(z.string())]);

export const named = <T extends z.ZodType>(entry: T) => z.record(name, entry).default({});

const UNIT_MS = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Written as `90s`, `5m`, `8h` or `2d`; read as milliseconds. */
export const duration = z
  .string()
  .regex(/^[1-9]\d{0,5}[smhd]$/, 'write a whole number and a unit: 90s, 5m, 8h or 2d')
  .transform((text) => Number.parseInt(text, 10) * UNIT_MS[text.at(-1) as keyof typeof UNIT_MS]);

export const url = z.string();

/** `${NAME}`, which stays unexpanded in the stored config and is read with `expand` at each use. */
export const secret = z.string();

/** Text in which `${NAME}` stays unexpanded until it is used, because it may hold a secret. */
export const deferred = z.string();

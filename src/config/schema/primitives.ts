import { z } from 'zod';

export const name = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u,
    'a name is up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or digit',
  );

const oneOrMore = (item: z.ZodString) => z.union([item.transform((one) => [one]), z.array(item)]);

/** One name or a list of them. */
export const names = oneOrMore(z.string());

export const toolPattern = z
  .string()
  .regex(
    /^[^\s,\p{C}]{1,200}$/u,
    'a tool name is up to 200 characters, with no spaces or commas; write a list as [a, b], and a space in a name as _',
  );

export const toolPatterns = oneOrMore(toolPattern);

export const named = <T extends z.ZodType>(entry: T) => z.record(name, entry).default({});

const UNIT_MS = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_HELP = 'write a whole number and a unit: 90s, 5m, 8h or 2d';

/** Written as `90s`, `5m`, `8h` or `2d`; read as milliseconds. */
export const duration = z
  .string(DURATION_HELP)
  .regex(/^[1-9]\d{0,5} ?[smhd]$/, DURATION_HELP)
  .transform((text) => Number.parseInt(text, 10) * UNIT_MS[text.at(-1) as keyof typeof UNIT_MS]);

export const pointer = z
  .string()
  .regex(
    /^(\/([^~/]|~[01])*)+$/,
    'write a JSON Pointer into the arguments, such as /invoice or /customer/id',
  );

/** HTTPS, or HTTP on loopback. `{placeholders}` may follow the host, so no argument can choose it. */
export const url = z.string().superRefine((text, context) => {
  const message = urlProblem(text);
  if (message) context.addIssue({ code: 'custom', message });
});

function urlProblem(text: string): string | undefined {
  const authority = /^https?:\/\/([^/?#]+)/i.exec(text)?.[1];
  if (authority?.includes('{')) return 'a placeholder may come only after the host and a /';
  const parsed = authority && !/[\s\\]/.test(text) ? URL.parse(text) : null;
  if (!parsed) return 'write a whole URL with no spaces, such as https://example.com/path';
  if (parsed.username || parsed.password) return 'a URL must not hold a user name or password';
  const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(parsed.hostname);
  return parsed.protocol === 'https:' || loopback
    ? undefined
    : 'use https://; plain HTTP works on loopback only';
}

/** `${NAME}`, which stays unexpanded in the stored config and is read with `expand` at each use. */
export const secret = z
  .string()
  .regex(
    /^\$\{[A-Za-z_]\w*\}$/,
    'a secret stays out of this file: write ${NAME}, and set NAME in the environment',
  )
  .meta({ deferred: true });

/** Text in which `${NAME}` stays unexpanded until it is used, because it may hold a secret. */
export const deferred = z.string().meta({ deferred: true });

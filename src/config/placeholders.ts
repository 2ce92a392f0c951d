/** `{args.customer.id}`, but not the `${NAME}` that reads the environment. */
const PLACEHOLDER = /(?<!\$)\{([\p{L}_][\p{L}\p{N}_-]*(?:\.[\p{L}\p{N}_@$-]+)*)\}/u;

/** A template in pieces: plain text at the even places, and placeholders' names at the odd ones. */
export const piecesOf = (template: string): string[] => template.split(PLACEHOLDER);

export const placeholdersIn = (template: string): string[] =>
  piecesOf(template).filter((_, place) => place % 2 === 1);

/** The name of the placeholder that makes up the whole template, if one does. */
export function onlyPlaceholder(template: string): string | undefined {
  const [before, name, ...after] = piecesOf(template);
  return before === '' && after.join('') === '' ? name : undefined;
}

/** What an `expect` may read. */
export const EXPECT_VARIABLES = {
  precondition: ['status', 'body', 'args'],
  verify: ['status', 'body', 'args', 'result', 'idempotency_key'],
} as const;

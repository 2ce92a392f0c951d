import { rules } from '@secretlint/secretlint-rule-preset-recommend';

/** The part of Secretlint's rule interface that its scanners use. Its own runner is asynchronous. */
interface Scanner {
  meta: { type: string };
  create(context: object, options: object): { file?(source: { content: string }): unknown };
}

/** Kinds that Secretlint lacks, and private keys that are cut short or encrypted. */
const OTHER_TOKENS =
  /\b[rs]k_(?:live|test)_\w{16}|\bwhsec_[\w+/]{24}|\bglpat-[\w-]{20}|\bAIza[\w-]{35}|(?<![\w-])eyJ[\w-]{10,1000}\.eyJ|\b[Bb]earer [\w.~+/-]{24}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY/;

/** No token is shorter, so most values are never scanned. */
const LONG_WORD = /(?:^|\s)\S{10}/;

let reported = false;
const context = {
  createTranslator: () => (finding: string) => finding,
  report({ message }: { message: string }) {
    // Any twelve-digit account_id would pass for Amazon's, and that is no secret.
    reported ||= message !== 'AWSAccountID';
  },
};
const scanners = (rules as unknown as Scanner[])
  .filter(({ meta }) => meta.type === 'scanner')
  .map((rule) => rule.create(context, { enableIDScanRule: true }));

/** Whether any key or text in a JSON value looks like a well-known kind of token or key. */
export function holdsToken(value: unknown): boolean {
  const content = textOf(value);
  if (!LONG_WORD.test(content)) return false;
  reported = OTHER_TOKENS.test(content);
  for (const scanner of scanners) if (!reported) scanner.file?.({ content });
  return reported;
}

/** Not JSON, whose escapes would join a token to the line break before it. */
function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value !== 'object' || value === null) return '';
  if (Array.isArray(value)) return value.map(textOf).join('\n');
  return Object.entries(value)
    .map(([key, inner]) => `${key} = ${textOf(inner)}`)
    .join('\n');
}

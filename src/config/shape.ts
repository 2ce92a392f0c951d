import type { z } from 'zod';
import type { Path, Report } from './errors.ts';
import { keysAt } from './outline.ts';
import { type Config, configSchema } from './schema/index.ts';
import { nearest, suggestion } from './suggest.ts';

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys and values',
  record: 'keys and values',
};

const QUOTE_IT = '; put it in quotes';

/** Checks each value by itself, and reports in the words of someone who writes YAML. */
export function parseShape(written: unknown, report: Report): Config | undefined {
  const { data, error } = configSchema.safeParse(written, { reportInput: true, error: wording });
  if (error) reportIssues(error.issues, [], report);
  return data;
}

/** Used where the schema has no message of its own. Values are not quoted, since one may be a secret. */
function wording(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type': {
      const kind = `must be ${KINDS[issue.expected] ?? issue.expected}`;
      if (issue.expected === 'string' && typeof issue.input !== 'object') return `${kind}${QUOTE_IT}`;
      return issue.expected === 'number' ? `${kind}, in digits alone and with no quotes` : kind;
    }
    case 'invalid_value': {
      const meant = nearest(String(issue.input), issue.values.map(String));
      return `must be ${issue.values.join(' or ')}${meant ? `; did you mean "${meant}"?` : ''}`;
    }
    case 'too_small':
      if (issue.origin !== 'number' && issue.minimum === 1) return 'must not be empty';
      return issue.origin === 'number'
        ? `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
        : undefined;
    case 'too_big':
      return `must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters' : ''}`;
    default:
      return undefined;
  }
}

function reportIssues(issues: Issue[], base: Path, report: Report): void {
  const misspelt = new Set<string>();
  for (const issue of issues) {
    if (issue.code !== 'unrecognized_keys') continue;
    const known = keysAt([...base, ...issue.path]);
    for (const key of issue.keys) {
      report([...base, ...issue.path, key], `is not a setting${suggestion(key, known)}`);
      misspelt.add([...issue.path, nearest(key, known)].join());
    }
  }
  for (const issue of issues) {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') continue;
    if (issue.code === 'invalid_key') report(path, issue.issues[0]?.message ?? issue.message);
    else if (issue.code === 'custom') report(path, issue.message);
    else if (issue.input === null) report(path, 'has no value');
    else if (issue.input === undefined) {
      if (!misspelt.has(issue.path.join())) report(path, 'is required');
    } else if (issue.code === 'invalid_union' && issue.errors.length > 0)
      reportUnion(issue.errors, path, report);
    else report(path, issue.message);
  }
}

/** Of the forms that a value may take, speaks of the one that the writer was evidently trying. */
function reportUnion(forms: Issue[][], path: Path, report: Report): void {
  const isOtherForm = (issue: Issue): boolean =>
    issue.path.length === 0 &&
    (issue.code === 'invalid_union'
      ? issue.errors.every((form) => form.some(isOtherForm))
      : issue.code === 'invalid_type' || issue.code === 'invalid_value');
  const wanted = (issue: Issue): string[] =>
    issue.code === 'invalid_union'
      ? issue.errors.flat().flatMap(wanted)
      : [issue.message.replace(/^must be |;.*/g, '')];
  const tried = forms.find((form) => !form.some(isOtherForm));
  const advice = forms.flat().some(({ message }) => message.endsWith(QUOTE_IT)) ? QUOTE_IT : '';
  if (tried) reportIssues(tried, path, report);
  else report(path, `must be ${[...new Set(forms.flat().flatMap(wanted))].join(', or ')}${advice}`);
}

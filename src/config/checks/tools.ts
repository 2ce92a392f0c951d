import { FORMATS } from '../../policy/ajv.ts';
import { isEnvelope, listedArguments } from '../../policy/arguments.ts';
import { valueAt } from '../../policy/pointer.ts';
import { compileSchema } from '../../policy/schema.ts';
import { type JsonSchema, NESTING_KEYWORDS, subschemas } from '../../policy/subschemas.ts';
import { REQUESTER } from '../agent-names.ts';
import type { Path, Report } from '../errors.ts';
import type { Config } from '../schema/index.ts';
import type { Limit } from '../schema/limits.ts';
import { nearest, suggestion } from '../suggest.ts';
import { checkCompiles, checkNames } from './references.ts';

/** The keywords that refuse something. A validator skips one that is misspelt, and lets the call through. */
const KEYWORDS = [
  ...NESTING_KEYWORDS,
  ...['type', 'enum', 'const', 'required', 'dependentRequired', 'format', 'pattern', '$ref', 'multipleOf'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'minLength', 'maxLength', 'uniqueItems'],
  ...['minItems', 'maxItems', 'minContains', 'maxContains', 'minProperties', 'maxProperties'],
];
const ANNOTATIONS = ['$schema', '$id', 'id', 'title', 'description', 'default', 'examples'];
const SHORT_FORMS = new Map([
  ['min', 'minimum'],
  ['max', 'maximum'],
]);

export function checkTools(config: Config, report: Report): void {
  const servers = Object.keys(config.mcp_servers);
  for (const [name, { schema, credential, resource, show, budget }] of Object.entries(config.tools)) {
    const at = (key: string) => ['tools', name, key];
    checkNames(config, report, at('credential'), 'credential', credential);
    if (budget) checkLimit(config, report, at('budget'), [name], budget);
    if (!schema) {
      if (servers.some((server) => name.startsWith(`${server}.`))) continue;
      report(at('schema'), 'is required; { type: object } accepts any arguments');
      continue;
    }
    if (!checkCompiles(report, at('schema'), () => compileSchema(schema, name))) continue;
    checkSpelling(schema, name, report);
    if (resource) checkArgument(config, report, at('resource'), [name], firstStep(resource));
    for (const [index, field] of (show === 'all' ? [] : show).entries()) {
      if (field === 'summary' || field === 'plan') continue;
      checkArgument(config, report, [...at('show'), index], [name], field);
    }
  }
}

function checkSpelling(schema: JsonSchema, tool: string, report: Report): void {
  const at = ['tools', tool, 'schema'];
  const named = valueAt(schema, '/properties/tool/const');
  if (named !== undefined && valueAt(schema, '/properties/args') && !isEnvelope(schema, tool)) {
    report(at, `describes a call of "${named}", not of ${tool}`);
  }
  for (const [part, path] of subschemas(schema)) {
    for (const [keyword, value] of Object.entries(part)) {
      if (KEYWORDS.includes(keyword) || ANNOTATIONS.includes(keyword)) continue;
      const meant = SHORT_FORMS.get(keyword) ?? nearest(keyword, KEYWORDS);
      const misplaced = !keyword.startsWith('x-') && valueAt(value, '/type') !== undefined;
      const help = meant ? `did you mean "${meant}"?` : misplaced && 'does it belong under properties?';
      if (help) report([...at, ...path, keyword], `is not a JSON Schema keyword; ${help}`);
    }
    const { format } = part;
    const meant = typeof format === 'string' && !(format in FORMATS) && nearest(format, Object.keys(FORMATS));
    if (meant)
      report([...at, ...path, 'format'], `"${format}" would not be checked; did you mean "${meant}"?`);
  }
}

/** A rule's limit or a tool's budget, over these keys under `tools:`. */
export function checkLimit(config: Config, report: Report, at: Path, tools: string[], limit: Limit): void {
  const { calls, sum, max, by } = limit;
  if (!sum !== !max) report(at, 'sum and max go together');
  else if (!calls && !sum) report(at, 'needs calls, or sum and max');
  if (sum) checkArgument(config, report, [...at, 'sum'], tools, firstStep(sum));
  if (by && by !== REQUESTER) checkArgument(config, report, [...at, 'by'], tools, firstStep(by));
}

/** The argument that a JSON Pointer starts from. */
export const firstStep = (pointer: string): string =>
  (pointer.split('/')[1] ?? '').replaceAll('~1', '/').replaceAll('~0', '~');

/** Reports an argument that none of these keys under `tools:` could ever be given. */
export function checkArgument(
  config: Config,
  report: Report,
  path: Path,
  tools: string[],
  argument: string,
): void {
  const known = new Set<string>();
  for (const tool of tools) {
    const schema = config.tools[tool]?.schema;
    if (
      !schema ||
      !checkCompiles(
        () => {},
        path,
        () => compileSchema(schema, tool),
      )
    )
      return;
    const { names, patterns, closed } = listedArguments(schema, tool);
    if (!closed || patterns.length > 0 || names.has(argument)) return;
    for (const name of names) known.add(name);
  }
  if (tools.length === 0) return;
  const subject = tools.length === 1 ? `${tools[0]} has no` : 'none of these tools has an';
  report(path, `${subject} argument "${argument}"${suggestion(argument, [...known])}`);
}

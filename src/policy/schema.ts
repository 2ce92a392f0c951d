import { type ErrorObject, MissingRefError, type ValidateFunction } from 'ajv';
import { LRUCache } from 'lru-cache';
import { assertWellFormed, validatorFor } from './ajv.ts';
import { isEnvelope, listedArguments } from './arguments.ts';
import { valueAt } from './pointer.ts';
import { compilePattern, type Matcher } from './regexp.ts';
import { isObject, type JsonSchema } from './subschemas.ts';
import { withinTime } from './time-limit.ts';

/** `path` is a JSON Pointer from the call, such as `/args/amount`. `message` never quotes the value. */
export type FieldError = { path: string; message: string };
type Checker = (args: unknown) => FieldError[];

const MAX_ERRORS = 20;
const MAX_TEXT = 300;
const TIME_LIMIT_MS = 500;
const UNLISTED = 'is not a field that the schema lists';
const TOO_COSTLY = { path: '/args', message: 'is too costly to check against the schema' };

const checkers = new LRUCache<string, Checker>({ max: 10_000 });

/** The checker gives no errors for arguments that fit. A schema that cannot be used throws here, not later. */
export function compileSchema(schema: JsonSchema, toolName: string): Checker {
  const text = JSON.stringify(schema);
  const key = `${isEnvelope(schema, toolName)} ${text}`;
  let checker = checkers.get(key);
  if (!checker) {
    try {
      checker = build(JSON.parse(text), toolName, /"\$(ref|dynamicRef|recursiveRef)":/.test(text));
    } catch (error) {
      throw new Error(`The schema of ${toolName} cannot be used: ${reasonOf(error)}`, { cause: error });
    }
    checkers.set(key, checker);
  }
  return checker;
}

/** The part of a tool's schema that describes `args`, with the definitions that it may refer to. */
export function argsSchemaOf(schema: JsonSchema, toolName: string): JsonSchema {
  if (!isEnvelope(schema, toolName)) return schema;
  const shared = Object.entries(schema).filter(([key]) => ['$schema', '$defs', 'definitions'].includes(key));
  const args = valueAt(schema, '/properties/args');
  return { ...Object.fromEntries(shared), ...(isObject(args) ? args : {}) };
}

function build(schema: JsonSchema, toolName: string, hasReferences: boolean): Checker {
  assertWellFormed(schema);
  const matchers = new Map<string, Matcher>();
  const matcherFor = (pattern: string) => {
    const matcher = matchers.get(pattern) ?? compilePattern(pattern);
    matchers.set(pattern, matcher);
    return matcher;
  };
  const untilFirstError = validatorFor(schema, false, matcherFor);
  let thorough: ValidateFunction | undefined;
  const envelope = isEnvelope(schema, toolName);
  const listed = listedArguments(schema, toolName);
  const patterns = listed.patterns.map(matcherFor);

  const unlisted = (args: unknown): FieldError[] =>
    Object.keys(listed.closed && isObject(args) ? args : {})
      .filter((name) => !listed.names.has(name) && !patterns.some((pattern) => pattern.test(name)))
      .slice(0, MAX_ERRORS)
      .map((name) => ({ path: `/args/${escapeStep(name)}`, message: UNLISTED }));
  const errorsFrom = (validate: ValidateFunction, args: unknown): FieldError[] => {
    const valid = validate(envelope ? { tool: toolName, args } : args);
    const errors = valid ? [] : (validate.errors ?? []).slice(0, MAX_ERRORS);
    validate.errors = null;
    return [...errors.map((error) => fieldError(error, envelope ? '' : '/args')), ...unlisted(args)];
  };

  // Branches that refer back to themselves take exponential time, and so can a native pattern.
  const linear = !hasReferences && [...matchers.values()].every((matcher) => matcher.linear);
  return (args) => {
    const decide = () => errorsFrom(untilFirstError, args);
    const first = linear ? decide() : withinTime(TIME_LIMIT_MS, decide);
    if (!first) return [TOO_COSTLY];
    if (first.length === 0) return first;
    thorough ??= validatorFor(schema, true, matcherFor);
    const validate = thorough;
    return tidy(withinTime(TIME_LIMIT_MS / 5, () => errorsFrom(validate, args)) ?? first);
  };
}

function fieldError(
  { instancePath, keyword, params, message, propertyName }: ErrorObject,
  root: string,
): FieldError {
  const at = (field?: string) =>
    `${root}${instancePath}${field === undefined ? '' : `/${escapeStep(field)}`}`;
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined) return { path: at(extra), message: UNLISTED };
  if (params.missingProperty !== undefined)
    return { path: at(params.missingProperty), message: 'is required' };
  const path = at(propertyName ?? params.propertyName);
  if (keyword === 'enum' || keyword === 'const') {
    const choices: unknown[] = params.allowedValues ?? [params.allowedValue];
    return { path, message: `must be ${choices.map((choice) => JSON.stringify(choice)).join(' or ')}` };
  }
  return { path, message: message?.replace('NOT', 'not') ?? 'does not fit the schema' };
}

function tidy(errors: FieldError[]): FieldError[] {
  const cut = (text: string) =>
    text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).toWellFormed()}…` : text;
  // A message may quote a pattern with a NUL in it, which the database cannot store.
  const short = errors.map(({ path, message }) => ({
    path: cut(path),
    message: cut(message.replaceAll('\0', '\\0')),
  }));
  return [...new Map(short.map((error) => [JSON.stringify(error), error])).values()].slice(0, MAX_ERRORS);
}

const escapeStep = (name: string) => name.replaceAll('~', '~0').replaceAll('/', '~1');

function reasonOf(error: unknown): string {
  if (!(error instanceof MissingRefError)) return (error as Error).message;
  return `$ref ${error.missingRef} is not in the schema itself, and nothing is fetched`;
}

import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { compareIdsAsText, fieldsGuarded, fieldsRead, nodesOf } from './cel-tree.ts';
import { NO_NEEDS } from './coding/variable.ts';
import { inside } from './inside.ts';
import { isObject } from './subschemas.ts';
import { withinTime } from './time-limit.ts';

export const RULE_VARIABLES: readonly string[] = ['args', 'tool', 'agent', 'task', 'now', 'needs'];

const TYPES = new Map([
  ['args', 'map<string, dyn>'],
  ['tool', 'string'],
  ['agent', 'string'],
  ['task', 'map<string, string>'],
  ['now', 'google.protobuf.Timestamp'],
  ['needs', 'map<string, dyn>'],
]);
const FIELDS = {
  task: ['origin', 'id', 'owner', 'requester', 'channel', 'environment', 'trigger', 'host'],
  needs: Object.keys(NO_NEEDS),
};
const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map'];
const TIME_LIMIT_MS = 500;

const ARITHMETIC: Record<string, (left: number, right: number) => number> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
};

const expressions = new LRUCache<string, RE2JS>({ max: 500, memoMethod: (source) => RE2JS.compile(source) });
const environments = new LRUCache<string, Environment, readonly string[]>({
  max: 50,
  memoMethod: (_key, _stale, { context }) => environmentFor(context),
});

/** The condition gives undefined when it cannot be evaluated, as when it reads an argument that is absent. */
export function compileCondition(
  source: string,
  variables: readonly string[],
): (facts: Record<string, unknown>) => boolean | undefined {
  const environment = environments.memo(variables.join(), { context: variables });
  assertSound(source, environment, variables);
  const evaluate = environment.parse(source);
  for (const [name, fields] of Object.entries(FIELDS)) {
    const unknown = fieldsRead(evaluate.ast, name).find((field) => !fields.includes(field));
    if (unknown !== undefined)
      throw new Error(`${name} has no field "${unknown}"; it has ${fields.join(', ')}`);
  }
  const methods = nodesOf(evaluate.ast).filter((node) => node.op === 'rcall');
  for (const method of methods) if (method.args[0] === 'matches') matchInLinearTime(method);
  compareIdsAsText(evaluate.ast);
  const guarded = fieldsGuarded(evaluate.ast);
  // Loops inside loops grow faster than the arguments do.
  const loops = methods.some((method) => LOOPS.includes(method.args[0]));
  const attempt = (facts: Record<string, unknown>) => {
    try {
      const result = loops ? withinTime(TIME_LIMIT_MS, () => evaluate(facts)) : evaluate(facts);
      return typeof result === 'boolean' ? result : undefined;
    } catch {
      return undefined;
    }
  };
  // Many clients send null for an optional argument. Where that cannot be evaluated, it counts as absent.
  const isUnset = ([key, value]: Entry) => value === null && guarded.includes(key);
  // The library knows a map by its `constructor`, so an argument of that name would defeat every condition.
  const hidesItsType = ([key]: Entry) => key === 'constructor';
  return (facts) => {
    const again = (kept: (entry: Entry) => boolean) =>
      attempt(Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, asMaps(value, kept)])));
    return (
      attempt(facts) ??
      (holdsEntry(facts, hidesItsType) ? again(() => true) : undefined) ??
      (holdsEntry(facts, isUnset) ? again((entry) => !isUnset(entry)) : undefined)
    );
  };
}

type Entry = [key: string, value: unknown];

const holdsEntry = (value: unknown, test: (entry: Entry) => boolean): boolean =>
  typeof value === 'object' &&
  value !== null &&
  Object.entries(value).some((entry) => test(entry) || holdsEntry(entry[1], test));

function asMaps(value: unknown, kept: (entry: Entry) => boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => asMaps(item, kept));
  if (!isObject(value) || value instanceof Date) return value;
  const entries = Object.entries(value).filter(kept);
  return new Map(entries.map(([key, item]) => [key, asMaps(item, kept)]));
}

function environmentFor(variables: readonly string[]): Environment {
  const environment = new Environment({ homogeneousAggregateLiterals: false });
  for (const name of variables) environment.registerVariable(name, TYPES.get(name) ?? 'dyn');
  // JSON has one kind of number, so `args.amount * 2` must mean what `args.amount * 2.0` does.
  for (const [sign, apply] of Object.entries(ARITHMETIC)) {
    const mixed = (left: number | bigint, right: number | bigint) => apply(Number(left), Number(right));
    environment.registerOperator(`double ${sign} int: double`, mixed);
    environment.registerOperator(`int ${sign} double: double`, mixed);
  }
  environment.registerOperator('double % int: double', (left: number, right: bigint) => left % Number(right));
  environment.registerFunction('string.inside(string): bool', inside);
  return environment.registerFunction('string.matchesRe2(string): bool', (text: string, source: string) =>
    expressions.memo(source).test(text),
  );
}

function assertSound(source: string, environment: Environment, variables: readonly string[]): void {
  const { error, type } = environment.check(source);
  if (error) {
    const place = error.range ? ` at character ${error.range.start + 1}` : '';
    throw new Error(`${error.summary}${place}${hintFor(error.code, source, variables)}`, { cause: error });
  }
  if (type !== 'bool' && type !== 'dyn') throw new Error(`A condition must be true or false, not a ${type}`);
}

function hintFor(code: string, source: string, variables: readonly string[]): string {
  if (code === 'unknown_variable')
    return `; the variables are ${variables.join(', ')}, and text goes in quotes`;
  if (/[“”‘’]/.test(source)) return '; use straight quotes, not curly ones';
  if (source.includes('\u00a0')) return '; type ordinary spaces, not no-break ones';
  if (/\s(and|or|not)\s/i.test(source)) return '; write && for and, || for or, and ! for not';
  return /[^=!<>]=[^=]/.test(source) ? '; compare with ==' : '';
}

/** The library's `matches` is the native RegExp and cannot be replaced, so calls to it are redirected. */
function matchInLinearTime(call: Extract<ASTNode, { op: 'rcall' }>): void {
  call.args[0] = 'matchesRe2';
  const [pattern] = call.args[2];
  if (pattern?.op === 'value') expressions.memo(String(pattern.args));
}

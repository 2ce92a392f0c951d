import { compilePattern } from './ajv.ts';
import { isEnvelope } from './arguments.ts';
import { valueAt } from './pointer.ts';
import { isObject, type JsonSchema, partsOf, subschemas } from './subschemas.ts';

type Test = (argument: string) => boolean;

const tests = new WeakMap<JsonSchema, Test>();

/** Whether a tool's schema marks an argument, or anything inside it, `writeOnly` or `format: password`. */
export function isSecretArgument(tool: { name: string; schema: JsonSchema }, argument: string): boolean {
  const test = tests.get(tool.schema) ?? compile(tool.schema, tool.name);
  tests.set(tool.schema, test);
  return test(argument);
}

const isMarked = ({ writeOnly, format }: JsonSchema): boolean => writeOnly === true || format === 'password';

const within = (schema: JsonSchema): JsonSchema[] => [...subschemas(schema)].map(([inner]) => inner);

function compile(root: JsonSchema, toolName: string): Test {
  const everything = within(root);
  if (!everything.some(isMarked)) return () => false;
  // A reference whose target is not certain might lead to a mark.
  const hasScopes = everything.slice(1).some(({ $id }) => typeof $id === 'string' && !$id.startsWith('#'));
  const mayBeMarked = (schema: JsonSchema) =>
    isMarked(schema) ||
    '$dynamicRef' in schema ||
    '$recursiveRef' in schema ||
    ('$ref' in schema && (hasScopes || partsOf([{ $ref: schema.$ref }], root).length === 1));

  function holdsMark(schema: unknown): boolean {
    const reached = new Set([schema].filter(isObject));
    for (const one of reached) {
      if (mayBeMarked(one)) return true;
      for (const next of [...partsOf([one], root), ...within(one)]) reached.add(next);
    }
    return false;
  }

  const top = partsOf([root], root);
  const ofArgs = top.map((part) => valueAt(part, '/properties/args'));
  const parts = isEnvelope(root, toolName) ? partsOf(ofArgs, root) : top;
  if (parts.some(mayBeMarked)) return () => true;

  const byPart = parts.map((part): Test => {
    const named = new Map(Object.entries(part.properties ?? {}).map(([name, one]) => [name, holdsMark(one)]));
    const patterns = Object.entries(part.patternProperties ?? {})
      .filter(([, one]) => holdsMark(one))
      .map(([pattern]) => compilePattern(pattern));
    const others = holdsMark(part.additionalProperties) || holdsMark(part.unevaluatedProperties);
    return (name) =>
      (named.get(name) ?? others) || patterns.some((pattern) => !pattern.linear || pattern.test(name));
  });
  return (name) => byPart.some((test) => test(name));
}

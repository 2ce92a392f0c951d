import { valueAt } from './pointer.ts';

export type JsonSchema = Record<string, unknown>;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Keywords whose schemas describe the same value as the schema that holds them. */
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'if', 'then', 'else', 'dependentSchemas', 'dependencies'];
const BY_NAME = [
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependentSchemas',
  'dependencies',
];
export const NESTING_KEYWORDS = [
  ...new Set([...IN_PLACE, ...BY_NAME]),
  ...['not', 'items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
];

type Located = [schema: JsonSchema, path: string[]];

function childrenOf(schema: JsonSchema, keywords: string[]): Located[] {
  return keywords.flatMap((keyword): Located[] => {
    const value = schema[keyword];
    if (isObject(value) && !BY_NAME.includes(keyword)) return [[value, [keyword]]];
    if (typeof value !== 'object' || value === null) return [];
    return Object.entries(value).flatMap(([key, child]): Located[] =>
      isObject(child) ? [[child, [keyword, key]]] : [],
    );
  });
}

/** A schema and every schema written inside it. */
export function* subschemas(schema: JsonSchema, path: string[] = []): Generator<Located> {
  yield [schema, path];
  for (const [child, steps] of childrenOf(schema, NESTING_KEYWORDS))
    yield* subschemas(child, [...path, ...steps]);
}

/** All the schemas that describe the same value as `schemas` do, through `$ref`, `allOf` and their kin. */
export function partsOf(schemas: unknown[], root: JsonSchema): JsonSchema[] {
  return closureOf(schemas, root, IN_PLACE);
}

/** Every schema that is written inside `root`, or that it refers to, as under OpenAPI's `components`. */
export function reachable(root: JsonSchema): JsonSchema[] {
  return closureOf([root], root, NESTING_KEYWORDS);
}

function closureOf(schemas: unknown[], root: JsonSchema, keywords: string[]): JsonSchema[] {
  const parts = new Set(schemas.filter(isObject));
  for (const part of parts) {
    const target = typeof part.$ref === 'string' ? resolve(part.$ref, root) : undefined;
    if (isObject(target)) parts.add(target);
    for (const [child] of childrenOf(part, keywords)) parts.add(child);
  }
  return [...parts];
}

function resolve(reference: string, root: JsonSchema): unknown {
  const [id, fragment = ''] = reference.split('#');
  const find = (within: JsonSchema, test: (schema: JsonSchema) => boolean) =>
    [...subschemas(within)].find(([schema]) => test(schema))?.[0];
  const base = URL.parse(String(root.$id ?? ''), 'schema:/')?.href;
  const address = (relative: unknown) => URL.parse(String(relative), base)?.href.replace(/#$/, '');
  const document = id ? find(root, ({ $id }) => $id !== undefined && address($id) === address(id)) : root;
  if (!document) return undefined;
  if (fragment === '' || fragment.startsWith('/')) return valueAt(document, decodeURIComponent(fragment));
  return find(document, ({ $anchor, $id }) => $anchor === fragment || $id === `#${fragment}`);
}

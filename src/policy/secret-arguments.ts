import { compilePattern } from './ajv.ts';
import { isEnvelope } from './arguments.ts';
import { isObject, type JsonSchema, partsOf, subschemas } from './subschemas.ts';

type Tool = { name: string; schema: JsonSchema };
type Replace = (secret: unknown) => unknown;

const isMarked = ({ writeOnly, format }: JsonSchema): boolean => writeOnly === true || format === 'password';

const marks = new WeakMap<JsonSchema, Marks | undefined>();

function marksOf(schema: JsonSchema): Marks | undefined {
  if (!marks.has(schema))
    marks.set(schema, [...subschemas(schema)].some(([one]) => isMarked(one)) ? new Marks(schema) : undefined);
  return marks.get(schema);
}

/** Whether a tool's schema marks anything `writeOnly` or `format: password`. */
export const takesSecrets = (tool: Tool): boolean => marksOf(tool.schema) !== undefined;

/** The arguments, with each value that is so marked replaced, at any depth. */
export function replaceSecrets(tool: Tool, args: Record<string, unknown>, replace: Replace): typeof args {
  const { schema, name } = tool;
  const found = marksOf(schema);
  if (!found) return args;
  const top = found.partsOf([schema]);
  const parts = isEnvelope(schema, name) && !found.isSecret(top) ? found.under(top, 'args') : top;
  return Object.fromEntries(
    Object.entries(args).map(([key, value]) => [
      key,
      found.isSecret(parts) ? replace(value) : found.replace(found.under(parts, key), value, replace),
    ]),
  );
}

/** Follows a value down a schema. Where it is not certain which schema applies, each that might does. */
class Marks {
  readonly #hasScopes: boolean;
  readonly #parts = new Map<JsonSchema, JsonSchema[]>();
  readonly #resolved = new Map<unknown, boolean>();
  readonly #patterns = new Map<string, ReturnType<typeof compilePattern>>();

  constructor(private readonly root: JsonSchema) {
    this.#hasScopes = [...subschemas(root)]
      .slice(1)
      .some(([{ $id }]) => typeof $id === 'string' && !$id.startsWith('#'));
  }

  replace(parts: JsonSchema[], value: unknown, replace: Replace): unknown {
    if (this.isSecret(parts)) return replace(value);
    if (parts.length === 0 || typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value))
      return value.map((item, index) => this.replace(this.#at(parts, index), item, replace));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.replace(this.under(parts, key), item, replace)]),
    );
  }

  /** A reference whose target is not certain might lead to a mark. */
  isSecret(parts: JsonSchema[]): boolean {
    return parts.some(
      (part) =>
        isMarked(part) ||
        '$dynamicRef' in part ||
        '$recursiveRef' in part ||
        ('$ref' in part && (this.#hasScopes || !this.#resolves(part.$ref))) ||
        this.partsOf([part.propertyNames]).some(isMarked),
    );
  }

  partsOf(schemas: unknown[]): JsonSchema[] {
    const parts = schemas.filter(isObject).flatMap((schema) => {
      if (!this.#parts.has(schema)) this.#parts.set(schema, partsOf([schema], this.root));
      return this.#parts.get(schema) ?? [];
    });
    return [...new Set(parts)];
  }

  under(parts: JsonSchema[], key: string): JsonSchema[] {
    return this.partsOf(
      parts.flatMap(({ properties, patternProperties, additionalProperties, unevaluatedProperties }) => [
        ...(isObject(properties) && Object.hasOwn(properties, key)
          ? [properties[key]]
          : [additionalProperties, unevaluatedProperties]),
        ...Object.entries(patternProperties ?? {}).flatMap(([pattern, one]) =>
          this.#mayMatch(pattern, key) ? [one] : [],
        ),
      ]),
    );
  }

  #at(parts: JsonSchema[], index: number): JsonSchema[] {
    return this.partsOf(
      parts.flatMap(({ prefixItems, items, additionalItems, unevaluatedItems, contains }) => {
        const own = [prefixItems, items].find(Array.isArray)?.[index];
        return [contains, ...(own === undefined ? [items, additionalItems, unevaluatedItems] : [own])];
      }),
    );
  }

  #resolves($ref: unknown): boolean {
    if (!this.#resolved.has($ref)) this.#resolved.set($ref, partsOf([{ $ref }], this.root).length > 1);
    return this.#resolved.get($ref) === true;
  }

  #mayMatch(source: string, key: string): boolean {
    const pattern = this.#patterns.get(source) ?? compilePattern(source);
    this.#patterns.set(source, pattern);
    return !pattern.linear || pattern.test(key);
  }
}

import { compilePattern, type Matcher } from './regexp.ts';
import { isObject, type JsonSchema, partsOf } from './subschemas.ts';

/** Gives a value's replacement, or undefined to go on inside it. `parts` are the schemas that describe it. */
export type Replacer = (value: unknown, parts: JsonSchema[]) => { value: unknown } | undefined;

/** Follows a value down a schema. Where it is not certain which schema applies, each that might does. */
export class SchemaWalk {
  readonly #parts = new Map<JsonSchema, JsonSchema[]>();
  readonly #patterns = new Map<string, Matcher>();

  constructor(readonly root: JsonSchema) {}

  replace(parts: JsonSchema[], value: unknown, replacer: Replacer): unknown {
    const replaced = replacer(value, parts);
    if (replaced) return replaced.value;
    if (parts.length === 0 || typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value))
      return value.map((item, index) => this.replace(this.#at(parts, index), item, replacer));
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.replace(this.under(parts, key), item, replacer)]),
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

  #mayMatch(source: string, key: string): boolean {
    const pattern = this.#patterns.get(source) ?? compilePattern(source);
    this.#patterns.set(source, pattern);
    return !pattern.linear || pattern.test(key);
  }
}

import { z } from 'zod';
import { isObject, type JsonSchema, partsOf } from '../policy/subschemas.ts';
import type { Path } from './errors.ts';
import { configSchema } from './schema/index.ts';

let cached: JsonSchema | undefined;

/** What may be written in the config file, as a JSON Schema. */
export function outline(): JsonSchema {
  cached ??= z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
  return cached;
}

/** Every form that the value at a path may take. */
function formsAt(path: Path): JsonSchema[] {
  const root = outline();
  let forms = partsOf([root], root);
  for (const step of path) {
    const inner = forms.map(({ properties, additionalProperties, items }) => {
      if (typeof step === 'number') return items;
      return isObject(properties) && Object.hasOwn(properties, step)
        ? properties[String(step)]
        : additionalProperties;
    });
    forms = partsOf(inner, root);
  }
  return forms;
}

export const keysAt = (path: Path): string[] => [
  ...new Set(formsAt(path).flatMap((form) => Object.keys(form.properties ?? {}))),
];

export const typesAt = (path: Path): unknown[] => formsAt(path).flatMap((form) => form.type ?? []);

/** Whether `${NAME}` stays as it is at this path, as it does in the `secret` and `deferred` primitives. */
export const isDeferred = (path: Path): boolean => formsAt(path).some((form) => form.deferred === true);

/** A copy of a JSON value in which each string has been through `change`. */
export function mapStrings(
  value: unknown,
  change: (text: string, path: Path) => unknown,
  path: Path = [],
): unknown {
  if (typeof value === 'string') return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapStrings(item, change, [...path, index]));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapStrings(item, change, [...path, key])]),
  );
}

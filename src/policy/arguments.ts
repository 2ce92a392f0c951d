import { valueAt } from './pointer.ts';
import { isObject, type JsonSchema, partsOf } from './subschemas.ts';

/** Whether a schema describes `{tool, args}` and not just the arguments. */
export const isEnvelope = (schema: JsonSchema, toolName: string): boolean =>
  valueAt(schema, '/properties/tool/const') === toolName;

export interface ListedArguments {
  names: Set<string>;
  /** From `patternProperties`. */
  patterns: string[];
  /** The schema lists its arguments and admits no others, whether by saying so or by silence. */
  closed: boolean;
}

export function listedArguments(schema: JsonSchema, toolName: string): ListedArguments {
  const top = partsOf([schema], schema);
  const parts = isEnvelope(schema, toolName)
    ? partsOf(
        top.map((part) => valueAt(part, '/properties/args')),
        schema,
      )
    : top;
  const keysOf = (keyword: string) => parts.flatMap((part) => Object.keys(part[keyword] ?? {}));
  const required = parts.flatMap((part) => (Array.isArray(part.required) ? part.required : []));
  const onOthers = parts.flatMap((part) => [part.additionalProperties, part.unevaluatedProperties]);
  const lists = parts.some((part) => isObject(part.properties)) || onOthers.includes(false);
  return {
    names: new Set([...keysOf('properties'), ...required]),
    patterns: keysOf('patternProperties'),
    closed: lists && !onOthers.some(Boolean),
  };
}

import { isEnvelope } from './arguments.ts';
import { type Replacer, SchemaWalk } from './schema-walk.ts';
import { type JsonSchema, partsOf, subschemas } from './subschemas.ts';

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
  const ifSecret: Replacer = (value, its) => (found.isSecret(its) ? { value: replace(value) } : undefined);
  return Object.fromEntries(
    Object.entries(args).map(([key, value]) => [
      key,
      found.isSecret(parts) ? replace(value) : found.replace(found.under(parts, key), value, ifSecret),
    ]),
  );
}

class Marks extends SchemaWalk {
  readonly #hasScopes: boolean;
  readonly #resolved = new Map<unknown, boolean>();

  constructor(root: JsonSchema) {
    super(root);
    this.#hasScopes = [...subschemas(root)]
      .slice(1)
      .some(([{ $id }]) => typeof $id === 'string' && !$id.startsWith('#'));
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

  #resolves($ref: unknown): boolean {
    if (!this.#resolved.has($ref)) this.#resolved.set($ref, partsOf([{ $ref }], this.root).length > 1);
    return this.#resolved.get($ref) === true;
  }
}

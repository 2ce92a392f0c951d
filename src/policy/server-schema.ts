import { isWellFormed } from './ajv.ts';
import { compilePattern, withWideWords } from './regexp.ts';
import { isObject, type JsonSchema, NESTING_KEYWORDS, reachable } from './subschemas.ts';

const CURRENT_DRAFT = 'https://json-schema.org/draft/2020-12/schema';
const BOUNDS = { exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' };
const NUMERIC = /^((min|max)(imum|Length|Items|Properties)|exclusiveM(in|ax)imum|multipleOf)$/;
const COMBINING = ['$ref', 'allOf', 'anyOf', 'oneOf', 'const'];

/**
 * An MCP server's schema in draft 2020-12, whichever draft or flavour of OpenAPI it came in. Model APIs refuse a
 * whole request over one schema that is anything else.
 */
export function modernised(written: JsonSchema): JsonSchema {
  const schema: JsonSchema = { ...structuredClone(written), type: 'object', nullable: false };
  const parts = reachable(schema);
  for (const part of parts) {
    if (part.$schema !== CURRENT_DRAFT) delete part.$schema;
    updateBounds(part);
    updateTuple(part);
    updateNullable(part);
    if (typeof part.$id === 'string' && /^#./.test(part.$id)) part.$anchor ??= part.$id.slice(1);
  }
  for (const part of parts) dropMalformed(part);
  return schema;
}

/** Asks no more of a call than the server's own validator might. The server still checks what this does not. */
export function relaxed(modern: JsonSchema): JsonSchema {
  const schema = structuredClone(modern);
  for (const part of reachable(schema)) {
    // Each library has its own idea of a URL or a time.
    delete part.format;
    if (typeof part.pattern === 'string') part.pattern = readable(withWideWords(part.pattern));
    // Generators write oneOf for any union, and without formats more of its branches overlap.
    if (part.oneOf && !part.anyOf) [part.anyOf, part.oneOf] = [part.oneOf, undefined];
    if (typeof part.$ref === 'string') part.$ref = part.$ref.replace(/\/oneOf(?=\/\d)/g, '/anyOf');
  }
  return schema;
}

function readable(pattern: string): string | undefined {
  try {
    compilePattern(pattern);
    return pattern;
  } catch {
    return undefined;
  }
}

function updateBounds(part: JsonSchema): void {
  // A 64-bit bound has become text on its way here.
  for (const [keyword, value] of Object.entries(part))
    if (NUMERIC.test(keyword) && typeof value === 'string' && /^-?\d/.test(value))
      part[keyword] = Number(value);
  for (const [exclusive, inclusive] of Object.entries(BOUNDS)) {
    if (part[exclusive] !== true || part[inclusive] === undefined) continue;
    part[exclusive] = part[inclusive];
    delete part[inclusive];
  }
}

function updateTuple(part: JsonSchema): void {
  if (typeof part.$ref === 'string') part.$ref = part.$ref.replace(/\/items(?=\/\d+(\/|$))/g, '/prefixItems');
  if (!Array.isArray(part.items)) return;
  part.prefixItems = part.items;
  part.items = part.additionalItems ?? true;
  delete part.additionalItems;
}

function updateNullable(part: JsonSchema): void {
  const nullable = part.nullable === true || part['x-nullable'] === true;
  delete part.nullable;
  if (!nullable) return;
  if (part.type) part.type = [...new Set([part.type, 'null'].flat())];
  if (Array.isArray(part.enum)) part.enum = [...new Set([...part.enum, null])];
  const combined = Object.entries(part).filter(([keyword]) => COMBINING.includes(keyword));
  for (const [keyword] of combined) delete part[keyword];
  if (combined.length > 0) part.anyOf = [Object.fromEntries(combined), { type: 'null' }];
}

/** No validator enforces `type: "int"` or `required: true`, so the rest of the schema stands without them. */
function dropMalformed(part: JsonSchema): void {
  if (Array.isArray(part.required)) part.required = [...new Set(part.required)];
  if (isObject(part.properties))
    for (const [name, one] of Object.entries(part.properties))
      if (!isObject(one) && typeof one !== 'boolean') part.properties[name] = {};
  for (const [keyword, value] of Object.entries(part)) {
    const alone = NESTING_KEYWORDS.includes(keyword) ? outlineOf(value) : value;
    const isEmptyEnum = keyword === 'enum' && Array.isArray(value) && value.length === 0;
    if (isEmptyEnum || !isWellFormed({ [keyword]: alone })) delete part[keyword];
  }
}

/** Without the schemas inside it, each of which is judged by itself. */
function outlineOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(outlineOf);
  return isObject(value) ? {} : value;
}

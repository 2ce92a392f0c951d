import { isLongInteger } from '../wire/numbers.ts';
import { SchemaWalk } from './schema-walk.ts';
import type { JsonSchema } from './subschemas.ts';

type Args = Record<string, unknown>;

const holdsLongInteger = (value: unknown): boolean =>
  typeof value === 'string'
    ? isLongInteger(value)
    : typeof value === 'object' && value !== null && Object.values(value).some(holdsLongInteger);

/**
 * An integer past 2^53 travels as the text of its digits. Where the schema wants a number and takes no text,
 * this puts `asNumber` of those digits in its place.
 */
export function withLongIntegers(
  schema: JsonSchema,
  args: Args,
  asNumber: (digits: string) => unknown,
): Args {
  if (!holdsLongInteger(args)) return args;
  const walk = new SchemaWalk(schema);
  return walk.replace(walk.partsOf([schema]), args, (value, parts) => {
    if (typeof value !== 'string' || !isLongInteger(value)) return undefined;
    const types = parts.flatMap(({ type }) => type);
    const wantsNumber = !types.includes('string') && (types.includes('integer') || types.includes('number'));
    return wantsNumber ? { value: asNumber(value) } : undefined;
  }) as Args;
}

import { masked } from '../../audience/mask.ts';
import { valueAt } from '../../policy/pointer.ts';
import type { Count, Kind } from './evidence.ts';
import { isQuantity } from './hints.ts';

/** Fewer approvals than this are no pattern. */
export const FEWEST_APPROVALS = 10;
const MOST_VALUES = 5;

/** A bound needs this many approvals of at least half of it, so that one large exception does not set it. */
const NEAR_A_BOUND = 3;
const PLAIN_TEXT = /^[\w./:@-]+( [\w./:@-]+)*$/;

/** Some of a kind's cards, none of which is like any call that was denied. */
export interface Bound extends Count {
  clauses: string[];
  /** Such as "with amount up to 80". */
  words: string;
  /** It has text that an agent wrote, and the config does not. */
  quotes: boolean;
}

type Args = Record<string, unknown>;

/** The ways to say which of its cards could do without a person. A quantity is never left unbounded. */
export function boundsOf(kind: Kind, denied: Args[]): Bound[] {
  if (kind.holdsProgram) return [];
  const conditions = [...kind.earlier, kind.rule].flatMap((rule) => rule?.when ?? []);
  const isCompared = (name: string) =>
    conditions.some((when) => new RegExp(`args\\.${name}\\s*[<>]`).test(when));
  const quantities = [...kind.numbers.keys()].filter((name) => isCompared(name) || isQuantity(name));
  // A rule's own measure comes first, so that a count of items never stands in for their price.
  const own = quantities.find(isCompared) ?? quantities.find((name) => /amount|total/i.test(name));
  if (own === undefined && kind.hidesQuantity) return [];
  const measure = own ?? quantities[0];
  if (measure !== undefined) return [upTo(kind, measure, denied)];
  const { cards, approved } = kind;
  // Where the rules tell some calls from others, approvals say nothing of calls unlike them.
  if (denied.length === 0 && conditions.length === 0)
    return [{ cards, approved, clauses: [], words: '', quotes: false }];
  return [...kind.texts.keys()].flatMap((name) => amongValues(kind, name, denied) ?? []);
}

function upTo({ numbers, tool }: Kind, name: string, denied: Args[]): Bound {
  const { approved = [], others = [] } = numbers.get(name) ?? {};
  const lowestDenied = denied
    .map((args) => args[name])
    .reduce<number>((low, one) => (typeof one === 'number' && one >= 0 ? Math.min(low, one) : low), Infinity);
  const below = Float64Array.from(approved.filter((one) => one < lowestDenied)).sort();
  const most = below.findLast((one, place) => (below[place + 1 - NEAR_A_BOUND] ?? -1) >= one / 2) ?? -1;
  const within = (values: number[]) => values.filter((one) => one >= 0 && one <= most).length;
  const floors = ['minimum', 'exclusiveMinimum'].map((key) =>
    valueAt(tool.argsSchema, `/properties/${name}/${key}`),
  );
  const hasFloor = floors.some((floor) => typeof floor === 'number' && floor >= 0);
  return {
    approved: within(approved),
    cards: within(approved) + within(others),
    clauses: [...(hasFloor ? [] : [`args.${name} >= 0`]), `args.${name} <= ${most}`],
    words: ` with ${name} up to ${most}`,
    quotes: valueAt(tool.argsSchema, `/properties/${name}`) === undefined,
  };
}

/** Only for the argument that names what is touched, and for one whose values the schema lists. */
function amongValues({ texts, tool }: Kind, name: string, denied: Args[]): Bound | undefined {
  const isListed = Array.isArray(valueAt(tool.argsSchema, `/properties/${name}/enum`));
  if (!isListed && tool.resource !== `/${name}`) return undefined;
  const refused = new Set(denied.map((args) => args[name]));
  const isPlain = (value: string) => PLAIN_TEXT.test(value) && masked({ [name]: value })[name] === value;
  const chosen = [...(texts.get(name) ?? [])]
    .filter(([value, { approved }]) => approved >= FEWEST_APPROVALS && !refused.has(value) && isPlain(value))
    .sort(([, one], [, other]) => other.cards - one.cards)
    .slice(0, MOST_VALUES);
  const values = chosen.map(([value]) => JSON.stringify(value));
  return {
    approved: chosen.reduce((sum, [, { approved }]) => sum + approved, 0),
    cards: chosen.reduce((sum, [, { cards }]) => sum + cards, 0),
    clauses: [`args.${name} in [${values.join(', ')}]`],
    words: ` with ${name} ${values.join(' or ')}`,
    quotes: !isListed,
  };
}

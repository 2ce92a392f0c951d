// What the names of tools and arguments suggest. Each guess only ever makes a draft or a proposal stricter.

const DESTROYS = /^(delete|remove|drop|destroy|purge|erase|wipe|truncate|terminate|rm)$/;
/** With a rule that lets one of these through, anything could be done. */
const PROGRAM =
  /^(code|args|function|expression)$|(commands?|cmd|argv|script|sql|statements?|patch)$(?<!transcript|dispatch)/i;
/** Numbers of which more is riskier, unlike an id or a page. */
const QUANTITY =
  /amount|total|sum|price|cost|cents|credit|discount|quantity|qty|count(?!r)|size|replicas|days|percent/i;
const IDENTIFIER = /account|(^|_)(id|number|no)$|[a-z]Id$/i;
const NUMBER_IN_TEXT = /^\D{0,4}\d[\d.,' ]*\D{0,4}$/;

export const seemsDestructive = (tool: string): boolean =>
  tool.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).some((word) => DESTROYS.test(word.toLowerCase()));

export const isQuantity = (name: string): boolean => QUANTITY.test(name) && !IDENTIFIER.test(name);

const entriesOf = (value: unknown): [string, unknown][] =>
  typeof value === 'object' && value !== null ? Object.entries(value) : [];

/** At any depth. The query of a tool that only reads is a search. */
export const holdsProgram = (args: unknown, onlyReads: boolean): boolean =>
  entriesOf(args).some(
    ([name, value]) =>
      PROGRAM.test(name) || (!onlyReads && /quer(y|ies)$/i.test(name)) || holdsProgram(value, onlyReads),
  );

/** A quantity that `args.NAME <= N` cannot bound: one in quotes, or inside another argument. */
export const hidesQuantity = (args: Record<string, unknown>): boolean =>
  entriesOf(args).some(
    ([name, value]) => typeof value !== 'number' && holdsQuantity(value, isQuantity(name)),
  );

function holdsQuantity(value: unknown, isNamed: boolean): boolean {
  if (typeof value === 'number') return isNamed;
  if (typeof value === 'string') return isNamed && NUMBER_IN_TEXT.test(value);
  return entriesOf(value).some(([name, inner]) => holdsQuantity(inner, isNamed || isQuantity(name)));
}

import { type ASTNode, parse, serialize } from '@marcbachmann/cel-js';

type Literal = string | number | boolean;

/** One of the parts that `&&` joins. Where it compares a field with literals, `field` and `accepts` say how. */
interface Clause {
  text: string;
  field?: string;
  literals?: Literal[];
  accepts?(value: Literal): boolean;
}

/** The values that a field such as `args.currency` can have, where they are few and known. */
export type ValuesOf = (field: string) => readonly unknown[] | undefined;

const COMPARE: Record<string, (left: Literal, right: Literal) => boolean> = {
  '==': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
};

/** The field for which no value makes the condition true, or `false` itself. It misses some, and is never wrong. */
export function contradictionIn(condition: string, valuesOf: ValuesOf): string | undefined {
  const clauses = clausesOf(parse(condition).ast);
  if (clauses.some(({ text }) => text === 'false')) return 'false';
  return clauses.find(({ field }) => field && satisfying(clauses, field, [], valuesOf(field)).length === 0)
    ?.field;
}

/** Whether `wide` is true whenever `narrow` is. It misses some, and is never wrong. */
export function implies(narrow: string, wide: string): boolean {
  const given = clausesOf(parse(narrow).ast);
  return clausesOf(parse(wide).ast).every(({ text, field, literals = [], accepts }) => {
    if (given.some((clause) => clause.text === text)) return true;
    if (!field || !accepts || !given.some((clause) => clause.field === field)) return false;
    return satisfying(given, field, literals).every(accepts);
  });
}

/** Comparisons change their answer only at a literal, so those and one value in each gap stand for all values. */
function satisfying(
  clauses: Clause[],
  field: string,
  more: Literal[],
  known?: readonly unknown[],
): Literal[] {
  const own = clauses.filter((clause) => clause.field === field);
  const literals = [...own.flatMap((clause) => clause.literals ?? []), ...more];
  const numbers = literals.filter((one) => typeof one === 'number').sort((one, other) => one - other);
  const gaps = numbers.map((one, place) => (one + (numbers[place + 1] ?? Number.POSITIVE_INFINITY)) / 2);
  const others = numbers.length > 0 ? [Number.NEGATIVE_INFINITY, ...gaps] : [];
  const values = (known ?? [...literals, ...others, `${literals.join()} and more`]) as Literal[];
  return values.filter((value) => own.every(({ accepts }) => accepts?.(value)));
}

function clausesOf(node: ASTNode): Clause[] {
  if (node.op === '&&') return node.args.flatMap(clausesOf);
  return [{ text: serialize(node), ...comparisonIn(node) }];
}

function comparisonIn(node: ASTNode): Omit<Clause, 'text'> | undefined {
  const compare = COMPARE[node.op];
  if (!compare && node.op !== 'in') return undefined;
  const [left, right] = node.args as [ASTNode, ASTNode];
  const field = fieldOf(left);
  const written = right.op === 'list' && !compare ? right.args : [right];
  const literals = written.flatMap((one) => literalOf(one) ?? []);
  if (!field || literals.length < written.length) return undefined;
  if (!compare) return { field, literals, accepts: (value) => literals.includes(value) };
  const [literal = ''] = literals;
  const orders = node.op !== '==' && node.op !== '!=';
  if (orders && typeof literal !== 'number') return undefined;
  const accepts = (value: Literal) => (!orders || typeof value === 'number') && compare(value, literal);
  return { field, literals, accepts };
}

function fieldOf(node: ASTNode): string | undefined {
  if (node.op === 'id') return node.args;
  const owner = node.op === '.' && fieldOf(node.args[0]);
  return owner ? `${owner}.${node.args[1]}` : undefined;
}

function literalOf({ op, args }: ASTNode): Literal | undefined {
  if (op !== 'value') return undefined;
  if (typeof args === 'bigint') return Number.isSafeInteger(Number(args)) ? Number(args) : undefined;
  return typeof args === 'string' || typeof args === 'number' || typeof args === 'boolean' ? args : undefined;
}

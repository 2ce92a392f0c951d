import type { ASTNode } from '@marcbachmann/cel-js';

/** Every node of a parsed condition. */
export function nodesOf(tree: unknown): ASTNode[] {
  if (Array.isArray(tree)) return tree.flatMap(nodesOf);
  if (typeof tree !== 'object' || tree === null || !('op' in tree)) return [];
  const node = tree as ASTNode;
  return [node, ...nodesOf(node.args)];
}

/** The fields that a condition reads from a variable: `amount`, for `args` in `args.amount > 5`. */
export function fieldsRead(tree: ASTNode, variable: string): string[] {
  return nodesOf(tree).flatMap((node) => {
    if (node.op !== '.' && node.op !== '[]') return [];
    const [owner, field] = node.args;
    if (owner.op !== 'id' || owner.args !== variable) return [];
    if (typeof field === 'string') return [field];
    return field.op === 'value' && typeof field.args === 'string' ? [field.args] : [];
  });
}

/** The fields that a condition asks after before it reads them: `cc`, for `has(args.cc)` and `"cc" in args`. */
export function fieldsGuarded(tree: ASTNode): string[] {
  return nodesOf(tree).flatMap((node) => {
    if (node.op === 'in' && node.args[0].op === 'value') return [String(node.args[0].args)];
    const subject = node.op === 'call' && node.args[0] === 'has' ? node.args[1][0] : undefined;
    return subject?.op === '.' ? [subject.args[1]] : [];
  });
}

/** A 64-bit id reaches a condition as the text of its digits, so it is compared with one as text. */
export function compareIdsAsText(tree: ASTNode): void {
  for (const node of nodesOf(tree)) {
    if (node.op !== '==' && node.op !== '!=' && node.op !== 'in') continue;
    if (!node.args.some(({ op }) => op === '.' || op === '[]' || op === 'id')) continue;
    for (const side of node.args.flatMap((one) => (one.op === 'list' ? one.args : one))) {
      if (side.op === 'value' && typeof side.args === 'bigint' && !Number.isSafeInteger(Number(side.args)))
        Object.assign(side, { args: String(side.args) });
    }
  }
}

/** The arguments that a condition takes for paths and tests with `startsWith`, which `..` defeats. */
export function pathsTestedByPrefix(tree: ASTNode): { path: string; prefix: string }[] {
  return nodesOf(tree).flatMap((node) => {
    if (node.op !== 'rcall' || node.args[0] !== 'startsWith') return [];
    const [, subject, [given]] = node.args;
    const path = nameOf(subject);
    const prefix = given?.op === 'value' ? String(given.args) : '';
    const isNamedSo = /(path|file|filename|dir|directory|folder)s?$|\.(source|destination|cwd)$/i.test(
      path ?? '',
    );
    const isRoute = /url|route/i.test(path ?? '');
    return path && !isRoute && (isNamedSo || /^(\.{0,2}\/\w|[a-z]:[\\/])/i.test(prefix))
      ? { path, prefix }
      : [];
  });
}

function nameOf(node: ASTNode): string | undefined {
  if (node.op === 'id') return node.args;
  const owner = node.op === '.' && nameOf(node.args[0]);
  return node.op === '.' && owner ? `${owner}.${node.args[1]}` : undefined;
}

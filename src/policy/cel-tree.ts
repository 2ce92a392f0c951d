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

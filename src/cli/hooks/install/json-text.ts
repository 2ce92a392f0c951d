import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  type Node,
  parseTree,
} from 'jsonc-parser';

/** Sets a value, indented as the rest of the text is. */
export function withValue(text: string, at: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return applyEdits(text, modify(text, at, value, { formattingOptions }));
}

const endOf = ({ offset, length }: Node) => offset + length;

function commaAfter(text: string, node: Node): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return scanner.getTokenOffset();
}

/** Takes out an item or a property, and one comma. `modify` would also take the comments around it. */
export function without(text: string, at: JSONPath): string {
  const tree = parseTree(text);
  const value = tree && findNodeAtLocation(tree, at);
  const item = value?.parent?.type === 'property' ? value.parent : value;
  const siblings = item?.parent?.children;
  if (!item || !siblings) return text;
  const beforeComma = item === siblings.at(-1) ? siblings.at(-2) : item;
  const comma = beforeComma ? [{ offset: commaAfter(text, beforeComma), length: 1, content: '' }] : [];
  // Its line goes with it, unless something else is on it.
  const isAlone = /^,?[ \t]*\r?\n/.test(text.slice(endOf(item)));
  const indent = (isAlone && /\r?\n[ \t]*$/.exec(text.slice(0, item.offset))?.[0].length) || 0;
  return applyEdits(text, [
    { offset: item.offset - indent, length: item.length + indent, content: '' },
    ...comma,
  ]);
}

/** Each later use of a key in an object. A host reads only the last, and an edit finds the first. */
export function repeatedKeys(object: Node | undefined): Node[] {
  const properties = (object?.type === 'object' && object.children) || [];
  const keys = properties.flatMap(({ children }) => children?.[0] ?? []);
  return keys.filter((key, index) => keys.findIndex(({ value }) => value === key.value) < index);
}

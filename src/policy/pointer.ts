/** What a JSON Pointer (RFC 6901) names in a value, or undefined. Nothing inherited is ever reached. */
export function valueAt(value: unknown, pointer: string): unknown {
  const [head, ...steps] = pointer.split('/');
  if (head !== '') return undefined;
  let found = value;
  for (const step of steps) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof found !== 'object' || found === null) return undefined;
    if (!Object.prototype.propertyIsEnumerable.call(found, key)) return undefined;
    found = (found as Record<string, unknown>)[key];
  }
  return found;
}

/** `*` matches any run of characters, dots included. Everything else matches itself. */
export function matchesPattern(pattern: string, name: string): boolean {
  const firstStar = pattern.indexOf('*');
  if (firstStar < 0) return pattern === name;
  const lastStar = pattern.lastIndexOf('*');
  const end = pattern.slice(lastStar + 1);
  if (!name.endsWith(end) || !name.startsWith(pattern.slice(0, firstStar))) return false;
  // The earliest place for each part leaves the most room for the rest, so nothing is tried twice.
  let from = firstStar;
  for (const part of pattern.slice(firstStar + 1, lastStar).split('*')) {
    const at = name.indexOf(part, from);
    if (at === -1) return false;
    from = at + part.length;
  }
  return from <= name.length - end.length;
}

/** An entry's name for a sentence. A pattern means nothing to an approver, so `mcp.*` is "a tool from mcp". */
export function toolInWords(entry: string): string {
  if (!entry.includes('*')) return entry;
  const family = entry.slice(0, Math.max(0, entry.lastIndexOf('.', entry.indexOf('*'))));
  return family ? `a tool from ${family}` : 'a tool';
}

export function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => matchesPattern(pattern, name));
}

/** Whether some name may match both. For two patterns it errs towards yes. */
export function mayOverlap(one: string, other: string): boolean {
  if (!one.includes('*') || !other.includes('*'))
    return matchesPattern(one, other) || matchesPattern(other, one);
  const [start = '', otherStart = ''] = [one, other].map((pattern) => pattern.slice(0, pattern.indexOf('*')));
  return start.startsWith(otherStart) || otherStart.startsWith(start);
}

import { distance } from 'fastest-levenshtein';

/** The known word that `word` is most likely a slip for. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  const plain = (text: string) => text.toLowerCase().replace(/[\s_-]/g, '');
  const letters = (text: string) => [...text].sort().join('');
  const typed = plain(word);
  let best: string | undefined;
  let least = typed.length < 6 ? 2 : 3;
  for (const candidate of known) {
    const meant = plain(candidate);
    const edits = distance(typed, meant);
    const slips = edits === 2 && letters(typed) === letters(meant) ? 1 : edits;
    if (slips < least) [best, least] = [candidate, slips];
  }
  return best;
}

/** The end of a message about an unknown word: the likely one, or else all of a short list. */
export function suggestion(word: string, known: readonly string[]): string {
  const meant = nearest(word, known);
  if (meant !== undefined) return `; did you mean "${meant}"?`;
  return known.length > 0 && known.length <= 20 ? `; choose from ${known.join(', ')}` : '';
}

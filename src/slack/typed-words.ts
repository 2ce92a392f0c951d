import type { Mentioned } from '../chat/platform.ts';

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };
const REFERENCE = /<([@#!]|https?:\/\/|mailto:|tel:)([^<>|]+)(?:\|([^<>]*))?>/g;

/** What a person typed, before Slack escaped it and turned names and addresses into references. */
export function typedWords(text: string): string {
  return text
    .replace(REFERENCE, (_, kind: string, target: string, label?: string) => unlink(kind, target, label))
    .replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity)
    .trim();
}

export const mentionedIn = (text: string): Mentioned[] =>
  [...text.matchAll(REFERENCE)]
    .filter(([, kind]) => kind === '@')
    .map(([reference, , user]) => ({ words: typedWords(reference), user }));

function unlink(kind: string, target: string, label: string | undefined): string {
  if (kind === '#') return `#${label || target}`;
  if (kind === '@' || kind === '!') return `@${(label || target).replace(/^@/, '')}`;
  const address = kind + target;
  if (!label) return address;
  // Slack links whatever looks like an address, such as the tool `refunds.create`.
  return label === target || label === address ? label : `${label} (${address})`;
}

/** Who may see something that an agent or a person wrote. */
export type Label =
  | { level: 'public' }
  | { level: 'workspace' }
  | { level: 'channel'; channel: string }
  | { level: 'approvers' }
  | { level: 'private'; person: string };

export const APPROVERS: Label = { level: 'approvers' };

const WIDEST_FIRST: Label['level'][] = ['public', 'workspace', 'channel', 'approvers', 'private'];

/** The label of something made from both. Two different channels share only the approvers. */
export function narrowest(one: Label, other: Label): Label {
  if (one.level === 'channel' && other.level === 'channel' && one.channel !== other.channel) return APPROVERS;
  return WIDEST_FIRST.indexOf(other.level) > WIDEST_FIRST.indexOf(one.level) ? other : one;
}

/** Equal for equal labels, and made of names from the config only. */
export function keyOf(label: Label): string {
  if (label.level === 'channel') return `channel:${label.channel}`;
  return label.level === 'private' ? `private:${label.person}` : label.level;
}

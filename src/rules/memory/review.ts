import type { Label } from '../../audience/label.ts';
import { userOf } from '../../config/agent-names.ts';
import type { Rulebook } from '../../config/rulebook.ts';
import { type Memory, REVIEW_AFTER_MS } from './memory.ts';

/** Its owner says that it still holds. */
export const confirmed = (memory: Memory, now: number): Memory => ({
  ...memory,
  confirmedAt: now,
  reviewAt: now + REVIEW_AFTER_MS,
  raised: false,
});

/** The owner's own words, as a new record with the old one's scope and expiry. */
export const corrected = (old: Memory, ref: string, text: string, now: number): Memory => ({
  ...confirmed(old, now),
  ...{ ref, text, supersedes: old.ref, author: 'owner', source: null, task: null, createdAt: now },
});

/** The labels that its owner may give it, narrowest first. */
export function labelsFor(rulebook: Rulebook, { agent, owner, sensitive }: Memory): Label[] {
  const own: Label = { level: 'private', person: owner };
  if (sensitive) return [own];
  // No wider label would take it beyond its person's own agent.
  if (userOf(agent)) return [own, { level: 'approvers' }];
  const { channel: home, channels = [] } = rulebook.agent(agent) ?? {};
  const named = [...new Set([home, ...channels])].filter((channel) => channel !== undefined);
  return [
    own,
    { level: 'approvers' },
    ...named.map((channel): Label => ({ level: 'channel', channel })),
    { level: 'workspace' },
    { level: 'public' },
  ];
}

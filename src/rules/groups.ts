import { hash } from 'node:crypto';
import { type CallHead, isOpen } from './calls/call.ts';

/**
 * Calls or tasks that are alike in all that a list, a count or a control goes by. SQL counts them, and a rule
 * that is asked about the oldest has answered for them all.
 */
export interface Group<Row> {
  likeness: string;
  count: number;
  oldest: Row;
}

/**
 * Stored with each call, since SQL would take seconds to read this from the JSON of a hundred thousand. It has
 * nothing that an agent writes, so the config alone bounds the number of groups.
 */
export function likenessOf(call: CallHead): string | null {
  const { agent, state, terms, progress } = call;
  if (!isOpen(call) && state !== 'cancelled') return null;
  const { snapshot, tool, channel, owner, runBy, crowded } = terms;
  const { label, ask, votes, sent, stopped, checking, result, because } = progress;
  const alike = [
    [agent, state, channel, owner, snapshot.data_label, label],
    [tool?.name, tool?.credential, runBy, snapshot.approval_mode],
    [ask, votes.map(({ person, vote }) => [person, vote]), crowded, sent],
    [stopped, checking, result?.check?.passed, state === 'cancelled' && because],
  ];
  return hash('sha1', JSON.stringify(alike), 'base64url');
}

export const countOf = (groups: readonly { count: number }[]): number =>
  groups.reduce((sum, { count }) => sum + count, 0);

/** Sorts as calls and tasks are listed, so a page starts after one however many have ended since. */
export const cursorOf = ({ createdAt, ref }: Pick<CallHead, 'createdAt' | 'ref'>): string =>
  `${createdAt}-${ref}`;

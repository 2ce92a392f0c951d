import { sentenceOfNote } from '../../client/note.ts';
import type { CallRecord } from '../../wire/calls.ts';
import type { Input } from './hosts.ts';

/** What the model should hear about a call that may run. */
export const contextOf = (permit: CallRecord, edited: Input | undefined): string[] => [
  ...(edited ? [`An approver changed this call’s input to ${JSON.stringify(edited)}`] : []),
  ...(permit.note ? [sentenceOfNote(permit.note)] : []),
];

/** Which person is behind a permit, in a sentence. Undefined if a rule alone allowed the call. */
export function approvalOf({ votes, snapshot }: CallRecord, edited: Input | undefined): string | undefined {
  const approvers = votes.map(({ person }) => person).join(' and ');
  if (approvers || edited) return `${approvers || 'An approver'} approved it in Signoff.`;
  return snapshot.approval_mode === 'grant' ? 'An approver allowed such calls in Signoff.' : undefined;
}

import { digestOf } from '../../policy/digest.ts';
import type { CallDocument } from '../../wire/calls.ts';
import type { Call } from './call.ts';

/** With the fingerprint, this tells the same call from another once their text is gone. */
export const digestOfRemarks = ({ summary, plan }: Pick<CallDocument, 'summary' | 'plan'>): string =>
  digestOf({ summary, plan });

/** A large call that policy denied. Nobody will review or run it, and an agent can send any number of them. */
export function withoutText(call: Call, sent: CallDocument): Call {
  const { call_id, dot_id, tool, task_id } = call.document;
  return {
    ...call,
    document: { call_id, dot_id, tool, args: {}, task_id },
    terms: { ...call.terms, omitted: digestOfRemarks(sent) },
    progress: { ...call.progress, because: 'It was large, so its arguments, summary and plan were not kept' },
  };
}

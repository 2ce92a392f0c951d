import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { isObject } from '../policy/subschemas.ts';
import { type Call, kindOf } from '../rules/calls/call.ts';
import { noteOf } from '../rules/calls/record.ts';

const AGAIN = 'Call this tool again with exactly the same arguments';

const WAITING = {
  approval: 'Waiting for approval. A person has been asked, and nothing has run yet.',
  handoff:
    'This call will not be run. A person has been asked to do it instead, and has yet to say whether they did.',
  question: 'Waiting for an answer. A person has been asked.',
};

const text = (words: string) => ({ type: 'text' as const, text: words });

/** An error, so that no model takes it for the tool's own answer. */
export const refusal = (...sentences: (string | undefined | false)[]): CallToolResult => ({
  isError: true,
  content: [text(sentences.filter(Boolean).join(' '))],
});

/** For a call that has not ended. `obstacle` says what keeps an allowed one from running. */
export function notYet({ state, terms }: Call, obstacle?: string): CallToolResult {
  if (state === 'pending') {
    return refusal(
      WAITING[kindOf({ terms })],
      `${AGAIN} to go on waiting; nobody is asked twice.`,
      `The request expires at ${terms.snapshot.expires_at}.`,
    );
  }
  if (state === 'allowed') return refusal('Allowed, but not run yet.', obstacle, `${AGAIN} later to run it.`);
  return refusal('The tool is still running.', `${AGAIN} to get its result; it will not run twice.`);
}

export const cutOff = (): CallToolResult =>
  refusal('No answer came from Signoff. The tool may have run.', `${AGAIN} to learn what became of it.`);

/** What the model is told of a call that has ended. `output` is what the tool itself answered. */
export function answerTo(first: Call, last: Call, output: CallToolResult | undefined): CallToolResult {
  const answer = outcomeOf(last, output);
  const edit = describeEdit(first.document.args, last.document.args);
  const note = noteOf(last);
  if (!edit && !note) return answer;
  const remarks = [edit, note && `Note from the approver: ${note}`].flatMap((words) =>
    words ? text(words) : [],
  );
  const { content, structuredContent: data } = answer;
  // Where there is structured content, some clients show the model nothing else.
  const structuredContent =
    data === undefined
      ? undefined
      : { ...(isObject(data) ? data : { result: data }), signoff_edit: edit, signoff_note: note };
  return { ...answer, content: [...content, ...remarks], structuredContent };
}

function outcomeOf({ state, terms, progress }: Call, output: CallToolResult | undefined): CallToolResult {
  const because = progress.because && `${progress.because}.`;
  const warned = (warning: string) => ({
    isError: true,
    content: [...refusal(warning, because).content, ...(output?.content ?? [])],
  });
  switch (state) {
    case 'completed':
    case 'verified':
      if (progress.result?.check?.passed === false)
        return warned('The tool returned, but its effect is in doubt.');
      return output ?? { content: [text('The call succeeded.')] };
    case 'failed':
      return output ? { ...output, isError: true } : refusal('The call failed.', because);
    case 'unknown':
      return warned('The outcome is unknown: the call may have had its effect. Check before you repeat it.');
    case 'denied': {
      const person = progress.votes.find(({ vote }) => vote === 'deny')?.person;
      const errors = terms.errors?.filter(({ path }) => path !== '/tool') ?? [];
      const kind = kindOf({ terms });
      if (person && kind !== 'approval')
        return refusal(
          `${person} ${kind === 'handoff' ? 'is not doing this' : 'chose not to answer'}.`,
          'Do not repeat this call.',
        );
      return refusal(
        person ? `Denied by ${person}.` : `Denied: ${progress.because ?? terms.reason}.`,
        ...errors.map(({ path, message }) => `${path} ${message}.`),
        'Nothing ran.',
        errors.length === 0 && 'Do not repeat this call or work around it.',
      );
    }
    case 'handed_off':
      return {
        isError: true,
        content: [
          text(
            `This call was not run, because a person does it instead (${terms.reason}). ${because ?? ''} Do not repeat it.`,
          ),
          ...(output?.content ?? []),
        ],
      };
    default:
      return refusal(
        `The call ${state === 'expired' ? 'expired' : `was ${state}`}.`,
        because,
        'Nothing ran.',
      );
  }
}

function describeEdit(asked: Record<string, unknown>, edited: Record<string, unknown>): string | undefined {
  const changes = Object.keys({ ...asked, ...edited })
    .filter((key) => !isDeepStrictEqual(asked[key], edited[key]))
    .map((key) =>
      Object.hasOwn(edited, key) ? `${key} is now ${JSON.stringify(edited[key])}` : `${key} was removed`,
    );
  if (changes.length === 0) return undefined;
  return `An approver edited your arguments, and this answer is for the edited call: ${changes.join('; ')}.`;
}

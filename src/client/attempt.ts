import type { CallRecord, CallState, Outcome, SubmitRequest } from '../wire/calls.ts';
import { isRefusal, type Link, LONG_POLL_SECONDS, type SignoffError } from './link.ts';
import { sentenceOfNote } from './note.ts';

/** What the model is told in place of a tool's own result. */
export interface Notice {
  /** The call's state, or the code with which it was refused. */
  signoff: CallState | SignoffError['code'];
  message: string;
  /** From the person who answered. */
  note?: string;
  /** What was reported when the call ran. */
  evidence?: unknown;
}

export type Answer = { permit: CallRecord } | { notice: Notice; record?: CallRecord };

interface Waiting {
  signal?: AbortSignal | undefined;
  /** Whether the caller can run a call that has taken this one's place. If not, it is awaited but not claimed. */
  canRun?(replacement: CallRecord): boolean;
}

const GIVE_UP_MS = 3_000;

export const callPath = (callId: string): string => `/v1/calls/${encodeURIComponent(callId)}`;

/** One attempt to run one call, under a claim id that no other attempt has. */
export class Attempt {
  constructor(
    private readonly link: Link,
    /** The call as it now stands, which after an edit is not the one that was submitted. */
    public request: Omit<SubmitRequest, 'claim_id'>,
    readonly claimId: string,
  ) {}

  /** Submits, waits and claims. Only a `permit` allows running, and with its arguments only. */
  async obtain({ signal, canRun = () => true }: Waiting): Promise<Answer> {
    const read = (callId: string) => this.link.send<CallRecord>('GET', callPath(callId), { signal });
    let claims = true;
    // The first request is not held, so that a wrong address shows at once.
    for (let wait = 0; ; wait = LONG_POLL_SECONDS) {
      let record: CallRecord;
      try {
        const body = { ...this.request, claim_id: claims ? this.claimId : undefined };
        record = await this.link.send<CallRecord>('POST', '/v1/calls', { body, wait, signal });
        if (claims && record.state === 'running' && record.run_by === 'agent') return { permit: record };
      } catch (error) {
        if (!isAboutTheCall(error)) throw error;
        if (error.code === 'run_by_signoff' && claims) {
          claims = false;
          continue;
        }
        const stored = await read(this.request.call_id).catch(() => undefined);
        if (!stored || ![stored.state, 'claimed'].includes(error.code))
          return { notice: { signoff: error.code, message: `This call was not run. ${error.message}` } };
        record = stored;
      }

      const isSignoffs = record.run_by === 'signoff' && ['allowed', 'running'].includes(record.state);
      if (record.superseded_by) {
        const replacement = await read(record.superseded_by);
        this.request = { ...replacement.call, lease: this.request.lease, session: this.request.session };
        claims = canRun(replacement);
      } else if (record.state !== 'pending' && !record.waiting && !isSignoffs)
        return { notice: noticeOf(record), record };
    }
  }

  /** Frees a call that will not be run after all. It may have been claimed by a request whose answer was lost. */
  async giveUp({ withdraw }: { withdraw: boolean }): Promise<void> {
    const { link, request, claimId } = this;
    const signal = AbortSignal.timeout(GIVE_UP_MS);
    const claim = { call_id: request.call_id, claim_id: claimId };
    // A refusal means that there was nothing to free, and what cannot be freed now expires.
    if (withdraw) await link.send('DELETE', callPath(request.call_id), { signal }).catch(() => {});
    await report(link, claim, 'failed', 'It was given up before it started.', signal).catch(() => {});
  }
}

/** Evidence that the server cannot take is dropped, so that the outcome still lands. */
export async function report(
  link: Link,
  { call_id, claim_id }: { call_id: string; claim_id: string },
  outcome: Outcome,
  evidence: unknown,
  signal?: AbortSignal,
): Promise<void> {
  const send = (body: unknown) => link.send('POST', `${callPath(call_id)}/result`, { body, signal });
  await send({ claim_id, outcome, evidence }).catch((error) => {
    if (!isRefusal(error, 400, 413) && !(error instanceof TypeError)) throw error;
    return send({ claim_id, outcome });
  });
}

/** The model can act on these. Any other error is the programmer's or the operator's to mend. */
const isAboutTheCall = (error: unknown): error is SignoffError =>
  isRefusal(error, 400, 409, 413, 429, 502) &&
  !['invalid_request', 'call_id_reused', 'misconfigured'].includes(error.code);

function noticeOf(record: CallRecord): Notice {
  const { state, note, result } = record;
  const sentences = [sentenceOf(record), note && sentenceOfNote(note)];
  return {
    signoff: state,
    message: sentences.filter(Boolean).join(' '),
    ...(note && { note }),
    ...(result?.evidence !== undefined && { evidence: result.evidence }),
  };
}

function sentenceOf({
  state,
  state_reason,
  decision,
  votes,
  errors = [],
  run_by,
  snapshot,
}: CallRecord): string {
  const because = state_reason ? ` ${state_reason}.` : '';
  switch (state) {
    case 'denied': {
      const person = votes.find(({ vote }) => vote === 'deny')?.person;
      if (person && snapshot.approval_mode === 'question') return `${person} chose not to answer.`;
      if (person && snapshot.approval_mode === 'handoff')
        return `This call was left for a person to do, and ${person} is not doing it. Do not try another way to do the same.`;
      if (person)
        return `${person} denied this call, so it was not run. Do not try another way to do the same.`;
      if (because) return `This call was denied and not run.${because}`;
      const faults = errors.flatMap(({ path, message }) => (path === '/tool' ? [] : ` ${path} ${message}.`));
      return `This call was denied and not run: ${decision.reason}.${faults.join('')}`;
    }
    case 'handed_off':
      return `This call was not run, because a person does it instead: ${decision.reason}.${because}`;
    case 'running':
      return 'Another attempt is running this call. Do not repeat it.';
    case 'completed':
    case 'verified':
      return run_by === 'signoff'
        ? `Signoff ran this call.${because}`
        : 'This call has already run, so it was not run again.';
    case 'failed':
      return `This call was tried and failed.${because}`;
    case 'unknown':
      return `This call may or may not have had its effect.${because} Do not repeat it: a person will check.`;
    default:
      return `This call was not run: it is ${state}.${because}`;
  }
}

import type { CallRecord, Outcome } from '../wire/calls.ts';
import type { AskArguments } from '../wire/questions.ts';
import type { SessionDocument } from '../wire/sessions.ts';
import { type Answer, Attempt, callPath, type Notice, report } from './attempt.ts';
import { isObject, type Link, messageOf, SignoffError } from './link.ts';
import { resultWithNote } from './note.ts';

export interface ToolCall<Args extends object = Record<string, unknown>> {
  tool: string;
  args: Args;
  /** The same id never runs twice, in any process. Unset, each call is a new one. */
  call_id?: string | undefined;
  /** Why the agent wants this, for the approver. */
  summary?: string | undefined;
  /** What would change. */
  plan?: unknown;
  /** The coding session that makes it, which Signoff keeps as a task. */
  session?: SessionDocument | undefined;
}

/** The answer is a text, or with a `schema` an object. */
export type Answered<Answer = unknown> = { answer: Answer; by: string };

export interface Question extends AskArguments {
  /** The same id is never asked twice, so a worker that takes over gets the same answer. */
  call_id?: string | undefined;
}

export interface RunOptions<Result> {
  /** Ends the wait. It does not interrupt a function that has started. */
  signal?: AbortSignal | undefined;
  /** What to put on record of the function's result. By default, nothing. */
  evidence?: ((result: Result) => unknown) | undefined;
  /**
   * Makes what is returned when a person approved with a note. By default an object gains `signoff_note`,
   * and a text a last paragraph.
   */
  withNote?: ((result: Result, note: string) => Result) | undefined;
}

export interface GuardOptions<Args, Result> extends Omit<RunOptions<Result>, 'signal'> {
  summary?(args: Args): string;
  plan?(args: Args): unknown;
}

/** Throw this from a guarded function that is certain to have changed nothing. */
export class NoEffectError extends Error {
  override readonly name = 'NoEffectError';
}

export const isNotice = (result: unknown): result is Notice =>
  isObject(result) && typeof result.signoff === 'string' && typeof result.message === 'string';

/** The task that calls are made in. */
export interface Within {
  task_id: string;
  lease: string;
  signal: AbortSignal;
  /** Hears each refusal, which may be the first news of a pause. */
  hear(code: Notice['signoff']): void;
}

const LONGEST_ERROR = 1_000;

export class Calls {
  constructor(
    protected readonly link: Link,
    private readonly within?: Within,
  ) {}

  /**
   * Wraps a tool's function so that it runs only once Signoff permits it. The wrapper finds the tool call's id
   * and abort signal in what the Vercel AI SDK, OpenAI Agents or LangChain pass after the arguments.
   *
   * @example
   * const refund = signoff.guard('refunds.create', createRefund);
   */
  guard<Args extends object, Result, Context extends unknown[] = unknown[]>(
    tool: string,
    fn: (args: Args, ...context: Context) => Result,
    { summary, plan, ...options }: GuardOptions<Args, Awaited<Result>> = {},
  ): (args: Args, ...context: [...Context, ...unknown[]]) => Promise<Awaited<Result> | Notice> {
    return async (args, ...context): Promise<Awaited<Result> | Notice> => {
      const { call_id, signal } = hintsIn(context);
      const call = { tool, args, call_id, summary: summary?.(args), plan: await plan?.(args) };
      const run = (approved: Args) => fn(approved, ...(context as unknown[] as Context));
      return this.run(call, run, { ...options, signal });
    };
  }

  /** Runs `fn` once if the call is permitted, with the arguments as they were approved. */
  async run<Args extends object, Result>(
    call: ToolCall<Args>,
    fn: (args: Args, record: CallRecord) => Result,
    { signal: own, evidence, withNote }: RunOptions<Awaited<Result>> = {},
  ): Promise<Awaited<Result> | Notice> {
    const claim_id = crypto.randomUUID();
    const answer = await this.#obtain(call, claim_id, own);
    if ('notice' in answer) return answer.notice;

    const claim = { call_id: answer.permit.call.call_id, claim_id };
    // Whatever becomes of the report, the caller is owed what the function did.
    const tell = (outcome: Outcome, shown: unknown) =>
      report(this.link, claim, outcome, shown).catch((error) =>
        this.link.warn(`Signoff did not take the result of ${claim.call_id}: ${messageOf(error)}`),
      );
    let result: Awaited<Result>;
    try {
      result = await fn(answer.permit.call.args as Args, answer.permit);
    } catch (error) {
      await tell(
        error instanceof NoEffectError ? 'failed' : 'unknown',
        messageOf(error).slice(0, LONGEST_ERROR),
      );
      throw error;
    }
    await tell('succeeded', await this.#evidenceOf(result, evidence));
    const { note } = answer.permit;
    return note ? this.#withNote(result, note, withNote) : result;
  }

  /**
   * Asks a person, and waits. Without an answer, as when the question expires, it gives a notice that says why.
   *
   * @example
   * const reply = await signoff.ask({ question: 'Which invoice?', choices: ['INV-1', 'INV-2'] });
   * if (!isNotice(reply)) console.log(`${reply.by} chose ${reply.answer}`);
   */
  async ask<Given = string>(
    question: string | Question,
    { signal }: { signal?: AbortSignal | undefined } = {},
  ): Promise<Answered<Given> | Notice> {
    const { call_id, ...args }: Question = typeof question === 'string' ? { question } : question;
    const answer = await this.#obtain({ tool: 'signoff.ask', args, call_id }, crypto.randomUUID(), signal);
    if (!('notice' in answer)) throw new SignoffError('misconfigured', 'This server takes no questions.');
    const { notice } = answer;
    return notice.signoff === 'completed' && notice.evidence ? (notice.evidence as Answered<Given>) : notice;
  }

  /** Submits a call without waiting or claiming. Its record permits nothing. */
  submit<Args extends object>(call: ToolCall<Args>): Promise<CallRecord> {
    return this.link.send('POST', '/v1/calls', { body: this.#requestOf(call), signal: this.within?.signal });
  }

  /** Submits a call and says whether it went to a person. The answer stays the same once they have decided. */
  async asks<Args extends object>(call: ToolCall<Args>): Promise<boolean> {
    return ['person', 'quorum'].includes((await this.submit(call)).snapshot.approval_mode);
  }

  readCall(callId: string): Promise<CallRecord> {
    return this.link.send('GET', callPath(callId));
  }

  withdraw(callId: string): Promise<CallRecord> {
    return this.link.send('DELETE', callPath(callId));
  }

  async #obtain(call: ToolCall<object>, claimId: string, own: AbortSignal | undefined): Promise<Answer> {
    const signal = AbortSignal.any([own, this.within?.signal].filter((one) => one !== undefined));
    signal.throwIfAborted();
    const attempt = new Attempt(this.link, this.#requestOf(call), claimId);
    // A call with an id of the caller's stays open, for the attempt that comes back to it.
    const giveUp = () => attempt.giveUp({ withdraw: call.call_id === undefined });
    const answer = await attempt.obtain({ signal }).catch(async (error) => {
      if (signal.aborted) await giveUp();
      throw error;
    });
    if ('notice' in answer && !answer.record) this.within?.hear(answer.notice.signoff);
    if (signal.aborted || ('notice' in answer && !answer.record)) await giveUp();
    signal.throwIfAborted();
    return answer;
  }

  #requestOf({ tool, args, call_id = crypto.randomUUID(), summary, plan, session }: ToolCall<object>) {
    const { task_id, lease } = this.within ?? {};
    // A copy, so that each repeat of the request is the same call.
    return {
      call_id,
      tool,
      args: JSON.parse(JSON.stringify(args ?? {})),
      summary,
      plan,
      task_id,
      lease,
      session,
    };
  }

  /** The function has run, so nothing here may throw. */
  #withNote<Result>(result: Result, note: string, own: RunOptions<Result>['withNote']): Result {
    try {
      if (own) return own(result, note);
      const noted = resultWithNote(result, note);
      if (noted !== undefined) return noted as Result;
      this.link.warn('This kind of result cannot carry the approver’s note. Pass withNote to hand it on.');
    } catch (error) {
      this.link.warn(`The withNote function threw: ${messageOf(error)}`);
    }
    return result;
  }

  async #evidenceOf<Result>(result: Result, evidence: RunOptions<Result>['evidence']): Promise<unknown> {
    try {
      return await evidence?.(result);
    } catch (error) {
      return this.link.warn(`The evidence function threw: ${messageOf(error)}`);
    }
  }
}

function hintsIn(context: unknown[]): { call_id: string | undefined; signal: AbortSignal | undefined } {
  const holders = context.filter(isObject);
  const ids = holders.flatMap(({ call_id, toolCallId, toolCall }) => [
    call_id,
    toolCallId,
    // OpenAI Agents has both, and its `id` names the response item.
    isObject(toolCall) && (toolCall.callId ?? toolCall.id),
  ]);
  const signals = holders.flatMap(({ signal, abortSignal }) => [signal, abortSignal]);
  return {
    call_id: ids.find((id): id is string => typeof id === 'string' && id !== ''),
    signal: signals.find((signal) => signal instanceof AbortSignal),
  };
}

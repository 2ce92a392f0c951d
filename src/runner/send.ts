import { setTimeout as after } from 'node:timers/promises';
import type { Tool } from '../config/catalog.ts';
import { type Attempt, confirmRun, retryRun } from '../operations/calls/run.ts';
import type { Core } from '../operations/core/core.ts';
import { digestOf } from '../policy/digest.ts';
import type { Call } from '../rules/calls/call.ts';
import { pauseBeforeRetry } from '../rules/calls/run.ts';
import { Problem } from '../wire/problems.ts';
import { resolveCredential } from './credentials.ts';
import { LoginExpired, NoAnswer, NotSent } from './errors.ts';
import { runOverHttp } from './http.ts';
import { planOf, requirePrecondition } from './reads.ts';

/** A try ends this long before its claim does, so that its own account is stored first. */
const marginOf = ({ timeout }: Tool): number => Math.min(1_000, timeout / 4);
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs a claimed call once. A throw counts as unknown, unless it is a `NotSent`. */
export type Execute = (call: Call, tool: Tool, signal: AbortSignal) => Promise<Attempt>;

export const hasPlan = ({ document }: Call, plan: unknown): boolean =>
  digestOf(plan) === digestOf(document.plan);

/** The tries at one claimed call. */
export class Sending {
  constructor(
    private readonly core: Core,
    private call: Call,
    private readonly tool: Tool,
    private readonly execute: Execute | undefined,
  ) {}

  async start(): Promise<Attempt> {
    return this.goOn(await this.#try());
  }

  /** Tries again while the outcome is unknown and that is safe. A later refusal says nothing of an earlier try. */
  async goOn(earlier: Attempt): Promise<Attempt> {
    const { core, tool } = this;
    const pause = pauseBeforeRetry(this.call, tool);
    if (earlier.outcome !== 'unknown' || pause === undefined) return earlier;
    try {
      this.call = await retryRun(core, this.call, pause + tool.timeout);
    } catch (error) {
      if (error instanceof Problem) return earlier;
      throw error;
    }
    await after(pause);
    const next = await this.#try();
    if (next.outcome !== 'failed') return this.goOn(next);
    const because = `${earlier.because ?? 'No result came'}. ${next.because ?? 'A further try was refused'}`;
    return { ...earlier, because, loginExpired: next.loginExpired };
  }

  async #try(): Promise<Attempt> {
    const { core, call, tool, execute } = this;
    const confirm = () => confirmRun(core, call);
    try {
      if (call.progress.retries) {
        await confirm();
        if (tool.dry_run && !hasPlan(call, await planOf(core, call, tool)))
          throw new NotSent('The plan has changed');
      }
      await requirePrecondition(core, call, tool);
      const left = (call.progress.claim?.endsAt ?? 0) - core.store.now() - marginOf(tool);
      const signal = AbortSignal.timeout(Math.min(Math.max(0, Math.floor(left)), LONGEST_TIMER_MS));
      if (!execute && tool.http) return await runOverHttp(core, call, tool, tool.http, signal, confirm);
      if (!execute) throw new NotSent('Nothing on this server runs the tool');
      if (tool.credential) await resolveCredential(core, tool.credential);
      // Otherwise nothing has been waited for since the claim.
      if (tool.credential || tool.precondition || call.progress.retries) await confirm();
      return await execute(call, tool, signal).catch((err) => {
        if (err instanceof NotSent) throw err;
        core.log.warn({ err, call: call.ref }, 'A tool gave no result');
        throw new NoAnswer(signal.aborted ? 'No answer came in time' : 'The tool gave no result');
      });
    } catch (error) {
      if (error instanceof NoAnswer) return { outcome: 'unknown', because: error.message };
      return notSent(error, call.progress.retries ? 'it was not sent again' : undefined);
    }
  }
}

/** The attempt that a refusal amounts to. Anything else is thrown on. */
export function notSent(error: unknown, consequence = 'it did not run'): Attempt {
  if (!(error instanceof NotSent || error instanceof Problem)) throw error;
  const because = `${error.message.replace(/\.$/, '')}, so ${consequence}`;
  return { outcome: 'failed', because, loginExpired: error instanceof LoginExpired };
}

import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { admitted } from '../operations/authenticate.ts';
import { awaitCall } from '../operations/calls/read.ts';
import { hasEnded, Unanswered } from '../operations/calls/unanswered.ts';
import { withdrawCall } from '../operations/calls/withdraw.ts';
import { refreshCall } from '../operations/commit/facts.ts';
import type { Core } from '../operations/core/core.ts';
import { topics, type Wait } from '../operations/core/signals.ts';
import { Queues } from '../operations/queues.ts';
import { within } from '../operations/within.ts';
import { type Call, isInFlight, isWrite } from '../rules/calls/call.ts';
import { fingerprintOf } from '../rules/calls/judge.ts';
import type { Caller } from '../rules/facts.ts';
import type { Runner } from '../runner/index.ts';
import { found, Problem } from '../wire/problems.ts';
import { answerTo, notYet } from './answers.ts';
import { DEFAULT_WAIT_SECONDS } from './limits.ts';
import type { Reporter } from './progress.ts';
import { outputOf } from './results.ts';
import type { Upstreams } from './upstreams.ts';

/** One `tools/call` of one client. */
export interface Exchange {
  caller: Caller;
  tool: string;
  args: Record<string, unknown>;
  /** How long it waits for a person. */
  waitMs: number;
  reporter: Reporter | undefined;
  /** Told when it begins to wait for a person. */
  onWait(): void;
  /** Fires when the client has given up. `lookAgain` makes sure of that after a wait. */
  gone: AbortSignal;
  lookAgain(): Promise<void>;
}

/** The call that a request made or joined. */
interface Attachment {
  first: Call;
  /** The call has waited for a person, or for this retry, so any identical request may have it. */
  owed: boolean;
}

interface Standstill {
  call: Call;
  /** Why an allowed call could not be run. */
  obstacle?: string | undefined;
}

/** Takes a client's request as far as it will go while the client is there, and remembers what is still owed. */
export class Exchanges {
  readonly #unanswered: Unanswered;
  /** By fingerprint. Identical requests look and submit one after the other, so that they put one card before people. */
  readonly #queues = new Queues();
  readonly #runs = new Set<Promise<unknown>>();

  constructor(
    private readonly core: Core,
    private readonly runner: Runner,
    private readonly upstreams: Upstreams,
  ) {
    this.#unanswered = new Unanswered(core);
  }

  async call(exchange: Exchange): Promise<CallToolResult> {
    const fingerprint = fingerprintOf(exchange.caller.agent, exchange);
    const arrived = this.core.store.now();
    const attachment = await this.#queues.add(fingerprint, () =>
      this.#attach(exchange, fingerprint, arrived),
    );
    const isOwn = !attachment.owed;
    try {
      return await this.#answer(exchange, attachment);
    } finally {
      if (isOwn) this.#unanswered.leave(attachment.first);
    }
  }

  /** Resolves when no tool is running, whether or not its client is still there. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#runs);
  }

  /**
   * A write that a rule allows is noted before it runs, so that its retry finds it after a crash. While its client
   * waits, here or on another replica, the same call is no retry.
   */
  async #attach(
    { caller, tool, args, gone }: Exchange,
    fingerprint: string,
    arrived: number,
  ): Promise<Attachment> {
    const earlier = await this.#unanswered.find(caller.agent, fingerprint, arrived, gone);
    if (earlier) {
      await admitted(this.core, caller);
      return { first: earlier, owed: true };
    }
    if (gone.aborted) throw new Problem('cancelled', 'The request was given up.');
    const request = { call_id: `mcp-${randomUUID()}`, tool, args };
    const { call } = await this.runner.submit(caller, request, { gateway: true });
    const owed = call.state === 'pending';
    if (owed) await this.#unanswered.keep(call);
    else if (call.state === 'allowed' && isWrite(call)) await this.#unanswered.attend(call, gone);
    return { first: call, owed };
  }

  async #answer(exchange: Exchange, attachment: Attachment): Promise<CallToolResult> {
    const { caller, gone } = exchange;
    const { call, obstacle } = await this.#pursue(exchange, attachment);
    const { first, owed } = attachment;

    if (hasEnded(call) && !gone.aborted) {
      if (owed) await admitted(this.core, caller);
      const answer = answerTo(first, call, await outputOf(this.#unanswered, call));
      const noted = owed || this.#unanswered.isAttended(first);
      if (noted && !gone.aborted) await this.#note('answered', first);
      return answer;
    }
    if (!owed) await this.#note(call.state === 'allowed' || call.progress.claim ? 'keep' : 'answered', first);
    return notYet(call, obstacle);
  }

  #note(verb: 'keep' | 'answered', first: Call): Promise<void> {
    return this.#queues.add(first.terms.fingerprint, () => this.#unanswered[verb](first));
  }

  async #pursue(exchange: Exchange, attachment: Attachment): Promise<Standstill> {
    const { gone, waitMs, reporter } = exchange;
    const began = performance.now();
    const until = (ms: number) => ({ ms: Math.max(1, began + ms - performance.now()), signal: gone });
    // A short wait for people does not cut short a tool that is under way.
    const forTool = () => until(Math.max(waitMs, DEFAULT_WAIT_SECONDS * 1_000));
    for (let call = attachment.first; ; ) {
      call = await this.#unanswered.latest(call);
      if (hasEnded(call)) return { call };
      if (call.state === 'pending') {
        // A call that a rule allowed has been put to a person after all.
        if (!attachment.owed) await this.#unanswered.keep(attachment.first);
        attachment.owed = true;
        reporter?.say('Waiting for approval');
        exchange.onWait();
        call = await awaitCall(this.core, call.ref, until(waitMs));
        if (call.state === 'pending') return { call };
      } else if (call.state === 'allowed') {
        const run = await this.#run(exchange, call, attachment.owed, forTool);
        call = run.call;
        if (call.state === 'allowed' || run.unfinished) return run;
      } else {
        const { ref } = call;
        call = await this.core.signals.until([topics.call(ref)], forTool(), () => this.#read(ref), hasEnded);
        if (isInFlight(call)) return { call };
      }
    }
  }

  /** Once a tool has begun it is left to finish: stopping a write half way would make its outcome unknown. */
  async #run(
    exchange: Exchange,
    call: Call,
    owed: boolean,
    wait: () => Wait,
  ): Promise<Standstill & { unfinished?: true }> {
    const { caller, gone, reporter } = exchange;
    const { ref } = call;
    try {
      await this.upstreams.prepare(call);
      if (owed) await exchange.lookAgain();
      if (gone.aborted)
        return { call: owed ? call : await withdrawCall(this.core, caller, call.document.call_id) };

      if (reporter) this.upstreams.listeners.set(ref, reporter.relay);
      const run = this.runner.run(ref, gone).finally(() => this.#runs.delete(run));
      this.#runs.add(run);
      const ended = await within(wait().ms, run, gone);
      return ended ? { call: ended } : { call: await this.#read(ref), unfinished: true };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return { call: await this.#read(ref), obstacle: error.message };
    } finally {
      this.upstreams.listeners.delete(ref);
    }
  }

  async #read(ref: string): Promise<Call> {
    return found(await refreshCall(this.core, ref), 'call');
  }
}

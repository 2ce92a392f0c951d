import { AsyncLocalStorage } from 'node:async_hooks';
import type { ElicitRequest, ElicitResult } from '@modelcontextprotocol/client';
import { askFor } from '../operations/calls/ask.ts';
import type { Core } from '../operations/core/core.ts';
import { scrubbed } from '../operations/secrets.ts';
import type { Call } from '../rules/calls/call.ts';
import { Problem } from '../wire/problems.ts';
import type { Answered } from '../wire/questions.ts';

/** A call that a server is working on, and what ends the wait for it. */
export interface UnderWay {
  call: Call;
  signal: AbortSignal;
}

/**
 * The calls that one server is working on. A question that comes on a call's own HTTP stream, or in its
 * `input_required` result, is that call's. The async context carries that to the SDK's handler.
 */
export class CallsUnderWay {
  readonly #all = new Set<UnderWay>();
  readonly #current = new AsyncLocalStorage<UnderWay | undefined>();

  get size(): number {
    return this.#all.size;
  }

  /** Following a context slows every promise in the process, so it is done only while a server may ask. */
  async run<T>(work: UnderWay, mayAsk: boolean, request: () => Promise<T>): Promise<T> {
    this.#all.add(work);
    try {
      return await (mayAsk ? this.#current.run(work, request) : request());
    } finally {
      this.#all.delete(work);
      if (this.#all.size === 0) this.#current.disable();
    }
  }

  onBehalfOf<T>(signal: AbortSignal | undefined, ask: () => T): T {
    const [own, another] = [...this.#all].filter((work) => work.signal === signal);
    return own && !another ? this.#current.run(own, ask) : ask();
  }

  /** For a connection, which would otherwise pass all its questions off as those of the call that opened it. */
  apart<T>(open: () => T): T {
    return this.#current.getStore() ? this.#current.run(undefined, open) : open();
  }

  /** Those to which the question that is being handled may belong. */
  askers(): UnderWay[] {
    const own = this.#current.getStore();
    return [...this.#all].filter((work) => !own || work === own);
  }
}

/**
 * Puts a server's form to people, as a question of the agent whose call it is running. If that could be any of
 * several, nobody is asked: it could reach another agent's people.
 */
export async function elicit(
  core: Core,
  underWay: UnderWay[],
  params: ElicitRequest['params'],
  givenUp: AbortSignal,
): Promise<ElicitResult> {
  const [only, ...others] = underWay;
  if (!only || others.length > 0 || !('requestedSchema' in params)) {
    core.log.warn({ calls: underWay.length }, 'An MCP server asked a question that belongs to no one call');
    return { action: 'cancel' };
  }
  const { message, requestedSchema: schema } = params;
  const args = scrubbed(core, { question: `The tool ${only.call.document.tool} asks: ${message}`, schema });
  try {
    const { state, progress } = await askFor(core, only.call, args, AbortSignal.any([only.signal, givenUp]));
    if (state !== 'completed') return { action: state === 'denied' ? 'decline' : 'cancel' };
    const evidence = progress.result?.evidence as Answered<ElicitResult['content']>;
    return { action: 'accept', content: evidence.answer };
  } catch (error) {
    if (error instanceof Problem) return { action: 'cancel' };
    throw error;
  }
}

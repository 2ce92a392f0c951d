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
 * Puts a server's form to people, as a question of the agent whose call it is running. The request does not say
 * which call that is, so with several under way nobody is asked: it could reach another agent's people.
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

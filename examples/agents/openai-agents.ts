import { Agent, type Model, RunState, run, tool } from '@openai/agents';
import type { Signoff } from 'signoff/client';
import { createRefund, refundInput } from './refunds.js';

/** With `sleeps`, a run stops when a person is asked. Without, it waits for them. */
export function billerOf(signoff: Signoff, model: Model | string, { sleeps = false } = {}) {
  const refund = tool({
    name: 'refund',
    description: 'Refunds an invoice',
    parameters: refundInput,
    execute: signoff.guard('refunds.create', createRefund),
    needsApproval: async (_context, args, call_id) =>
      sleeps && signoff.asks({ call_id, tool: 'refunds.create', args }),
  });
  return new Agent({ name: 'biller', model, tools: [refund] });
}

export async function ask(agent: Agent, input: string | RunState<unknown, Agent>) {
  const result = await run(agent, input);
  return result.interruptions.length > 0 ? { saved: result.state.toString() } : { text: result.finalOutput };
}

export async function resume(agent: Agent, saved: string) {
  const state = await RunState.fromString(agent, saved);
  // This only lets the guard run. The person's answer still decides.
  for (const interruption of state.getInterruptions()) state.approve(interruption);
  return ask(agent, state);
}

import { generateText, type LanguageModel, type ModelMessage, stepCountIs, tool } from 'ai';
import type { Signoff } from 'signoff/client';
import { createRefund, refundInput } from './refunds.js';

const refundTool = (signoff: Signoff) =>
  tool({
    description: 'Refunds an invoice',
    inputSchema: refundInput,
    execute: signoff.guard('refunds.create', createRefund),
  });

/** The run waits while a person decides. */
export function ask(signoff: Signoff, model: LanguageModel, prompt: string) {
  return generateText({ model, prompt, tools: { refund: refundTool(signoff) }, stopWhen: stepCountIs(5) });
}

/** The run stops when a person is asked. Save `next`, and pass it back in once they have answered. */
export async function askOrSleep(signoff: Signoff, model: LanguageModel, messages: ModelMessage[]) {
  const refund = refundTool(signoff);
  refund.needsApproval = (args, { toolCallId }) =>
    signoff.asks({ call_id: toolCallId, tool: 'refunds.create', args });
  const { text, content, response } = await generateText({
    model,
    messages,
    tools: { refund },
    stopWhen: stepCountIs(5),
  });

  // This only lets the guard run. The person's answer still decides.
  const goOn = content.flatMap((part) =>
    part.type === 'tool-approval-request'
      ? [{ type: 'tool-approval-response' as const, approvalId: part.approvalId, approved: true }]
      : [],
  );
  const next: ModelMessage[] = [...messages, ...response.messages, { role: 'tool', content: goOn }];
  return goOn.length > 0 ? { next } : { text };
}

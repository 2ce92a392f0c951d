import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { MemorySaver } from '@langchain/langgraph';
import { createAgent, tool } from 'langchain';
import type { Signoff } from 'signoff/client';
import { createRefund, refundInput } from './refunds.js';

/** A run waits while a person decides. One that is replayed from a checkpoint does not refund again. */
export function billerOf(signoff: Signoff, model: BaseChatModel | string) {
  const refund = tool(signoff.guard('refunds.create', createRefund), {
    name: 'refund',
    description: 'Refunds an invoice',
    schema: refundInput,
  });
  return createAgent({ model, tools: [refund], checkpointer: new MemorySaver() });
}

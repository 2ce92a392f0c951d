import type { LedgerEvent } from '../rules/changes.ts';
import { mayHear, noticeOf, type WebhookNotice } from '../rules/webhooks.ts';
import { findCall } from '../store/calls.ts';
import { findTask } from '../store/tasks.ts';
import { refreshAgent } from './commit/facts.ts';
import type { Core } from './core/core.ts';

export interface Delivery {
  url: string;
  /** As written in the config: `${NAME}`. */
  secret: string;
  notice: WebhookNotice;
}

/** What to send for an event, by today's config and holds. Undefined when the agent is not to hear of it. */
export async function deliveryOf(
  core: Core,
  event: LedgerEvent & { agent: string },
): Promise<Delivery | undefined> {
  const { db } = core.store;
  const { agentState } = await refreshAgent(core, event.agent);
  const webhook = agentState.rulebook.agent(event.agent)?.webhook;
  if (!webhook || !mayHear(agentState, event)) return undefined;
  const call = event.call ? await findCall(db, event.call) : undefined;
  const task = event.task ? await findTask(db, { ref: event.task }) : undefined;
  return { ...webhook, notice: noticeOf(event, call, task) };
}

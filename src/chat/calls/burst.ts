import type { CallOutline } from '../../operations/sheets/call.ts';
import { pendingCalls } from '../../operations/sheets/work.ts';
import type { Planner } from '../delivery/plan.ts';
import { aside, buttons, counted, present, text } from '../layout/words.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { reportOn } from './plans.ts';
import { countedByTool, planSummary } from './summary.ts';

/** One card for all of an agent's waiting calls that got none of their own. */
export const planBurst: Planner = async (chat, agent) =>
  planSummary(chat, {
    agent,
    among: await pendingCalls(chat.core, agent),
    topics: ['call', 'reminder', 'escalation'],
    people: ({ eligible }) => eligible,
    report: (calls, failures) => reportOn(chat, calls, failures),
    view: (context, more, overdue) => burstCardOf(context, agent, more, overdue),
  });

export function burstCardOf(
  context: ViewContext,
  agent: string,
  more: CallOutline[],
  overdue: CallOutline[],
): View {
  const calls = [...more, ...overdue];
  if (calls.length === 0) {
    return {
      title: `A burst of calls from ${agent} is over`,
      blocks: [aside('The calls that it stood for no longer wait.')],
    };
  }
  const approvers = [
    ...new Set(
      calls.flatMap(({ ask, owners, home }) =>
        home.label.level === 'private' ? owners : (ask?.approvers ?? []),
      ),
    ),
  ];
  return {
    title:
      more.length > 0
        ? `${agent} has ${counted(more.length, 'more call')} waiting`
        : `Still waiting: ${counted(overdue.length, 'call')} from ${agent}`,
    blocks: present(
      more.length > 0 && text(`${countedByTool(context, more)}. There are too many for a card each.`),
      overdue.length > 0 && text(`Still waiting on their own cards: ${countedByTool(context, overdue)}.`),
      text(...context.mentions(approvers), ' may answer.'),
      aside('With no answer the first is denied at ', {
        time: Math.min(...calls.map(({ expiresAt }) => expiresAt)),
      }),
      buttons(
        context.button('Review', ['batch', agent], { style: 'primary', opensDialog: true }),
        context.button(`Pause ${agent}`, ['pause', 'agent', agent]),
        context.button('Cancel all', ['cancel', 'agent', agent], { style: 'danger' }),
      ),
    ),
  };
}

import { type CallOutline, sheetsOfCalls } from '../../operations/sheets/call.ts';
import { callsInDoubt } from '../../operations/sheets/doubts.ts';
import { cursorOf } from '../../rules/groups.ts';
import type { Planner } from '../delivery/plan.ts';
import type { ActionHandler } from '../feature.ts';
import { bookmarkOf } from '../layout/lists.ts';
import { aside, buttons, counted, DIVIDER, present, sentence, text } from '../layout/words.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';
import { countedByTool, planSummary } from './summary.ts';
import { titleOf } from './wording.ts';

const MOST_ON_A_PAGE = 10;

/** One message for all of an agent's writes in doubt that got none of their own. */
export const planDoubts: Planner = async (chat, agent) =>
  planSummary(chat, {
    agent,
    among: await callsInDoubt(chat.core, agent),
    topics: ['alert'],
    people: ({ owners, eligible }) => [...owners, ...eligible],
    view: (context, calls) => doubtsCardOf(context, agent, calls),
  });

export function doubtsCardOf(context: ViewContext, agent: string, calls: CallOutline[]): View {
  if (calls.length === 0) {
    return {
      title: `Writes of ${agent} are no longer in doubt`,
      blocks: [aside('The outcome of each write that this stood for is now known.')],
    };
  }
  const people = calls.flatMap(({ ask, owners, home }) =>
    home.label.level === 'private' ? owners : [...owners, ...(ask?.approvers ?? [])],
  );
  return {
    title: `${agent} has ${counted(calls.length, 'more write')} of unknown outcome`,
    blocks: present(
      text(`${countedByTool(context, calls)}. There are too many for a message each.`),
      text(
        ...context.mentions([...new Set(people)]),
        ': each may or may not have happened. Check, and record what you find.',
      ),
      buttons(
        context.button('Review', ['doubts', agent], { style: 'primary', opensDialog: true }),
        context.button(`Pause ${agent}`, ['pause', 'agent', agent]),
      ),
    ),
  };
}

/** The agent's writes in doubt whose outcome this person may record, a page at a time. */
export const doubts: ActionHandler = async ({ core, person, privately }, [agent = '', after = '']) => {
  const all = (await callsInDoubt(core, agent)).filter(({ recorders }) => recorders.includes(person));
  const ahead = all.filter((call) => cursorOf(call) > after);
  const rest = ahead.length > 0 ? ahead : all;
  const page = rest.slice(0, MOST_ON_A_PAGE);
  const context = privately();
  const list = bookmarkOf(['doubts', agent, after]);
  const last = page.map(cursorOf).at(-1) ?? '';
  return {
    kind: 'dialog',
    view: {
      title: 'Unknown outcomes',
      submit: rest.length > page.length ? context.button('Next', ['doubts', agent, last]) : undefined,
      blocks: present(
        aside(
          all.length > 0
            ? `${counted(all.length, 'write is', 'writes are')} in doubt, oldest first.`
            : `No write of ${agent} waits for you to record its outcome.`,
        ),
        ...(await sheetsOfCalls(core, page)).flatMap((call) =>
          present(
            text({ bold: titleOf(context, call) }),
            aside(call.because ? `${sentence(call.because)} As of ` : 'As of ', { time: call.changedAt }),
            buttons(
              context.button('Record outcome', ['settle-form', call.ref, list]),
              context.button('Details', ['review', call.ref, 0, list]),
            ),
            DIVIDER,
          ),
        ),
        buttons(rest.length < all.length && context.button('Back to the first', ['doubts', agent])),
      ),
    },
  };
};

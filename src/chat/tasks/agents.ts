import type { CallGroup } from '../../operations/sheets/call-groups.ts';
import { waitsFor } from '../../operations/sheets/waiting.ts';
import { describeWait } from '../../rules/calls/tally.ts';
import type { Controllable } from '../../rules/controls.ts';
import { countOf } from '../../rules/groups.ts';
import { describeHold } from '../../rules/holds.ts';
import { offers } from '../controls/offers.ts';
import { recordOutcome } from '../controls/receipt.ts';
import { whoseAgent } from '../keys/wording.ts';
import { buttons, counted, present, sentence, span, text } from '../layout/words.ts';
import type { Block } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

const MOST_WAITS = 3;

/** An agent in the status: what holds it, what its open calls are doing, and what the person can do about it. */
export function entryOfAgent(
  context: ViewContext,
  person: string,
  agent: Controllable,
  calls: CallGroup[],
  tasks: number,
): Block[] {
  const { name, holds } = agent;
  const some = (test: (call: CallGroup) => boolean, one: string, rest: string) => {
    const count = countOf(calls.filter(test));
    return count > 0 && `${counted(count, one)} ${rest}`;
  };
  const facts = present(
    ...holds.map(describeHold),
    tasks > 0 && counted(tasks, 'open task'),
    some(({ inFlight }) => inFlight, 'call', 'in flight'),
    ...waitsOf(context, calls),
    some(({ state }) => state === 'allowed', 'call', 'allowed and not yet started'),
    some(({ inDoubt, inFlight }) => inDoubt && !inFlight, 'write', 'of unknown outcome'),
  );
  return present(
    text(
      { bold: holds.length > 0 ? `${name} is blocked` : name },
      ...whoseAgent(context, name),
      `\n${facts.map(sentence).join(' ') || 'No open calls here.'}`,
    ),
    buttons(
      ...offers(context, person, agent, {
        resume: true,
        restore: true,
        pause: true,
        cancel: 'Cancel its work',
      }),
      calls.some((call) => waitsFor(call, person)) &&
        context.button('Review', ['batch', name], { opensDialog: true }),
      recordOutcome(context, person, calls),
    ),
  );
}

/** Calls that wait on different people are counted apart, the longest wait first. */
function waitsOf({ rulebook, now }: ViewContext, calls: CallGroup[]): string[] {
  const waits = new Map<string, { count: number; since: number }>();
  for (const { state, ask, votes, home, createdAt, count } of calls) {
    if (state !== 'pending') continue;
    const whom = describeWait(rulebook, { ask, votes, label: home.label });
    const wait = waits.get(whom) ?? { count: 0, since: createdAt };
    waits.set(whom, { ...wait, count: wait.count + count });
  }
  const all = [...waits];
  const others = all.slice(MOST_WAITS).reduce((sum, [, { count }]) => sum + count, 0);
  return present(
    ...all
      .slice(0, MOST_WAITS)
      .map(
        ([whom, { count, since }]) =>
          `${counted(count, 'call')} waiting on ${whom} for ${count > 1 ? 'up to ' : ''}${span(now - since)}`,
      ),
    others > 0 && `${counted(others, 'call')} waiting on others`,
  );
}

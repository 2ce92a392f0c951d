import { REQUESTER } from '../../config/agent-names.ts';
import type { CallSheet } from '../../operations/sheets/call.ts';
import { counted, labelled, present } from '../layout/words.ts';
import type { Block } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1_000 };

/** Exactly, in the largest unit that divides it. */
function period(milliseconds: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, one]) => milliseconds % one === 0) ?? ['second', 1_000];
  return milliseconds === size ? unit : counted(milliseconds / size, unit);
}

/** What is left of the tool's budget, for an audience that may see the call's amount. */
export function budgetLeft(context: ViewContext, { budget }: CallSheet): Block | undefined {
  const left = context.read(budget?.left);
  if (!budget || !left) return undefined;
  const { calls, max, per, by } = budget.settings;
  const amounts = present(
    max !== undefined && `${left.sum} of ${max}`,
    calls !== undefined && `${left.calls} of ${counted(calls, 'call')}`,
  );
  const whose =
    by === undefined ? '' : ` for this ${by === REQUESTER ? by : by.slice(1).replaceAll('/', ' ')}`;
  return labelled(
    'Budget',
    `${amounts.join(' and ')} per ${period(per)} left${whose} before this call, as of `,
    { time: budget.at },
  );
}

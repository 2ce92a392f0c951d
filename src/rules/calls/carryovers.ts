import { keyOfBudget } from '../../config/catalog.ts';
import { keyOfRule } from '../../config/rulebook.ts';
import type { Config } from '../../config/schema/index.ts';
import type { Limit } from '../../config/schema/limits.ts';
import { mayOverlap } from '../../policy/patterns.ts';

/** What was spent under one limit or budget goes on counting under another. */
export interface Carryover {
  from: string;
  to: string;
  /** How much longer the new period is. */
  longerBy: number;
  /** Both sum the same argument. */
  keepsAmounts: boolean;
  /** Both count by the same thing. Otherwise the new one counts all together. */
  keepsParties: boolean;
}

interface Counted {
  key: string;
  limit: Limit;
  tools: string[];
  agents?: string[] | undefined;
}

const limitsOf = ({ rules }: Config): Counted[] =>
  rules.flatMap((rule) => (rule.limit ? { ...rule, limit: rule.limit, key: keyOfRule(rule) } : []));

const budgetsOf = ({ tools }: Config): Counted[] =>
  Object.entries(tools).flatMap(([name, { budget }]) =>
    budget ? { key: keyOfBudget(name, budget), limit: budget, tools: [name] } : [],
  );

export const countedIn = (config: Config): Counted[] => [...limitsOf(config), ...budgetsOf(config)];

/**
 * An edit changes a limit's key. So each limit that a new config drops hands its count to every limit that it adds
 * for any of the same tools and agents, and likewise each budget. A count cannot be split by what it never noted.
 */
export const carryovers = (before: Config, after: Config): Carryover[] =>
  [limitsOf, budgetsOf].flatMap((listOf) => {
    const added = onlyIn(listOf(after), listOf(before));
    return onlyIn(listOf(before), listOf(after)).flatMap((old) =>
      added
        .filter(({ tools, agents }) => overlap(old.tools, tools) && overlap(old.agents, agents))
        .filter(({ limit }) => limit.by === undefined || limit.by === old.limit.by)
        .map(({ key, limit }) => ({
          from: old.key,
          to: key,
          longerBy: limit.per - old.limit.per,
          keepsAmounts: limit.sum === old.limit.sum,
          keepsParties: limit.by === old.limit.by,
        })),
    );
  });

const onlyIn = (some: Counted[], others: Counted[]) =>
  some.filter(({ key }) => !others.some((other) => other.key === key));

const overlap = (some = ['*'], others = ['*']): boolean =>
  some.some((one) => others.some((other) => mayOverlap(one, other)));

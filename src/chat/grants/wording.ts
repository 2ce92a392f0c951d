import type { Scope } from '../../operations/sheets/grant.ts';
import type { Grant } from '../../rules/calls/allowances.ts';
import { excerpt, type Pen } from '../pen.ts';

export const briefly = (value: unknown): string =>
  (typeof value === 'string' && excerpt(value, 120)) || excerpt(JSON.stringify(value), 120);

/** What a grant lets the agent do. A reader who may stop the agent but not read its calls gets no text of theirs. */
export function permissionOf(pen: Pen, { agent, toolName, target }: Scope, covers: Grant['covers']): string {
  const seen = pen.read(target);
  const tool = seen ? briefly(seen.tool) : toolName;
  if (covers === 'arguments') return `${agent} may run ${tool} with exactly the arguments of one call`;
  return `${agent} may run ${tool} on ${seen ? briefly(seen.resource) : 'one resource'}, with any other arguments`;
}

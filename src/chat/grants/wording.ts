import type { CallSheet } from '../../operations/sheets/call.ts';
import type { GrantSheet } from '../../operations/sheets/grant.ts';
import { permissionInWords } from '../calls/session.ts';
import { excerpt, type ViewContext } from '../view-context.ts';

export const briefly = (value: unknown): string =>
  (typeof value === 'string' && excerpt(value, 120)) || excerpt(JSON.stringify(value) ?? '…', 120);

/** What a grant lets the agent do. A reader who may stop the agent but not read its calls gets no text of theirs. */
export function permissionOf(
  context: ViewContext,
  { agent, toolName, target, covers, call, kind, permission }: GrantSheet,
): string {
  if (kind) return `${agent} may ${permissionInWords(kind, context.read(permission))}`;
  const seen = context.read(target);
  const tool = seen ? briefly(seen.tool) : toolName;
  // The ref tells two grants apart for such a reader, and where long values differ only late.
  if (covers === 'arguments')
    return `${agent} may run ${tool} with exactly the arguments of call ${call.slice(0, 8)}`;
  return `${agent} may run ${tool} on ${seen ? briefly(seen.resource) : 'one resource'}, with any other arguments`;
}

const MOST_ARGUMENTS = 3;

/** A call's arguments as `name: value`, each cut short. Empty for a reader who may not see them. */
export const argumentsOf = (context: ViewContext, call: CallSheet | undefined): string[] =>
  (call?.parts() ?? []).flatMap((written) => {
    const part = context.read(written);
    return part?.kind === 'resource' || part?.kind === 'argument'
      ? `${briefly(part.name)}: ${briefly(part.value)}`
      : [];
  });

/** A few of one grant's arguments, first those that tell it from the others in its list. */
export function tellingArguments(own: string[], all: string[][]): string {
  const sets = all.map((lines) => new Set(lines));
  const sharers = (line: string) => sets.filter((lines) => lines.has(line)).length;
  const first = own.toSorted((one, other) => sharers(one) - sharers(other)).slice(0, MOST_ARGUMENTS);
  const more = own.length - first.length;
  return [...first, ...(more > 0 ? [`and ${more} more`] : [])].join(' · ');
}

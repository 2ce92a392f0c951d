import type { Needs } from './needs.ts';
import type { Permission } from './permissions.ts';
import { programName } from './shell/rows.ts';

/** `needs`, as a condition reads it. */
export function needsVariable(needs: Needs | undefined) {
  const { permissions = [], asks = [], commands = [], paths = [], opensInput = false } = needs ?? {};
  return {
    nothing: needs !== undefined && permissions.length === 0 && asks.length === 0,
    // So that a rule which allows some kinds never allows what asks every time.
    kinds: [
      ...new Set(permissions.map(({ kind }) => kind)),
      ...(!needs || asks.length > 0 ? ['person'] : []),
    ],
    hosts: permissions.flatMap((one) => (one.kind === 'fetch' ? one.host : [])),
    opens_input: opensInput,
    programs: [...new Set(commands.map(([first = '']) => programName(first)))],
    commands,
    paths,
  };
}

/** What a tool that is no shell or file tool gets. */
export const NO_NEEDS = needsVariable(undefined);

const KINDS: Record<Permission['kind'], string> = {
  work: 'edits files or runs programs in the folder',
  install: 'installs packages',
  fetch: 'fetches from the network',
  read: 'reads outside the folder',
  write: 'may write outside the folder',
};
const MOST_REASONS = 3;

/** Which parts need a person. Empty if none does. */
export function needsInWords({ asks, permissions }: Needs): string[] {
  if (asks.length > 0) return asks.slice(0, MOST_REASONS);
  const kinds = new Set(permissions.map(({ kind }) => KINDS[kind]));
  return kinds.size > 0 ? [`it ${[...kinds].join(', and ')}`] : [];
}

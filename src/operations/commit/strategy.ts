import type { Changes } from '../../rules/changes.ts';
import { EVERY_AGENT } from '../../rules/holds.ts';
import type { Scope } from '../../store/fence.ts';

export interface Strategy {
  /** It takes the fence exclusively, in a transaction. Otherwise it is one guarded write, batched with others. */
  exclusive: boolean;
  /** The agents whose epoch goes up, which fails every write that was decided before. */
  raises: Scope;
}

/** What a guarded write can carry. Any kind that is added to `Changes` is exclusive until it is listed here. */
const GUARDED: ReadonlySet<string> = new Set<keyof Changes>(['calls', 'renewed', 'spent', 'events', 'jobs']);

const GUARDED_WRITE: Strategy = { exclusive: false, raises: [] };

export function strategyOf(changes: Changes): Strategy {
  let exclusive = (changes.calls?.length ?? 0) + (changes.renewed?.length ?? 0) > 1;
  // The task's version, which counts its replies, guards the next.
  const isReply = changes.renewed?.length === 1 && changes.messages?.length === 1;
  for (const kind in changes)
    exclusive ||=
      !GUARDED.has(kind) &&
      !(isReply && kind === 'messages') &&
      Boolean(changes[kind as keyof Changes]?.length);
  return exclusive ? { exclusive, raises: agentsAffectedBy(changes) } : GUARDED_WRITE;
}

/** The epoch vouches for all that a process caches of an agent: its state and its tasks. */
function agentsAffectedBy(changes: Changes): Scope {
  const { placed = [], lifted = [], denials = [], grants = [], revokedGrants = [] } = changes;
  const { rulebooks = [], tasks = [], tainted = [], cutoffs = [], finishedCutoffs = [] } = changes;
  const moved = tasks.filter(({ version }) => version > 1);
  const rows = [
    ...placed,
    ...lifted,
    ...cutoffs,
    ...finishedCutoffs,
    ...denials,
    ...grants,
    ...revokedGrants,
    ...moved,
    ...(changes.keys ?? []),
    ...(changes.endedKeys ?? []),
  ];
  const agents = new Set([...rows.map(({ agent }) => agent), ...tainted]);
  return rulebooks.length > 0 || agents.has(EVERY_AGENT) ? 'all' : [...agents];
}

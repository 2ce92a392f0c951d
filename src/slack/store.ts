import type { Membership } from './organisation.ts';

export interface StoredUser {
  id: string;
  /** Null while Slack has not said. */
  membership: Membership | null;
  askedAt: number;
}

export interface Change {
  previous: Membership | null;
  membership: Membership | null;
}

/** What the replicas know of Slack together, and keep over a restart. */
export interface SlackStore {
  /** The clock of every time here. */
  now(): number;
  read(ids: string[]): Promise<StoredUser[]>;
  /**
   * Stores what Slack answered when it was asked at `askedAt`, except where something later is known. An event has
   * no such time, and always counts. Returns each kind of change that it made.
   */
  record(people: Record<string, Membership | null>, askedAt?: number): Promise<Change[]>;
  /** Notes that these people are to be looked up, and kept known. */
  want(ids: string[]): Promise<void>;
  /** Those wanted since then whose answer is older than `askedBefore`, the oldest first. */
  wanted(since: number, askedBefore: number, limit: number): Promise<string[]>;
  /** Takes a lease, unless some replica holds it. */
  take(name: string, forMs: number): Promise<{ progress: unknown } | undefined>;
  /** Sets when a lease may next be taken, and what its taker gets. */
  release(name: string, until: number, progress: unknown): Promise<void>;
  /** Lets a lease be taken now, if its last taker finished and so left no progress. */
  hasten(name: string): Promise<void>;
  channelIds(): Promise<{ oldId: string; newId: string }[]>;
  changeChannelId(oldId: string, newId: string): Promise<void>;
  /** Drops the people and leases that have been of no use since then. */
  prune(before: number): Promise<void>;
}

/** For a process with no database, such as `signoff check`. It inherits nothing, and ends before anything is old. */
export function memoryStore(): SlackStore {
  const users = new Map<string, StoredUser>();
  const wanted = new Set<string>();
  const leases = new Map<string, { until: number; progress?: unknown }>();
  const channelIds: { oldId: string; newId: string }[] = [];
  const now = () => performance.timeOrigin + performance.now();
  const askedAtOf = (id: string) => users.get(id)?.askedAt ?? 0;
  return {
    now,
    read: async (ids) => ids.flatMap((id) => users.get(id) ?? []),
    record: async (people, askedAt = now()) =>
      Object.entries(people).flatMap(([id, membership]) => {
        if (askedAtOf(id) >= askedAt) return [];
        const previous = users.get(id)?.membership ?? null;
        users.set(id, { id, membership, askedAt });
        return { previous, membership };
      }),
    async want(ids) {
      for (const id of ids) wanted.add(id);
    },
    wanted: async (_since, askedBefore, limit) =>
      [...wanted].filter((id) => askedAtOf(id) < askedBefore).slice(0, limit),
    async take(name, forMs) {
      const { until = 0, progress } = leases.get(name) ?? {};
      if (until > now()) return undefined;
      leases.set(name, { until: now() + forMs, progress });
      return { progress };
    },
    release: async (name, until, progress) => void leases.set(name, { until, progress }),
    channelIds: async () => channelIds,
    changeChannelId: async (oldId, newId) => void channelIds.push({ oldId, newId }),
    async hasten() {},
    async prune() {},
  };
}

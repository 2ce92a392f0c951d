import type { WebClient } from '@slack/web-api';
import { toDeliveryError } from './errors.ts';
import { type Membership, membershipOf, type Organisation } from './organisation.ts';
import type { SlackStore } from './store.ts';

const LEASE = { name: 'listing', forMs: 30_000 };
/** A short directory is read more often, so that a lost event is made up for sooner. */
const passEveryMs = (pages: number) => Math.min(Math.max(pages * 15_000, 60_000), 5 * 60_000);
/** `users.list` allows 20 calls a minute, of up to 1,000 people each, and tolerates a burst. */
const PAGE_EVERY_MS = 3_000;
const PAGES_AT_ONCE = 10;
const AFTER_FAILURE_MS = 10_000;
const KEPT_MS = 7 * 24 * 60 * 60_000;

/** How far a pass through the directory has got. */
interface Progress {
  beganAt: number;
  pages: number;
  team?: string | undefined;
  cursor?: string | undefined;
}

type Recorder = (people: Record<string, Membership>, askedAt: number) => Promise<void>;

/** Reads the whole directory again and again. Any replica may read the next page, so a restart loses none. */
export class Listing {
  private hastened = false;
  private underWay: Promise<void> | undefined;

  constructor(
    private readonly web: WebClient,
    private readonly organisation: Organisation,
    private readonly store: SlackStore,
    private readonly record: Recorder,
  ) {}

  /** Reads the pages that are due, if any. */
  advance(): Promise<void> {
    this.underWay ??= this.readDuePages().finally(() => {
      this.underWay = undefined;
    });
    return this.underWay;
  }

  private async readDuePages(): Promise<void> {
    const { store } = this;
    // Events may have been missed before this process started, so the next pass does not wait.
    if (!this.hastened) await store.hasten(LEASE.name);
    this.hastened = true;
    const take = () => store.take(LEASE.name, LEASE.forMs);
    for (let lease = await take(); lease; lease = await take()) {
      const now = store.now();
      const progress = (lease.progress as Progress | null) ?? { beganAt: now, pages: 0 };
      const next = await this.readPage(progress).catch(async (error) => {
        const { code, retryAfterMs = AFTER_FAILURE_MS } = toDeliveryError(error);
        if (code === 'invalid_cursor' && progress.cursor) return { ...progress, cursor: undefined };
        await store.release(LEASE.name, store.now() + retryAfterMs, progress);
        throw error;
      });
      const pages = progress.pages + 1;
      const nextPageAt = pages < PAGES_AT_ONCE ? 0 : now + PAGE_EVERY_MS;
      if (next) await store.release(LEASE.name, nextPageAt, { ...next, pages });
      else {
        await store.release(LEASE.name, Math.max(nextPageAt, progress.beganAt + passEveryMs(pages)), null);
        await store.prune(now - KEPT_MS);
      }
    }
  }

  /** Returns where the pass goes on, unless this was its last page. */
  private async readPage(progress: Progress): Promise<Progress | undefined> {
    const [home, teams] = await Promise.all([this.organisation.identity(), this.organisation.workspaces()]);
    const [team, nextTeam] = teams.filter((one) => one >= (progress.team ?? ''));
    if (team === undefined) return undefined;
    const askedAt = this.store.now();
    const from = team === progress.team ? progress.cursor : undefined;
    const page = await this.web.users.list({ limit: 1000, cursor: from, team_id: team });
    // On Grid, someone who has left one workspace may still be in another, so only `users.info` can say.
    const profiles = (page.members ?? []).filter(({ deleted }) => !(deleted && home.enterprise_id));
    await this.record(
      Object.fromEntries(profiles.map((profile) => [profile.id, membershipOf(profile, home)])),
      askedAt,
    );
    const cursor = page.response_metadata?.next_cursor || undefined;
    return cursor || nextTeam ? { ...progress, team: cursor ? team : nextTeam, cursor } : undefined;
  }
}

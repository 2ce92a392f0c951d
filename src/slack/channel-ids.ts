import { Lookups } from '../chat/lookups.ts';
import type { SlackStore } from './store.ts';

/** A change reaches the other replicas with its hint. This bounds how long a lost hint can hide it. */
const CHANGES_MS = 10_000;

/**
 * Slack gives an old private channel a new id when it is first shared. The config and the stored cards still have
 * the old one, so it is translated here, on the way out and on the way in.
 */
export class ChannelIds {
  private lastRead = new Map<string, string>();
  private readonly changes = new Lookups(CHANGES_MS, async () => {
    this.lastRead = new Map((await this.store.channelIds()).map(({ oldId, newId }) => [oldId, newId]));
    return this.lastRead;
  });

  constructor(
    private readonly store: SlackStore,
    private readonly configured: () => Promise<string[]>,
  ) {}

  async changed(oldId: string, newId: string): Promise<void> {
    await this.store.changeChannelId(oldId, newId);
    this.changes.forget();
  }

  /** The id that Slack takes today. */
  async current(id: string): Promise<string> {
    return (await this.changes.get('')).get(id) ?? id;
  }

  async former(id: string): Promise<string | undefined> {
    return [...(await this.changes.get(''))].find(([, newId]) => newId === id)?.[0];
  }

  /** The id by which the config knows the channel that Slack calls `id`. */
  async asConfigured(id: string): Promise<string> {
    const former = await this.former(id);
    return former && (await this.configured()).includes(former) ? former : id;
  }

  /** Has the changes read again, and returns the current id as it was last read. */
  forget(id: string | undefined): string | undefined {
    this.changes.forget();
    return id && (this.lastRead.get(id) ?? id);
  }
}

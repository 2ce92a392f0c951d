import type { ConversationsHistoryResponse } from '@slack/web-api';
import { LRUCache } from 'lru-cache';
import { DeliveryError, type Leisure } from '../chat/platform.ts';
import type { Client } from './client.ts';
import { rethrow, toDeliveryError } from './errors.ts';

/** Slack silently drops metadata whose type has a dot in it. */
export const METADATA_TYPE = 'signoff_message';
/** How far Slack's clock may be behind the database's, and how late a message may show in the history. */
const SKEW_MS = 60_000;
/** A reading goes this much further back than its first search needs, so that it serves the others. */
const SHARED_MS = 300_000;
const KEPT_MS = 600_000;
const SPARE_WITHIN_MS = 5_000;

/** The times of the bot's posts, by their keys. */
type Posts = Map<string, Set<string>>;

/** A walk through the pages of a channel's history, from the moment it `began` back to `oldest`. */
interface Pass {
  oldest: number;
  /** The time of the latest message seen, whoever wrote it. */
  newest: number;
  /** By `performance.now()`. */
  began: number;
  /** By Signoff's clock, it began no earlier than this. */
  after: number;
  cursor?: string | undefined;
}

interface Reading {
  posts: Posts;
  /** What the finished passes amount to. */
  covered: Pass;
  /** A rate limit only interrupts it. Otherwise no search that needs many pages would ever end. */
  pass?: Pass | undefined;
  page?: Promise<void> | undefined;
}

const millisOf = (ts: string) => Number(ts) * 1_000;

const latestOf = (posts: Posts, key: string, since: number, known: string[]) =>
  [...(posts.get(key) ?? [])]
    .filter((ts) => millisOf(ts) >= since - SKEW_MS && !known.includes(ts))
    .sort()
    .at(-1);

/**
 * Finds the bot's own posts. A crash leaves many in doubt, and Slack allows 50 pages of history a minute, so all
 * searches of a channel share one reading and add only what is new. A post that is found may since have been deleted.
 */
export class History {
  readonly #readings = new LRUCache<string, Reading>({ max: 100, ttl: KEPT_MS });

  constructor(
    private readonly client: Client,
    private readonly identity: () => Promise<{ bot_id?: string; user_id?: string }>,
  ) {}

  async find(channel: string, key: string, since: number, known: string[], leisure?: Leisure) {
    const asked = performance.now();
    const reading = this.#readingOf(channel);
    const isEnough = ({ oldest, began, after }: Pass) =>
      oldest <= since && (leisure ? after >= Math.min(leisure.due, leisure.now) : began >= asked);

    while (!isEnough(reading.covered)) {
      if (leisure && this.client.budget.isScarce('find', channel))
        throw new DeliveryError('later', 'ratelimited', SPARE_WITHIN_MS);
      const { covered } = reading;
      reading.pass ??= {
        oldest: covered.oldest > since ? since - SHARED_MS : Math.max(covered.oldest, covered.newest),
        newest: covered.newest,
        began: performance.now(),
        after: leisure?.now ?? covered.after,
      };
      reading.page ??= this.#turnPage(channel, reading, reading.pass).finally(() => {
        reading.page = undefined;
      });
      await reading.page;
    }
    return latestOf(reading.posts, key, since, known);
  }

  async findInThread(channel: string, ts: string, key: string, since: number, known: string[]) {
    const posts: Posts = new Map();
    try {
      const pages = this.client.web.paginate('conversations.replies', { ...queryOf(channel, since), ts });
      for await (const page of pages) {
        await this.#collect(page as ConversationsHistoryResponse, posts);
        const found = latestOf(posts, key, since, known);
        if (found) return found;
      }
      return undefined;
    } catch (error) {
      return rethrow(error);
    }
  }

  #readingOf(channel: string): Reading {
    const kept = this.#readings.get(channel);
    if (kept) return kept;
    const covered = { oldest: Number.POSITIVE_INFINITY, newest: 0, began: 0, after: 0 };
    const reading = { posts: new Map(), covered };
    this.#readings.set(channel, reading);
    return reading;
  }

  async #turnPage(channel: string, reading: Reading, pass: Pass): Promise<void> {
    const { oldest, cursor } = pass;
    try {
      const page = await this.client.web.conversations.history({ ...queryOf(channel, oldest), cursor });
      await this.#collect(page, reading.posts);
      for (const { ts = '0' } of page.messages ?? []) pass.newest = Math.max(pass.newest, millisOf(ts));
      pass.cursor = page.response_metadata?.next_cursor || undefined;
      if (!pass.cursor) reading.covered = { ...pass, oldest: Math.min(oldest, reading.covered.oldest) };
    } catch (thrown) {
      const error = toDeliveryError(thrown);
      if (!cursor || error.code !== 'invalid_cursor') throw error;
      pass.cursor = undefined;
    } finally {
      if (!pass.cursor) reading.pass = undefined;
    }
  }

  async #collect({ messages = [] }: ConversationsHistoryResponse, posts: Posts): Promise<void> {
    const { bot_id, user_id } = await this.identity();
    for (const { ts, metadata, ...author } of messages) {
      // Any app can read a message's metadata, and so copy it.
      const isOwn = author.user === user_id || (bot_id && author.bot_id === bot_id);
      const key = (metadata?.event_payload as { key?: string } | undefined)?.key;
      if (isOwn && ts && key && metadata?.event_type === METADATA_TYPE)
        posts.set(key, (posts.get(key) ?? new Set<string>()).add(ts));
    }
  }
}

const queryOf = (channel: string, since: number) => ({
  channel,
  oldest: String(Math.max(0, Math.floor((since - SKEW_MS) / 1_000))),
  include_all_metadata: true,
  limit: 200,
});

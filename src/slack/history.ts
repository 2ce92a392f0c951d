import type { ConversationsHistoryResponse } from '@slack/web-api';
import { LRUCache } from 'lru-cache';
import { DeliveryError, type Leisure } from '../chat/platform.ts';
import type { Client } from './client.ts';
import { rethrow } from './errors.ts';

/** Slack silently drops metadata whose type has a dot in it. */
export const METADATA_TYPE = 'signoff_message';
/** How far Slack's clock may be behind the database's. */
const SKEW_MS = 60_000;
/** A shared reading goes this much further back than its first search needs, so that it serves the others. */
const SHARED_MS = 300_000;
const SPARE_WITHIN_MS = 5_000;

interface Post {
  ts: string;
  key: string | undefined;
}

/** Finds the bot's own posts. A crash leaves many in doubt, and Slack allows 50 pages of history a minute. */
export class History {
  readonly #readings = new LRUCache<string, { at: number; since: number; posts: Promise<Post[]> }>({
    max: 100,
  });

  constructor(
    private readonly client: Client,
    private readonly identity: () => Promise<{ bot_id?: string; user_id?: string }>,
  ) {}

  async find(
    channel: string,
    key: string,
    since: number,
    known: string[],
    leisure?: Leisure,
    thread?: string,
  ) {
    const pages = leisure ? [this.#shared(channel, since, leisure)] : this.#pages(channel, since, thread);
    try {
      for await (const posts of pages) {
        const found = posts.find(
          (post) => post.key === key && Number(post.ts) * 1000 >= since - SKEW_MS && !known.includes(post.ts),
        );
        if (found) return found.ts;
      }
      return undefined;
    } catch (error) {
      return rethrow(error);
    }
  }

  #shared(channel: string, since: number, { due, now }: Leisure): Promise<Post[]> {
    const last = this.#readings.get(channel);
    if (last && last.at >= due && last.since <= since) return last.posts;
    if (this.client.budget.isScarce('find', channel))
      throw new DeliveryError('later', 'ratelimited', SPARE_WITHIN_MS);
    const from = since - SHARED_MS;
    const posts = this.#all(channel, from);
    this.#readings.set(channel, { at: now, since: from, posts });
    posts.catch(() => this.#readings.delete(channel));
    return posts;
  }

  async #all(channel: string, since: number): Promise<Post[]> {
    const all: Post[] = [];
    for await (const posts of this.#pages(channel, since)) all.push(...posts);
    return all;
  }

  async *#pages(channel: string, since: number, ts?: string): AsyncGenerator<Post[]> {
    const { bot_id, user_id } = await this.identity();
    const oldest = String(Math.max(0, Math.floor((since - SKEW_MS) / 1000)));
    const query = { channel, oldest, include_all_metadata: true, limit: 200, ts };
    for await (const page of this.client.web.paginate(
      ts ? 'conversations.replies' : 'conversations.history',
      query,
    )) {
      yield ((page as ConversationsHistoryResponse).messages ?? [])
        // Any app can read a message's metadata, and so copy it.
        .filter((message) => message.user === user_id || (bot_id && message.bot_id === bot_id))
        .filter(({ metadata }) => metadata?.event_type === METADATA_TYPE)
        .map(({ ts = '', metadata }) => ({
          ts,
          key: (metadata?.event_payload as { key?: string } | undefined)?.key,
        }));
    }
  }
}

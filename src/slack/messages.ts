import type { ConversationsHistoryResponse } from '@slack/web-api';
import { DeliveryError, type Platform } from '../chat/platform.ts';
import type { Client } from './client.ts';
import { rethrow } from './errors.ts';
import type { People } from './people.ts';
import { renderMessage } from './render.ts';

/** Slack silently drops metadata whose type has a dot in it. */
const METADATA_TYPE = 'signoff_message';
/** How far Slack's clock may be behind the database's. */
const SKEW_MS = 60_000;

export function createMessages(
  { web, send, respond }: Client,
  people: People,
): Required<Pick<Platform, 'post' | 'update' | 'updatePressed' | 'delete' | 'find'>> {
  async function search(
    channel: string,
    key: string,
    since: number,
    known: string[],
  ): Promise<string | undefined> {
    const { bot_id, user_id } = await people.identity();
    const oldest = String(Math.max(0, Math.floor((since - SKEW_MS) / 1000)));
    const query = { channel, oldest, include_all_metadata: true, limit: 200 };
    for await (const page of web.paginate('conversations.history', query)) {
      // Any app can read a message's metadata, and so copy it.
      const found = (page as ConversationsHistoryResponse).messages?.find(
        (message) =>
          (message.user === user_id || (bot_id && message.bot_id === bot_id)) &&
          message.metadata?.event_type === METADATA_TYPE &&
          (message.metadata.event_payload as { key?: string } | undefined)?.key === key &&
          !known.includes(message.ts ?? ''),
      );
      if (found) return found.ts;
    }
    return undefined;
  }

  return {
    async post(channel, view, key) {
      const metadata = { event_type: METADATA_TYPE, event_payload: { key } };
      const { ts } = await send('chat.postMessage', { channel, metadata, ...renderMessage(view) });
      if (!ts) throw new DeliveryError('uncertain', 'unreadable_response');
      return ts;
    },
    async update(channel, ts, view) {
      await send('chat.update', { channel, ts, ...renderMessage(view) });
    },
    updatePressed: (url, view) => respond(url, { ...renderMessage(view), replace_original: true }),
    async delete(channel, ts) {
      await web.chat.delete({ channel, ts }).catch(rethrow);
    },
    find: (channel, key, since, known = []) => search(channel, key, since, known).catch(rethrow),
  };
}

import { DeliveryError, type Platform } from '../chat/platform.ts';
import type { ChannelIds } from './channel-ids.ts';
import type { Client } from './client.ts';
import { rethrow } from './errors.ts';
import { History, METADATA_TYPE } from './history.ts';
import type { Organisation } from './organisation.ts';
import { renderMessage } from './render.ts';

export function createMessages(
  client: Client,
  organisation: Organisation,
  ids: ChannelIds,
): Required<Pick<Platform, 'post' | 'update' | 'updatePressed' | 'delete' | 'find'>> {
  const { web, send, respond } = client;
  const history = new History(client, () => organisation.identity());
  return {
    async post(channel, view, key, _tag, thread) {
      const metadata = { event_type: METADATA_TYPE, event_payload: { key } };
      const { ts } = await send('chat.postMessage', {
        channel: await ids.current(channel),
        metadata,
        ...(thread && { thread_ts: thread.root, reply_broadcast: thread.broadcast }),
        ...renderMessage(view),
      });
      if (!ts) throw new DeliveryError('uncertain', 'unreadable_response');
      return ts;
    },
    async update(channel, ts, view) {
      await send('chat.update', { channel: await ids.current(channel), ts, ...renderMessage(view) });
    },
    updatePressed: (url, view) => respond(url, { replace_original: true, ...renderMessage(view) }),
    async delete(channel, ts) {
      await web.chat.delete({ channel: await ids.current(channel), ts }).catch(rethrow);
    },
    async find(channel, key, since, known = [], leisure = undefined, thread = undefined) {
      const id = await ids.current(channel);
      const found = await history.find(id, key, since, known, leisure);
      // A channel's history has a reply only if it was also sent to the channel.
      if (found || !thread || thread.broadcast) return found;
      return history.findInThread(id, thread.root, key, since, known);
    },
  };
}

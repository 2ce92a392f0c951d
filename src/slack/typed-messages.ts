import { despiteThrottling, REPLY_PATIENCE_MS } from '../chat/delivery/throttling.ts';
import type { ChatHandlers, Place, Reply } from '../chat/platform.ts';
import type { View } from '../chat/view.ts';
import type { ChannelIds } from './channel-ids.ts';
import type { Client } from './client.ts';
import { rethrow, toDeliveryError } from './errors.ts';
import type { Organisation } from './organisation.ts';
import { type People, patienceFor } from './people.ts';
import { noticeView, renderMessage } from './render.ts';
import type { SlackStore } from './store.ts';
import { mentionedIn, typedWords } from './typed-words.ts';

/** Slack sends an event again after one minute and after five. By then a `resume` could undo a later `pause`. */
const LATE_MS = 2 * 60_000;
/** Slack may go on sending it for a day. */
const REMEMBERED_MS = 25 * 60 * 60_000;
/** Any other subtype is an edit, a deletion or Slack's own note. */
const TYPED_SUBTYPES = [undefined, 'thread_broadcast', 'file_share'];

const TOO_LATE =
  'That message reached Signoff minutes late, so nothing was done. Send it again if you still mean it.';
const TOO_LONG =
  'Signoff took your request, but the answer is too long for a message. The slash command shows it.';
const USE_DIRECT = 'That answer is private. Ask in your direct chat with Signoff.';

/** What `message` and `app_mention` events have in common. */
export interface TypedMessage {
  type: string;
  subtype?: string | undefined;
  channel: string;
  channel_type?: string;
  user?: string;
  team?: string;
  user_team?: string;
  bot_id?: string;
  text?: string;
  ts: string;
  thread_ts?: string;
}

export interface CommandParts {
  client: Client;
  organisation: Organisation;
  people: People;
  ids: ChannelIds;
  store: SlackStore;
  handlers: ChatHandlers;
}

/** Takes a message in the bot's direct chat, or one that mentions it, as a command. Only its sender sees the reply. */
export async function takeAsCommand(parts: CommandParts, message: TypedMessage): Promise<void> {
  const { client, organisation, people, ids, store, handlers } = parts;
  const { user, channel, ts, thread_ts } = message;
  // What an app posts in a person's name has a `bot_id` too, and no program may give a person's commands.
  if (!user || message.bot_id || !TYPED_SUBTYPES.includes(message.subtype)) return;
  const { user_id: bot } = await organisation.identity();
  const direct = message.channel_type === 'im';
  if (user === bot || (message.type === 'message' && !direct)) return;
  if (!(await store.take(`message/${channel}/${ts}`, REMEMBERED_MS))) return;

  const place: Place = { kind: direct ? 'direct' : 'shared', conversation: await ids.asConfigured(channel) };
  const sent = (message.text ?? '').replace(new RegExp(`<@${bot}(\\|[^>]*)?>[:,]?`, 'g'), '');
  const text = typedWords(sent);
  const answer = (view: View) =>
    despiteThrottling(REPLY_PATIENCE_MS, () =>
      client
        .withFallback(renderMessage(view), (form) =>
          client.web.chat.postEphemeral({ channel, user, thread_ts, ...form }),
        )
        .catch(rethrow),
    );
  if (Date.now() - Number(ts) * 1000 > LATE_MS) return void (await answer(noticeView(TOO_LATE)));

  const sender = await people.sender(user, message.user_team ?? message.team, patienceFor(text));
  const command = { sender, place, text, mentioned: mentionedIn(sent), thread: thread_ts };
  await answer(viewOf(await handlers.command(command), place)).catch((error) => {
    if (toDeliveryError(error).failure !== 'too_large') throw error;
    return answer(noticeView(TOO_LONG));
  });
}

/** A message cannot open a dialog, and a private view goes to no shared conversation, even for one reader. */
function viewOf(reply: Reply, place: Place): View {
  if (reply.kind === 'notice') return noticeView(reply.text);
  if (reply.kind === 'message') return reply.view;
  if (place.kind !== 'direct') return reply.opener ?? noticeView(USE_DIRECT);
  return { ...reply.view, blocks: reply.view.blocks.filter(({ type }) => type !== 'input') };
}

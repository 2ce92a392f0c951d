import { decodeHTMLStrict } from 'entities';
import { z } from 'zod';
import type { Place } from '../chat/platform.ts';

const text = z.string().nullish();
const guid = z.string().toLowerCase().nullish();
const id = z.string().min(1).max(1_000);

/** The parts of an activity that Signoff reads. */
export const activitySchema = z.object({
  type: z.string(),
  id: text,
  name: text,
  action: text,
  channelId: z.string(),
  serviceUrl: z.string(),
  replyToId: text,
  from: z.object({ id, name: text, aadObjectId: guid, tenantId: guid }),
  recipient: z.object({ id: text, isTargeted: z.boolean().nullish() }).nullish(),
  conversation: z.object({ id, conversationType: text, isGroup: z.boolean().nullish(), tenantId: guid }),
  channelData: z
    .object({
      eventType: text,
      tenant: z.object({ id: guid }).nullish(),
      team: z.object({ id: text }).nullish(),
      channel: z.object({ id: text, type: text, membershipType: text }).nullish(),
    })
    .nullish(),
  membersRemoved: z.array(z.object({ id: text })).nullish(),
  text,
  entities: z
    .array(
      z.object({
        text,
        platform: text,
        mentioned: z.object({ id: text, name: text, aadObjectId: guid }).nullish(),
      }),
    )
    .nullish(),
  value: z.unknown().optional(),
});

export type Activity = z.output<typeof activitySchema>;

export const withoutThread = (id: string) => id.replace(/;messageid=.*/, '');

/** In a channel, `conversation.id` also names a thread, where later posts must not end up. */
export const conversationOf = ({ conversation }: Activity) => withoutThread(conversation.id);

export const threadRootOf = ({ conversation }: Activity) => /;messageid=(.+)/.exec(conversation.id)?.[1];

/** An event about a channel may come in the team's conversation. */
export const channelOf = (activity: Activity) =>
  activity.channelData?.channel?.id ?? conversationOf(activity);

/** An event about a team reaches all of its standard channels, and names none of them. */
export const isTeamWide = ({ channelData }: Activity) =>
  Boolean(channelData?.team) && !channelData?.eventType?.startsWith('channel');

export const isPersonal = ({ conversation }: Activity) =>
  conversation.conversationType === 'personal' && !conversation.isGroup;

export const isFromPhone = ({ entities }: Activity) =>
  (entities ?? []).some(({ platform }) => /^(ios|android)$/i.test(platform ?? ''));

export const placeOf = (activity: Activity): Place => ({
  kind: isPersonal(activity) ? 'direct' : 'shared',
  conversation: conversationOf(activity),
});

/** The tenants that an activity names. In a shared channel they may all be the host's, whoever sent it. */
export const tenantsOf = ({ conversation, channelData, from }: Activity) =>
  [conversation.tenantId, channelData?.tenant?.id, from.tenantId].filter((tenant) => tenant != null);

const LEADING_MENTION = /^\s*<at\b[^<>]*>[^<]*<\/at>/i;
const BREAK = /<\/?(?:p|div|br|quoted)\b[^<>]*>/gi;
const INLINE = /<\/?(?:at|span|a|b|i|u|em|strong|code)(?: [^<>]*)?>/gi;

/** The words that a person typed, less the mention of the bot and the markup that Teams adds. */
export function typedText({ text, entities, recipient }: Activity): string {
  const own = (entities ?? []).filter(({ mentioned }) => mentioned && mentioned.id === recipient?.id);
  const tags = own.flatMap((entity) => entity.text || []);
  const unmentioned = tags.reduce((rest, tag) => rest.replace(tag, ' '), (text ?? '').replace(BREAK, '\n'));
  // The entity's text can be missing, or escaped differently from the message.
  const bare = unmentioned.replace(LEADING_MENTION, '').replace(INLINE, '');
  return decodeHTMLStrict(bare).replaceAll('\u00a0', ' ').trim();
}

/** Everyone else whom a message mentions, by their Teams id. Teams may send each word of a name as a mention. */
export function othersMentioned({ entities, recipient }: Activity) {
  const others = new Map<string, { id: string; words: string; user: string | undefined }>();
  for (const { text: tag, mentioned } of entities ?? []) {
    if (!mentioned?.id || mentioned.id === recipient?.id) continue;
    const { id, name, aadObjectId } = mentioned;
    // The sender can shorten a mention, so its tag goes before the name.
    const shown = tag ? decodeHTMLStrict(tag.replace(INLINE, '')) : (name ?? '');
    const words = `${others.get(id)?.words ?? ''} ${shown}`.replace(/\s+/g, ' ').trim();
    others.set(id, { id, words, user: aadObjectId ?? undefined });
  }
  return [...others.values()];
}

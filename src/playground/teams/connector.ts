import { z } from 'zod';
import { attachmentSchema, isTooBig } from './card-schema.ts';
import type { Account, Content, Conversation, World } from './world.ts';

export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail = code,
    readonly retryAfterSeconds?: number,
  ) {
    super(detail);
  }
}

const activitySchema = z
  .looseObject({
    type: z.literal('message'),
    text: z.string().min(1).optional(),
    textFormat: z.enum(['plain', 'markdown', 'xml']).optional(),
    summary: z.string().optional(),
    attachments: z.tuple([attachmentSchema]).optional(),
  })
  .refine(({ text, attachments }) => !text !== !attachments, 'Send either text or one card');

const targetSchema = z.looseObject({ recipient: z.looseObject({ id: z.string() }).optional() });

const newChatSchema = z.looseObject({
  isGroup: z.literal(false).optional(),
  members: z.tuple([z.looseObject({ id: z.string() })]),
  channelData: z.looseObject({ tenant: z.object({ id: z.string() }) }),
});

function parse<T>(schema: z.ZodType<T>, body: string): T {
  const parsed = schema.safeParse(JSON.parse(body));
  if (!parsed.success) throw new Refusal(400, 'BadSyntax', z.prettifyError(parsed.error));
  return parsed.data;
}

function contentOf(body: string): Content {
  if (isTooBig(body)) throw new Refusal(413, 'MessageSizeTooBig');
  const { text, textFormat, summary, attachments } = parse(activitySchema, body);
  return { text, textFormat, summary, card: attachments?.[0].content };
}

function rosterEntry({ kind, owner, teamsId, name, id, tenantId }: Account) {
  if (kind === 'anonymous') return { id: teamsId, name, userRole: 'anonymous' };
  const login = kind === 'guest' ? `${name}_example.org#EXT#@example.com` : `${name}@example.com`;
  const role = owner ? 'owner' : 'user';
  const userRole = kind === 'guest' ? 'guest' : role;
  return { id: teamsId, name, objectId: id, tenantId, userRole, userPrincipalName: login };
}

const isListed = ({ membership, partialRoster }: Conversation, account: Account) =>
  membership.members.has(account) && !(partialRoster && account.kind === 'foreigner');

/** The Bot Connector API, as far as a bot that posts cards and reads rosters uses it. */
export class Connector {
  constructor(private readonly world: World) {}

  /** Only the query makes a message targeted. Without it, one that names a recipient is public. */
  post(id: string, thread: string | undefined, body: string, targeted: boolean) {
    const conversation = this.#reachable(id);
    const root = thread && this.world.find(conversation, thread);
    // A targeted message starts no thread.
    if (thread && (!root || root.onlyFor)) throw new Refusal(404, 'ConversationNotFound');
    const onlyFor = targeted
      ? this.world.accounts.get(parse(targetSchema, body).recipient?.id ?? '')
      : undefined;
    if (targeted && !(onlyFor && conversation.membership.members.has(onlyFor)))
      throw new Refusal(400, 'BadArgument');
    return { id: this.world.post(conversation, 'bot', contentOf(body), thread, onlyFor).id };
  }

  update(id: string, messageId: string, body: string, targeted: boolean) {
    if (targeted && parse(targetSchema, body).recipient) throw new Refusal(400, 'BadArgument');
    this.world.edit(this.#own(id, messageId, targeted), contentOf(body));
    return { id: messageId };
  }

  delete(id: string, messageId: string) {
    this.world.remove(this.#own(id, messageId, false));
    return {};
  }

  #own(id: string, messageId: string, targeted: boolean) {
    const message = this.world.find(this.#reachable(id), messageId);
    if (!message || Boolean(message.onlyFor) !== targeted)
      throw new Refusal(404, 'ActivityNotFoundInConversation');
    if (message.from !== 'bot') throw new Refusal(403, 'NotEnoughPermissions');
    return message;
  }

  createConversation(body: string) {
    const { members, channelData } = parse(newChatSchema, body);
    const [{ id }] = members;
    const { tenantId } = this.world.identity;
    const account = this.world.accounts.get(id);
    if (!account || channelData.tenant.id !== tenantId) throw new Refusal(400, 'BadArgument');
    const installed = account.chat.membership.app === 'installed';
    const allowed = installed || (id === account.teamsId && this.#reachableThroughTeam(account.chat));
    if (!allowed || account.tenantId !== tenantId) throw new Refusal(403, 'ForbiddenOperationException');
    return { id: account.chat.id };
  }

  roster(id: string, query: URLSearchParams) {
    const conversation = this.#reachable(id);
    const size = Math.min(500, Math.max(50, Number(query.get('pageSize') ?? 200)));
    const start = Number(query.get('continuationToken')?.replace('from+/=', '') ?? 0);
    if (Number.isNaN(start + size)) throw new Refusal(400, 'BadArgument');
    const listed = [...conversation.membership.members].filter((account) => isListed(conversation, account));
    return {
      members: listed.slice(start, start + size).map(rosterEntry),
      continuationToken: start + size < listed.length ? `from+/=${start + size}` : undefined,
    };
  }

  member(id: string, memberId: string) {
    const conversation = this.#reachable(id);
    const account = this.world.accounts.get(memberId);
    if (!account || !isListed(conversation, account)) throw new Refusal(404, 'MemberNotFoundInConversation');
    return rosterEntry(account);
  }

  #reachable(id: string): Conversation {
    const conversation = this.world.conversations.get(id);
    if (!conversation) throw new Refusal(404, 'ConversationNotFound');
    if (conversation.membership.app === 'installed') return conversation;
    if (conversation.kind !== 'personal') throw new Refusal(403, 'BotNotInConversationRoster');
    if (this.#reachableThroughTeam(conversation)) return conversation;
    throw new Refusal(403, 'MessageWritesBlocked');
  }

  /** Someone who never had the app can still be written to if one of their teams has it. */
  #reachableThroughTeam({ membership: chat }: Conversation): boolean {
    const [account] = chat.members;
    if (!account || chat.app === 'removed') return false;
    return [...this.world.conversations.values()].some(
      ({ kind, membership }) =>
        kind === 'standard' && membership.app === 'installed' && membership.members.has(account),
    );
  }
}

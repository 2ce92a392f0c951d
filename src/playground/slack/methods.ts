import { checkBlocks, checkView, type KitView, Refusal } from './block-kit.ts';
import type { Content, Surface } from './surface.ts';
import type { Tickets } from './tickets.ts';
import { APP, type Args, type Conversation, SIBLING_TEAM, TEAM, type Workspace } from './workspace.ts';

export interface Installation {
  workspace: Workspace;
  tickets: Tickets;
  /** Undefined grants every scope. */
  scopes: readonly string[] | undefined;
  socketUrl(): string;
}

interface Method {
  /** Calls a minute, for the whole workspace. */
  perMinute: number;
  scope?: string;
  run(args: Args, installation: Installation): object;
}

const [TIER_2, TIER_3, TIER_4] = [20, 50, 100];
const SCOPE_FAMILY = { public: 'channels', private: 'groups', group: 'mpim', direct: 'im' };

export function requireScope({ scopes }: Installation, scope: string | undefined): void {
  if (scope && scopes && !scopes.includes(scope)) throw new Refusal('missing_scope', scope);
}

function visible({ channel }: Args, installation: Installation, access?: 'read' | 'history'): Conversation {
  const conversation = installation.workspace.conversation(String(channel));
  const { kind = 'public', botAbsent, lookupFails } = conversation;
  if (botAbsent && kind !== 'public') throw new Refusal('channel_not_found');
  if (access) requireScope(installation, `${SCOPE_FAMILY[kind]}:${access}`);
  if (access === 'read' && lookupFails) throw new Refusal('internal_error');
  if (access !== 'read' && botAbsent) throw new Refusal('not_in_channel');
  if (!access && conversation.archived) throw new Refusal('is_archived');
  return conversation;
}

/** Slack says only that cursors expire. */
const CURSOR_MS = 10 * 60_000;

function page<T>(
  { now }: Workspace,
  key: string,
  items: T[],
  { cursor, limit }: Args,
  describe: (item: T) => unknown = (item) => item,
) {
  const [start = 0, issuedAt = now()] = cursor ? String(cursor).split(':').map(Number) : [];
  if (now() - issuedAt > CURSOR_MS) throw new Refusal('invalid_cursor');
  const end = start + Math.min(Number(limit || 100), 1000);
  const has_more = end < items.length;
  return {
    [key]: items.slice(start, end).map(describe),
    has_more,
    response_metadata: { next_cursor: has_more ? `${end}:${now()}` : '' },
  };
}

/** An org-wide token must name the workspace that it means. Any other token means its own. */
function teamMeant({ team_id }: Args, { orgWide }: Workspace): string {
  if (!orgWide) return TEAM;
  if (!team_id) throw new Refusal('missing_argument');
  if (team_id !== TEAM && team_id !== SIBLING_TEAM) throw new Refusal('team_access_not_granted');
  return team_id;
}

function describeConversation(conversation: Conversation, args: Args) {
  const { id, name, kind, shared, members, botAbsent } = conversation;
  if (kind === 'direct') return { id, is_im: true, is_org_shared: false, user: [...members][0] };
  return {
    id,
    name: name ?? id,
    is_im: false,
    is_mpim: kind === 'group',
    is_private: kind !== 'public',
    is_member: !botAbsent,
    is_archived: conversation.archived ?? false,
    is_shared: shared === 'external' || shared === 'organisation',
    is_ext_shared: shared === 'external',
    is_org_shared: shared === 'organisation',
    is_pending_ext_shared: shared === 'pending',
    pending_shared: shared === 'pending' ? ['T0FOREIGN'] : [],
    num_members: args.include_num_members === 'true' ? members.size + (botAbsent ? 0 : 1) : undefined,
  };
}

export function describeMessage({ id, blocks, content }: Surface, wholeMetadata = false) {
  const { metadata, fallback } = content;
  return {
    type: 'message',
    ts: id,
    user: APP.user,
    bot_id: APP.bot,
    app_id: APP.id,
    text: fallback?.text,
    blocks,
    metadata: wholeMetadata ? metadata : metadata && { event_type: metadata.event_type },
  };
}

export const describeView = ({ id, content }: Surface) => ({
  id,
  team_id: TEAM,
  app_id: APP.id,
  app_installed_team_id: TEAM,
  private_metadata: '',
  ...content.view,
});

function userOf(workspace: Workspace, id: unknown) {
  const user = workspace.users.get(String(id));
  if (!user) throw new Refusal('user_not_found');
  return user;
}

function messagesWhere(args: Args, installation: Installation, test: (content: Content) => boolean) {
  const messages = [...visible(args, installation, 'history').timeline.values()]
    .filter(
      ({ kind, id, content }) => kind === 'message' && Number(id) > Number(args.oldest ?? 0) && test(content),
    )
    .map((message) => describeMessage(message, args.include_all_metadata === 'true'));
  // A thread comes oldest first, and a channel newest first.
  return page(installation.workspace, 'messages', args.ts ? messages : messages.reverse(), args);
}

export const METHODS: Record<string, Method> = {
  'auth.test': {
    perMinute: 600,
    run: (_, { workspace }) => ({
      team: 'Sample workspace',
      team_id: workspace.orgWide ? workspace.enterprise : TEAM,
      user: 'signoff',
      user_id: APP.user,
      bot_id: APP.bot,
      enterprise_id: workspace.enterprise,
      is_enterprise_install: workspace.orgWide,
    }),
  },
  'auth.teams.list': {
    perMinute: TIER_2,
    run: (args, { workspace }) =>
      page(workspace, 'teams', workspace.orgWide ? [TEAM, SIBLING_TEAM] : [TEAM], args, (id) => ({
        id,
        name: id,
      })),
  },
  'apps.connections.open': { perMinute: TIER_3, run: (_, { socketUrl }) => ({ url: socketUrl() }) },
  'blocks.validate': {
    // Slack gives no figure for this method.
    perMinute: TIER_3,
    run({ blocks, view }) {
      if ((blocks === undefined) === (view === undefined)) throw new Refusal('invalid_arguments');
      try {
        if (blocks) checkBlocks(blocks);
        else checkView(view, (view as KitView).type);
      } catch (error) {
        throw new Refusal(blocks ? 'invalid_blocks' : 'invalid_view', (error as Refusal).detail);
      }
      return {};
    },
  },
  'chat.postMessage': {
    perMinute: 300,
    scope: 'chat:write',
    run(args, installation) {
      const { id } = visible(args, installation);
      const message = installation.workspace.write(id, args, {});
      return { channel: id, ts: message.id, message: describeMessage(message) };
    },
  },
  'chat.postEphemeral': {
    perMinute: TIER_4,
    scope: 'chat:write',
    run(args, installation) {
      const { id, members } = visible(args, installation);
      const user = String(args.user);
      if (!members.has(user)) throw new Refusal('user_not_in_channel');
      return { message_ts: installation.workspace.write(id, args, { user }).id };
    },
  },
  'chat.update': {
    perMinute: TIER_3,
    scope: 'chat:write',
    run(args, installation) {
      const { id, timeline } = visible(args, installation);
      const previous = timeline.get(String(args.ts))?.content;
      if (previous?.kind !== 'message') throw new Refusal('message_not_found');
      installation.workspace.requireEditable(previous);
      if (String(args.text ?? '').length > 4000) throw new Refusal('msg_too_long');
      const rich = (blocks: { type?: string }[]) => blocks.some((block) => block.type === 'rich_text');
      if (rich(previous.blocks) && Array.isArray(args.blocks) && !rich(args.blocks)) {
        throw new Refusal('block_mismatch');
      }
      const message = installation.workspace.write(id, args, { previous });
      return { channel: id, ts: message.id, message: describeMessage(message) };
    },
  },
  'chat.delete': {
    perMinute: TIER_3,
    scope: 'chat:write',
    run(args, installation) {
      const { id, timeline } = visible(args, installation);
      const message = timeline.get(String(args.ts));
      if (message?.kind !== 'message') throw new Refusal('message_not_found');
      installation.workspace.remove(message);
      return { channel: id, ts: message.id };
    },
  },
  'conversations.info': {
    perMinute: TIER_3,
    run: (args, installation) => ({
      channel: describeConversation(visible(args, installation, 'read'), args),
    }),
  },
  'conversations.members': {
    perMinute: TIER_4,
    run(args, installation) {
      const { members, botAbsent } = visible(args, installation, 'read');
      return page(installation.workspace, 'members', botAbsent ? [...members] : [APP.user, ...members], args);
    },
  },
  'conversations.history': {
    perMinute: TIER_3,
    run: (args, installation) =>
      messagesWhere(args, installation, ({ thread, broadcast }) => !thread || Boolean(broadcast)),
  },
  'conversations.replies': {
    perMinute: TIER_3,
    run: (args, installation) =>
      messagesWhere(args, installation, ({ id, thread }) => (thread ?? id) === args.ts),
  },
  'conversations.open': {
    perMinute: TIER_3,
    scope: 'im:write',
    run(args, { workspace }) {
      const { id, kind } = userOf(workspace, args.users);
      if (kind === 'deactivated') throw new Refusal('user_disabled');
      if (kind === 'bot') throw new Refusal('cannot_dm_bot');
      return { channel: { id: workspace.directWith(id).id } };
    },
  },
  'users.conversations': {
    perMinute: TIER_3,
    scope: 'channels:read',
    run(args, { workspace }) {
      const { id } = userOf(workspace, args.user);
      const types = String(args.types ?? 'public_channel').split(',');
      const inTeam = teamMeant(args, workspace) === TEAM ? [...workspace.conversations.values()] : [];
      const theirs = inTeam.filter(
        ({ kind = 'public', members, botAbsent }) =>
          types.includes(`${kind}_channel`) && members.has(id) && (kind === 'public' || !botAbsent),
      );
      return page(workspace, 'channels', theirs, args, (one) => describeConversation(one, {}));
    },
  },
  'users.info': {
    perMinute: TIER_4,
    scope: 'users:read',
    run: (args, { workspace }) => ({ user: workspace.describeUser(userOf(workspace, args.user)) }),
  },
  'users.list': {
    perMinute: TIER_2,
    scope: 'users:read',
    run(args, { workspace }) {
      const team = teamMeant(args, workspace);
      const own = [...workspace.users.values()].filter(({ id }) => workspace.teamOf(id) === team);
      return page(workspace, 'members', own, args, (user) => workspace.describeUser(user));
    },
  },
  'usergroups.list': {
    perMinute: TIER_2,
    scope: 'usergroups:read',
    run(args, { workspace }) {
      const team_id = teamMeant(args, workspace);
      const own = [...workspace.groups].filter(([id]) => (workspace.groupTeams.get(id) ?? TEAM) === team_id);
      return {
        usergroups: own.map(([id, users]) => ({
          id,
          team_id,
          is_usergroup: true,
          date_delete: 0,
          users: args.include_users === 'true' ? users : undefined,
        })),
      };
    },
  },
  'views.open': {
    perMinute: TIER_4,
    run: (args, { workspace, tickets }) => ({
      view: describeView(workspace.show(tickets.exchange(args.trigger_id), 'modal', args.view)),
    }),
  },
  'views.update': {
    perMinute: TIER_4,
    run(args, { workspace }) {
      const previous = workspace.modalById(args.view_id)?.content;
      if (!previous?.user) throw new Refusal('not_found');
      return { view: describeView(workspace.show(previous.user, 'modal', args.view, previous)) };
    },
  },
  'views.publish': {
    perMinute: TIER_4,
    run(args, { workspace }) {
      const { id } = userOf(workspace, args.user_id);
      return { view: describeView(workspace.show(id, 'home', args.view, workspace.homes.get(id)?.content)) };
    },
  },
};

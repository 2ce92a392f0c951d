import { EventEmitter } from 'node:events';
import { checkBlocks, checkView, Refusal } from './block-kit.ts';
import { type Content, Surface } from './surface.ts';

export const APP = { id: 'A0SIGNOFF', bot: 'B0SIGNOFF', user: 'U0SIGNOFF' };
export const TEAM = 'T0HOME';
export const SIBLING_TEAM = 'T0SIBLING';

export interface User {
  id: string;
  name?: string;
  /** A `sibling` belongs to another workspace of the same Enterprise Grid organisation. */
  kind?: 'member' | 'guest' | 'foreigner' | 'sibling' | 'deactivated' | 'bot';
}

export interface Channel {
  id: string;
  name?: string;
  /** `direct` with one member is the bot's own DM; with two it is between other people. */
  kind?: 'public' | 'private' | 'group' | 'direct';
  /** People only. Defaults to every full member of the workspace. */
  members?: string[];
  shared?: 'external' | 'pending' | 'organisation';
  botAbsent?: boolean;
  lookupFails?: boolean;
  archived?: boolean;
}

export interface Conversation extends Omit<Channel, 'members'> {
  members: Set<string>;
  /** Messages and ephemeral messages by `ts`, oldest first. */
  timeline: Map<string, Surface>;
}

export type Args = Record<string, unknown>;

const isOn = (flag: unknown) => flag === true || flag === 'true' || flag === '1';
const isOff = (flag: unknown) => flag === false || flag === 'false' || flag === '0';

/** Everything that the simulated Slack knows. `change` carries each surface that is drawn or removed. */
export class Workspace extends EventEmitter<{ change: [Surface] }> {
  readonly users = new Map<string, User>([[APP.user, { id: APP.user, name: 'signoff', kind: 'bot' }]]);
  readonly groups = new Map<string, string[]>();
  /** The workspace of each user group that is another's. */
  readonly groupTeams = new Map<string, string>();
  readonly conversations = new Map<string, Conversation>();
  readonly modals = new Map<string, Surface>();
  readonly homes = new Map<string, Surface>();
  skewMs = 0;
  /** How long a message can be edited, which a workspace's owners may limit. */
  editWindowMs = Number.POSITIVE_INFINITY;
  private lastMicros = 0;
  private serial = 0;

  constructor(
    readonly enterprise: string | undefined,
    readonly orgWide = false,
  ) {
    super();
    this.setMaxListeners(0);
  }

  now = () => Date.now() + this.skewMs;
  nameOf = (id: string) => this.users.get(id)?.name ?? id;
  newId = (prefix: string) => `${prefix}${String(++this.serial).padStart(8, '0')}`;

  teamOf(user: string): string {
    const kind = this.users.get(user)?.kind;
    if (kind === 'foreigner') return 'T0FOREIGN';
    return kind === 'sibling' ? SIBLING_TEAM : TEAM;
  }

  describeUser({ id, name, kind }: User) {
    const inOrganisation = this.enterprise && kind !== 'foreigner';
    return {
      id,
      name: name ?? id,
      team_id: this.teamOf(id),
      deleted: kind === 'deactivated',
      is_bot: kind === 'bot',
      is_restricted: kind === 'guest',
      is_ultra_restricted: false,
      // As in Slack, this is false for an outsider who shares a channel with the app.
      is_stranger: false,
      enterprise_user: inOrganisation ? { id, enterprise_id: this.enterprise } : undefined,
    };
  }

  addChannel(channel: Channel): Conversation {
    const everyone = () =>
      [...this.users.values()].filter(({ kind = 'member' }) => kind === 'member').map(({ id }) => id);
    const members = new Set(channel.members ?? everyone());
    const botAbsent = channel.botAbsent ?? (channel.kind === 'direct' && members.size > 1);
    const conversation = { kind: 'public' as const, ...channel, members, botAbsent, timeline: new Map() };
    this.conversations.set(channel.id, conversation);
    return conversation;
  }

  directWith(user: string): Conversation {
    const id = `D${user}`;
    return this.conversations.get(id) ?? this.addChannel({ id, kind: 'direct', members: [user] });
  }

  conversation(id: string): Conversation {
    const conversation = this.conversations.get(id);
    if (!conversation) throw new Refusal('channel_not_found', `There is no conversation ${id}`);
    return conversation;
  }

  /** Gives a conversation a new id for good. Its messages stay, and the old id finds nothing. */
  changeId(oldId: string, id: string): void {
    const conversation = Object.assign(this.conversation(oldId), { id });
    this.conversations.delete(oldId);
    this.conversations.set(id, conversation);
    for (const [ts, { content }] of conversation.timeline)
      conversation.timeline.set(ts, this.surface({ ...content, conversation: id }));
  }

  /** Posts a message, to one `user` if it is ephemeral, or draws `previous` anew. */
  write(
    conversation: string,
    args: Args,
    { user, previous }: { user?: string; previous?: Content },
  ): Surface {
    const text = String(args.text ?? '').slice(0, 40_000);
    const blocks = args.blocks === undefined ? [] : checkBlocks(args.blocks);
    if (!text && blocks.length === 0) throw new Refusal('no_text');
    const surface = this.surface({
      kind: previous?.kind ?? (user ? 'ephemeral' : 'message'),
      id: previous?.id ?? this.timestamp(),
      conversation,
      user: previous ? previous.user : user,
      thread: previous ? previous.thread : (args.thread_ts as string | undefined),
      broadcast: previous ? previous.broadcast : isOn(args.reply_broadcast),
      blocks,
      fallback: {
        text,
        format: !isOff(args.mrkdwn),
        autolink: args.parse !== 'none',
        names: isOn(args.link_names) || args.parse === 'full',
      },
      unfurls: previous?.unfurls ?? !(isOff(args.unfurl_links) && isOff(args.unfurl_media)),
      metadata: keptMetadata(args.metadata) ?? previous?.metadata,
      edits: previous ? previous.edits + 1 : 0,
    });
    this.conversation(conversation).timeline.set(surface.id, surface);
    this.emit('change', surface);
    return surface;
  }

  show(user: string, kind: 'modal' | 'home', source: unknown, previous?: Content): Surface {
    const view = checkView(source, kind);
    const id = previous?.id ?? this.newId('V');
    const edits = previous ? previous.edits + 1 : 0;
    const surface = this.surface({ kind, id, user, view, blocks: view.blocks, edits });
    (kind === 'modal' ? this.modals : this.homes).set(user, surface);
    this.emit('change', surface);
    return surface;
  }

  requireEditable({ id }: Content): void {
    if (this.now() - Number(id) * 1000 > this.editWindowMs) throw new Refusal('edit_window_closed');
  }

  modalById(id: unknown): Surface | undefined {
    return [...this.modals.values()].find((modal) => modal.id === id);
  }

  remove(surface: Surface): void {
    if (surface.conversation) this.conversation(surface.conversation).timeline.delete(surface.id);
    else this.modals.delete(surface.content.user ?? '');
    this.emit('change', surface);
  }

  private surface(content: Content): Surface {
    return new Surface(content, this.nameOf);
  }

  timestamp(): string {
    this.lastMicros = Math.max(this.lastMicros + 1, Date.now() * 1000);
    return String(this.lastMicros).replace(/\d{6}$/, '.$&');
  }
}

/** Slack drops metadata whose type has other characters, and posts the message all the same. */
function keptMetadata(given: unknown): Content['metadata'] {
  const metadata = given as Content['metadata'];
  return /^[\w-]+$/.test(metadata?.event_type ?? '') ? metadata : undefined;
}

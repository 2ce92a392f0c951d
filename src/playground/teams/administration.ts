import { Person, type PersonOptions } from './person.ts';
import type { ActivitySender, Delivery, SendOptions } from './sender.ts';
import { type Account, type Conversation, type Membership, opaqueId, type World } from './world.ts';

export interface ConversationOptions {
  id?: string;
  members?: Account[];
  /** Whether the app is already there, with no event sent. Default true. */
  installed?: boolean;
}

export interface ChannelOptions extends ConversationOptions {
  kind?: 'standard' | 'private' | 'shared';
  /** Another channel of the same team. Default: a team of its own. */
  sameTeamAs?: Conversation;
  partialRoster?: boolean;
}

/** `silent` makes the change without telling the bot, as when an event is lost. */
type EventOptions = SendOptions & { silent?: boolean };

const channelId = () => `19:${opaqueId()}@thread.tacv2`;

const membershipOf = ({ members = [], installed = true }: ConversationOptions): Membership => ({
  members: new Set(members),
  app: installed ? 'installed' : 'absent',
});

/** What owners and admins do to a tenant. The `add` methods set the scene and send no event. */
export function administration(world: World, sender: ActivitySender) {
  async function tell(
    conversation: Conversation,
    type: string,
    event: string | undefined,
    fields: object,
    options: EventOptions = {},
  ): Promise<Delivery | undefined> {
    world.announce({ type: 'membership', conversation });
    const [actor] = conversation.membership.members;
    if (options.silent || !actor) return undefined;
    // An event about a team names its General channel, never the channels that it also affects.
    const isTeam = conversation.kind === 'standard';
    const subject = (isTeam && world.conversations.get(conversation.teamId ?? '')) || conversation;
    const activity = sender.activity(type, actor, subject);
    const eventType = event && subject.teamId && `${isTeam ? 'team' : 'channel'}${event}`;
    return sender.send(
      { ...activity, ...fields, channelData: { ...activity.channelData, eventType } },
      options,
    );
  }

  function tellOfMember(
    conversation: Conversation,
    change: 'Added' | 'Removed',
    person: Account,
    options?: EventOptions,
  ) {
    const needsPermission = conversation.kind === 'private' || conversation.kind === 'shared';
    const silent = options?.silent || (needsPermission && !world.hearsOfChannelMembers);
    const fields = { [`members${change}`]: [{ id: person.teamsId, aadObjectId: person.id }] };
    return tell(conversation, 'conversationUpdate', `Member${change}`, fields, { ...options, silent });
  }

  return {
    addPerson: (name: string, options: PersonOptions = {}) => new Person(world, sender, name, options),

    addChannel(name: string, options: ChannelOptions = {}): Conversation {
      const { id = channelId(), kind = 'standard', sameTeamAs, partialRoster } = options;
      const teamId = sameTeamAs?.teamId ?? channelId();
      const general =
        world.conversations.get(teamId) ??
        world.add({
          id: teamId,
          teamId,
          name: 'General',
          kind: 'standard',
          membership: membershipOf(options),
        });
      if (kind !== 'standard') {
        for (const member of general.membership.members) {
          if (member.kind === 'foreigner') general.membership.members.delete(member);
        }
      }
      const membership = kind === 'standard' ? general.membership : membershipOf(options);
      return world.add({ id, teamId, name, kind, membership, partialRoster });
    },

    addGroupChat(name: string, options: ConversationOptions = {}): Conversation {
      const id = options.id ?? `19:${opaqueId()}@thread.v2`;
      return world.add({ id, name, kind: 'groupChat', membership: membershipOf(options) });
    },

    /** Adds the app to a team, a channel, a group chat or, given `person.chat`, a personal scope. */
    async install(conversation: Conversation, options?: EventOptions) {
      conversation.membership.app = 'installed';
      await tell(conversation, 'conversationUpdate', 'MemberAdded', { membersAdded: [world.bot] }, options);
      return tell(conversation, 'installationUpdate', undefined, { action: 'add' }, options);
    },

    uninstall(conversation: Conversation, options?: EventOptions) {
      conversation.membership.app = 'removed';
      return tell(conversation, 'installationUpdate', undefined, { action: 'remove' }, options);
    },

    join(conversation: Conversation, person: Account, options?: EventOptions) {
      conversation.membership.members.add(person);
      return tellOfMember(conversation, 'Added', person, options);
    },

    leave(conversation: Conversation, person: Account, options?: EventOptions) {
      conversation.membership.members.delete(person);
      return tellOfMember(conversation, 'Removed', person, options);
    },

    /** Shares a channel with another team, whose people get no member event of their own. */
    share(channel: Conversation, people: Account[], options?: EventOptions) {
      const { members, app } = channel.membership;
      channel.kind = 'shared';
      channel.membership = { members: new Set([...members, ...people]), app };
      return tell(channel, 'conversationUpdate', 'Shared', {}, options);
    },
  };
}

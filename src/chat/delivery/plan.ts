import { PLATFORMS, type PlatformName } from '../../config/schema/people.ts';
import type { LedgerEvent } from '../../rules/changes.ts';
import type { Job } from '../../rules/jobs.ts';
import { unconfirmedAmong } from '../../rules/user-groups.ts';
import type { Chat } from '../feature.ts';
import type { View } from '../view.ts';
import type { ViewContext } from '../view-context.ts';

/** A subject as committed state now has it: what its messages say, and where they belong. */
export interface MessagePlan {
  view(context: ViewContext, where: Pick<Destination, 'platform' | 'address'>): View;
  destinations: Destination[];
  /** Whether a destination with no copy yet should get one. Existing copies are always kept up to date. */
  wanted: boolean;
  /** It is only history now, so a takedown may delete its messages for good. If unset, it is so unless `wanted`. */
  finished?: boolean;
  /** Its state often lasts only a moment, so an edit waits briefly for the next. */
  passing?: boolean;
  /** When a person last answered it. The edit that shows their answer goes first. */
  answeredAt?: number;
  /** Slack has yet to say who else should get it, so it is drawn again later. */
  incomplete?: boolean;
  /** Where to turn when this destination cannot be reached. */
  instead?(failed: Destination): Destination[];
  /** Where an earlier plan may have sent it, and this one does not. */
  formerly?: Destination[];
  /** Told where it could not be sent, if anywhere. */
  report?(failures: string[]): Promise<void>;
  fold?: Fold;
  /** In a channel, it goes in this task's thread, or opens it. */
  thread?: { task: string; broadcast: boolean } | undefined;
  /** This edit is its last, and the subject's next plan is a new message. */
  retire?: boolean;
  /** Whose ledger notes where it was posted. */
  about?: Pick<LedgerEvent, 'agent' | 'task' | 'call'>;
}

/** The summary that may stand in for a message which has yet to be posted, and that is redrawn with it once it does. */
export interface Fold {
  into: Job;
  when: 'now' | 'posts back up' | 'never';
}

/** `justWritten` says that this process committed the subject a moment ago. */
export type Planner = (chat: Chat, ref: string, justWritten: boolean) => Promise<MessagePlan | undefined>;

export interface Destination {
  platform: PlatformName;
  /** A conversation, or `@` and a user for their direct one. */
  address: string;
  /** Its name in the config. */
  name: string;
  /** It is drawn as for outsiders, whoever reads it. */
  bare?: boolean;
}

export const placeOf = ({ platform, address }: Pick<Destination, 'platform' | 'address'>) =>
  `${platform}/${address}`;

export const isDirect = ({ address }: Pick<Destination, 'address'>): boolean => address.startsWith('@');

/** An adopted copy's address has `#` and its message's id at the end. */
export const userOf = ({ address }: Pick<Destination, 'address'>): string =>
  address.slice(1).replace(/#.*/, '');

export function nameOf({ core }: Chat, to: Pick<Destination, 'platform' | 'address'>): string {
  const { directory } = core.rulebook;
  return isDirect(to)
    ? directory.personAt(to.platform, userOf(to))
    : (directory.channelAt(to.platform, to.address) ?? to.address);
}

export function toChannel({ core, platforms }: Chat, name: string | null): Destination[] {
  if (name === null) return [];
  return PLATFORMS.flatMap((platform) => {
    const address = core.rulebook.config.channels[name]?.[platform];
    return address && platforms[platform] ? [{ platform, address, name }] : [];
  });
}

export function toPeople({ core, platforms }: Chat, people: readonly string[]): Destination[] {
  return [...new Set(people)].flatMap((name) =>
    PLATFORMS.flatMap((platform) => {
      const user = core.rulebook.directory.idsOf(name)[platform];
      return user && platforms[platform] ? [{ platform, address: `@${user}`, name }] : [];
    }),
  );
}

export function toAdmins(chat: Chat): Pick<MessagePlan, 'destinations' | 'incomplete'> {
  const { rulebook } = chat.core;
  const { admins } = rulebook.config;
  return {
    destinations: toPeople(chat, rulebook.directory.peopleIn(admins)),
    incomplete: unconfirmedAmong(rulebook, admins).length > 0,
  };
}

/** To the channel if there is one, turning to the people when it cannot be reached. */
export function toChannelElse(
  chat: Chat,
  channel: string | null,
  people: readonly string[],
): Pick<MessagePlan, 'destinations' | 'instead'> {
  const shared = toChannel(chat, channel);
  if (shared.length === 0) return { destinations: toPeople(chat, people) };
  return { destinations: shared, instead: () => toPeople(chat, people) };
}

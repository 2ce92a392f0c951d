import type { Config } from '../config/schema/index.ts';
import type { PlatformName } from '../config/schema/people.ts';
import type { Budget } from './delivery/budget.ts';
import type { View } from './view.ts';

/** What Signoff asks of Slack and of Teams. Sends are tried once and throw `DeliveryError`. */
export interface Platform {
  readonly name: PlatformName;
  readonly budget: Budget;
  /**
   * Returns the message's id, which is empty if the platform gave none. `find` knows the message by `key`.
   * A platform with no `find` has the message bring its `tag` back to `messageSeen`.
   */
  post(conversation: string, view: View, key: string, tag?: string, thread?: Thread): Promise<string>;
  update(conversation: string, message: string, view: View): Promise<void>;
  /** Edits a pressed message through the press's `responseUrl`, which no rate limit covers. Teams has none. */
  updatePressed?(responseUrl: string, view: View): Promise<void>;
  /** Removes one of the bot's own messages. One that is not there throws `gone`. */
  delete(conversation: string, message: string): Promise<void>;
  /** Looks for a post, other than the `known`, that landed after `since`. Teams keeps no history to look in. */
  find?(
    conversation: string,
    key: string,
    since: number,
    known?: string[],
    leisure?: Leisure,
    thread?: Thread,
  ): Promise<string | undefined>;
  /** Asks whether a view would be accepted, and shows it to nobody. Teams has no validator. */
  validate?(view: View, surface: Surface): Promise<void>;
  /** The bot's one-to-one conversation with a person. Refuses people of other organisations. */
  directConversation(user: string): Promise<string>;
  /** Never throws: a failed lookup is `unknown`. */
  readers(conversation: string): Promise<Readers>;
  /** As `readers`, from a new list of the members alone. It misses an invitation, and spares the scarcer lookup. */
  listedReaders?(conversation: string): Promise<Readers>;
  /** Never throws: a failed lookup is false. */
  isMember(conversation: string, user: string): Promise<boolean>;
  /** Those of these users whom a mention in a channel would not notify. Never throws: a failed lookup is nobody. */
  absentFrom?(conversation: string, users: string[]): Promise<string[]>;
  /** Drops what is cached about who reads a conversation, or about all of them. */
  forgetReaders(conversation?: string): void;
  /** Replaces what a person's Home tab shows. Teams has none. */
  publishHome?(user: string, view: View): Promise<void>;
  /** The members of every user group that is not disabled, or at least of the `wanted`, by its id. In Teams those are teams. */
  userGroups(wanted?: string[]): Promise<Map<string, string[]>>;
  /** Those of these users who are known to be deactivated, or no longer full members. Teams does not tell a bot. */
  whoLeft?(users: string[]): Promise<string[]>;
  /** What is wrong with the installation, a sentence each, with the fix. */
  diagnose(config: Config): Promise<string[]>;
  /** It answers now and takes the bot's login, and any socket is open. Never throws, and never takes long. */
  connected(): Promise<boolean>;
}

/** The thread of a channel in which to post. */
export interface Thread {
  /** Its first message. */
  root: string;
  /** The post needs a person, so it must be seen from the channel too. Teams shows every reply there. */
  broadcast: boolean;
}

export type Surface = 'message' | 'dialog' | 'home';

/** For a search that can wait. It may use any reading of the history since it fell `due`. Both times are Signoff's. */
export interface Leisure {
  due: number;
  now: number;
}

/**
 * `guests` are in the organisation's own workspace; `foreigners` belong to another organisation. `unproven` is an
 * answer that leaves open who some of them are, and `unknown` is no answer, so only that is worth asking again.
 */
export type Readers = 'members' | 'guests' | 'foreigners' | 'unproven' | 'unknown';

export type DeliveryFailure =
  /** Nothing was sent, and a later try may work. */
  | 'later'
  /** It may have landed. */
  | 'uncertain'
  /** It will not work until someone changes the installation. */
  | 'refused'
  /** The message to update no longer exists. */
  | 'gone'
  /** The message is there, and can no longer be edited. */
  | 'uneditable'
  /** The platform will not take this view, though it might take a smaller one. */
  | 'too_large';

export class DeliveryError extends Error {
  /** `code` is the platform's own word for the failure, and never holds anything that was sent. */
  constructor(
    readonly failure: DeliveryFailure,
    readonly code: string,
    readonly retryAfterMs?: number,
  ) {
    super(`Delivery failed: ${code}`);
  }
}

/** What Slack and Teams call once they have verified a request. No handler throws. */
export interface ChatHandlers {
  command(command: Command): Promise<Reply>;
  press(press: Press): Promise<Reply>;
  /** The person has opened or used their Home tab, which from now on is kept true. */
  homeOpened(sender: Sender): Promise<void>;
  /** Who reads a conversation may have changed. With no conversation, it may have changed anywhere. */
  readersChanged(platform: PlatformName, conversation?: string): Promise<void>;
  groupChanged(group: string): Promise<void>;
  /** Someone's client shows a message that was posted with a tag. */
  messageSeen(sighting: Sighting): Promise<void>;
  /** A reply became a lasting message in a shared conversation, so a wider audience must redraw it. */
  replyPosted(platform: PlatformName, conversation: string, message: string): Promise<void>;
}

export interface Sighting {
  platform: PlatformName;
  conversation: string;
  /** The user, if the conversation is the bot's one-to-one with them. */
  directWith?: string;
  message: string;
  /** Untrusted until its signature is checked. */
  tag: string;
}

export interface Sender {
  platform: PlatformName;
  /** A Slack user id, or an Entra object id in lower case. */
  user: string;
  /** Someone whose membership cannot be established is a `guest` at best. */
  membership: 'member' | 'guest' | 'foreigner';
}

export type Place =
  /** The bot's own one-to-one conversation with the sender, proven so by the platform. */
  | { kind: 'direct'; conversation: string }
  /** Any other conversation. In a Teams thread, `conversation` is the channel. */
  | { kind: 'shared'; conversation: string }
  /** A dialog or the Home tab. */
  | { kind: 'dialog' };

/** Someone whom the sender picked from the platform's list of people. */
export interface Mentioned {
  /** How the mention reads in the command's text. Anyone may go by that name. */
  words: string;
  /** Unset if only a lookup could tell who it is, for which a stop must not wait. */
  user: string | undefined;
}

interface Command {
  sender: Sender;
  place: Place;
  /** The words as typed, such as `pause biller`, less the platform's markup and `command_prefix`. */
  text: string;
  mentioned?: Mentioned[];
  /** The first message of the thread in which it was typed. */
  thread?: string | undefined;
}

export interface Press {
  sender: Sender;
  place: Place;
  /** Untrusted until its signature is checked. */
  action: string;
  inputs: Record<string, string>;
  /** A `dialog` reply will be shown in a dialog, and never posted instead. Only then may it hold a secret. */
  canOpenDialog: boolean;
  /** The message that holds the button. */
  message?: string;
  /** Slack's way to edit that message. */
  responseUrl?: string;
}

/** `refused` says that nothing was done, for the CLI's exit code. */
export type Reply =
  /**
   * A sentence for the sender alone, safe in any conversation. In a dialog it takes the dialog's place.
   * `quiet` says that the card itself is about to show the same, so a platform may skip it. One that is `discreet`
   * is kept from the conversation even where the command was typed openly.
   */
  | { kind: 'notice'; text: string; quiet?: boolean; discreet?: boolean; refused?: boolean }
  /**
   * Drawn for `place`, and sent only there. `replace` puts it in place of the pressed reply. One that is
   * `forAnyone` may stay whoever comes to read it.
   */
  | { kind: 'message'; view: View; replace?: boolean; refused?: boolean; forAnyone?: boolean }
  /**
   * For the sender's eyes only: a new dialog, or the next view of the open one. Where a typed command
   * cannot open a dialog, the platform sends `opener`, whose button does.
   */
  | { kind: 'dialog'; view: View; opener?: View };

/** Small durable facts that a platform keeps for all replicas, such as where the app is installed. */
export interface TeamsStore {
  read(key: string): Promise<string | undefined>;
  write(key: string, value: string): Promise<void>;
  erase(key: string): Promise<void>;
  /** True for the first caller with this key in a day, on any replica. */
  first(key: string): Promise<boolean>;
}

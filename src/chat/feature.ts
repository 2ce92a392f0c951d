import type { Audience } from '../audience/audience.ts';
import type { PlatformName } from '../config/schema/people.ts';
import type { Core } from '../operations/core/core.ts';
import type { Topic } from '../rules/jobs.ts';
import type { CommandName } from './command-table.ts';
import type { Planner } from './delivery/plan.ts';
import type { Mentioned, Place, Platform, Press, Reply, Sender } from './platform.ts';
import type { ViewContext } from './view-context.ts';

export interface Chat {
  core: Core;
  platforms: Partial<Record<PlatformName, Platform>>;
}

/** A person's command or press, and the audiences for which its reply may be drawn. */
export interface Visit extends Chat {
  person: string;
  /** Unset for the admin key. */
  sender: Sender | undefined;
  place: Place;
  /** Those whom a typed command mentions, other than the bot. */
  mentioned?: Mentioned[];
  /** Who reads the place. `channels` are those whose membership matters to the reply. */
  audience(channels?: (string | null)[]): Promise<Audience>;
  /** Draws a `message` reply. */
  here(channels?: (string | null)[]): Promise<ViewContext>;
  /** The same for a stop's receipt. If the platform is slow to say who reads it, it is drawn as for outsiders. */
  promptly(): Promise<ViewContext>;
  /** Draws a `dialog` reply. */
  privately(): ViewContext;
  /** Whether anything that was drawn for the place so far is not for outsiders. */
  needsWatching(): boolean;
}

/** `words` are what followed the command's name. A thrown `Problem` becomes a notice. */
export type CommandHandler = (visit: Visit, words: string) => Promise<Reply>;

/** `params` are as Signoff signed them. `inputs` are the person's, trimmed and without secrets. */
export type ActionHandler = (
  visit: Visit,
  params: string[],
  inputs: Record<string, string>,
  press?: Press,
) => Promise<Reply>;

/** One part of what people can do in chat, the same on every platform. */
export interface Feature {
  commands?: Partial<Record<CommandName, CommandHandler>>;
  /** By the verb on a button. These decide something, so none is drawn where the last tap was. */
  actions?: Record<string, ActionHandler>;
  /** The buttons on which a slip may land: they only show something, or act only on what was typed. */
  harmless?: Record<string, ActionHandler>;
  planners?: Partial<Record<Topic, Planner>>;
}

export const notice = (text: string): Reply => ({ kind: 'notice', text });

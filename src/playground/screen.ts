import type { KitBlock } from './slack/block-kit.ts';
import type { Card } from './teams/card-schema.ts';

export type Platform = 'slack' | 'teams';

/** What the page is told once. */
export interface Setup {
  /** New at each start, so that a page can tell a playground that came back from another one. */
  run: string;
  people: { name: string; role: string }[];
  channels: string[];
  scenes: Scene[];
  /** A call to start from, for each tool that an agent may use. */
  calls: (SampleCall & { cue: Cue })[];
  /** The names behind Slack's user and group ids. */
  names: Record<string, string>;
  commands: Record<Platform, string[]>;
  curl: string;
  /** What was changed in the user's config to keep it off the network. */
  notes: string[];
  opening: Cue;
}

export interface SampleCall {
  agent: string;
  tool: string;
  args: Record<string, unknown>;
}

/** Who to be, where to look and what to try. A place is `#channel`, `direct`, `home` or `compare`. */
export interface Cue {
  as: string;
  place: string;
  /** Marks its steps: `[Approve]` is a button, `{/pause}` a command, `<ben>` a person and “words” a card. */
  hint: string;
}

export interface Scene extends Cue {
  id: string;
  title: string;
}

/** A message, a dialog or the Home tab, as the simulator received it. */
export interface Post {
  id: string;
  at?: number;
  /** The person who typed it, unless it is the bot's. */
  from?: string;
  onlyYou?: boolean;
  place?: string;
  text?: string;
  blocks?: KitBlock[];
  card?: Card;
}

export interface Dialog extends Post {
  title: string;
  submit?: { label: string; action: string };
}

export interface Pane {
  /** Unset where the person is not a member. */
  posts?: Post[];
  dialog?: Dialog;
}

export interface LogEntry {
  id: number;
  agent: string;
  text: string;
  tone?: 'good' | 'bad';
}

/** All that one person sees in one place. It is sent again whenever it changes. */
export interface Screen {
  panes: Record<Platform, Pane>;
  /** How many messages each place holds, from which the page works out what is unread. */
  counts: Record<string, number>;
  log: LogEntry[];
  /** All that has reached three people since the private task began. */
  comparison?: { name: string; role: string; panes: Record<Platform, Pane> }[];
}

/** @public Other modules' inferred types name it. */
export interface Press {
  /** The message's id, or `dialog` or `home`. */
  post: string;
  label: string;
  action: string;
  inputs: Record<string, string>;
}

/** One platform's app, as the page drives it. A gesture may answer with a notice for that person. */
export interface ChatApp {
  posts(person: string, place: string): Post[] | undefined;
  dialog(person: string): Dialog | undefined;
  press(person: string, place: string, press: Press): Promise<string | undefined>;
  type(person: string, place: string, text: string): Promise<string | undefined>;
  /** Types a command, given without its slash, in the person's direct chat. */
  command(person: string, words: string): Promise<unknown>;
  closeDialog(person: string): void;
}

export const CHANGED = 'That card has just changed. Have another look.';

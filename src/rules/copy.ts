import type { PlatformName } from '../config/schema/people.ts';

/** A message that Signoff has posted and keeps up to date. */
export interface Copy {
  subject: string;
  platform: PlatformName;
  /** Where it was meant to go: a conversation, or `@` and a user. */
  address: string;
  conversation: string;
  /** Null while it is folded into a summary card, and empty if the platform took the post and gave no id. */
  message: string | null;
  /** Of the view last sent, so that an edit which would change nothing is not made. */
  digest: string;
  /** It shows, in a shared conversation, something that outsiders may not see. */
  exposed: boolean;
  /** It only says that something waits, whoever reads it. */
  bare: boolean;
  postedAt: number;
}

import { LRUCache } from 'lru-cache';
import { DeliveryError } from '../chat/platform.ts';
import type { View } from '../chat/view.ts';
import type { Connector } from './connector.ts';
import type { Directory } from './directory.ts';
import { cardMessage, taggedMessage } from './render.ts';
import type { Roster } from './roster.ts';

/** With the waits between a job's tries, this many take a minute. */
const MISSES_TO_BE_GONE = 7;

/** Posts and edits the messages that Signoff keeps true. */
export class Cards {
  /** How many edits in a row have not found each message. */
  readonly #misses = new LRUCache<string, number>({ max: 10_000 });

  constructor(
    private readonly connector: Connector,
    private readonly directory: Directory,
    private readonly roster: Roster,
  ) {}

  async post(conversation: string, view: View, tag?: string): Promise<string> {
    const message = tag
      ? taggedMessage(view, tag, (mentioned) => this.roster.refreshers(conversation, mentioned))
      : cardMessage(view);
    return this.connector.post(await this.directory.addressOf(conversation), message);
  }

  /** Teams sometimes says of a live message that there is none, so it is believed only if it keeps saying so. */
  async update(conversation: string, message: string, view: View): Promise<void> {
    const key = `${conversation}/${message}`;
    try {
      await this.connector.update(await this.directory.addressOf(conversation), message, cardMessage(view));
      this.#misses.delete(key);
    } catch (error) {
      if (!(error instanceof DeliveryError && error.failure === 'gone')) throw error;
      const misses = (this.#misses.get(key) ?? 0) + 1;
      this.#misses.set(key, misses);
      throw misses < MISSES_TO_BE_GONE ? new DeliveryError('later', error.code) : error;
    }
  }
}

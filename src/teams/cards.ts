import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { DeliveryError } from '../chat/platform.ts';
import type { View } from '../chat/view.ts';
import type { Connector } from './connector.ts';
import type { Directory } from './directory.ts';
import { cardMessage, taggedMessage } from './render.ts';
import type { Roster } from './roster.ts';

/** With the waits between a job's tries, this many take a minute. */
const MISSES_TO_BE_GONE = 7;
/** A team's channel, and not a group chat. */
const HAS_THREADS = /@thread\.(tacv2|skype)$/;
const BAD_CARD = /^(BadSyntax|BadArgument|http_400)$/;

/** Posts and edits the messages that Signoff keeps true. */
export class Cards {
  /** How many edits in a row have not found each message. */
  readonly #misses = new LRUCache<string, number>({ max: 10_000 });
  #fellBack = false;

  constructor(
    private readonly connector: Connector,
    private readonly directory: Directory,
    private readonly roster: Roster,
    private readonly log: Logger,
  ) {}

  async post(conversation: string, drawn: View, tag?: string, root?: string): Promise<string> {
    const view = await this.directory.withNames(drawn);
    const top = await this.directory.addressOf(conversation);
    const address =
      root && HAS_THREADS.test(conversation)
        ? { ...top, conversation: `${conversation};messageid=${root}` }
        : top;
    if (!tag) return this.connector.post(address, cardMessage(view));
    const tagged = taggedMessage(view, tag, (mentioned) => this.roster.refreshers(conversation, mentioned));
    try {
      return await this.connector.post(address, tagged);
    } catch (error) {
      if (!(error instanceof DeliveryError && BAD_CARD.test(error.code))) throw error;
      const message = await this.connector.post(address, cardMessage(view));
      if (!this.#fellBack)
        this.log.warn(
          { platform: 'teams', code: error.code },
          'Teams refused a card that refreshes, so a plain one is sent where it does. Run signoff check --live',
        );
      this.#fellBack = true;
      return message;
    }
  }

  /** Teams sometimes says of a live message that there is none, so it is believed only if it keeps saying so. */
  async update(conversation: string, message: string, drawn: View): Promise<void> {
    const view = await this.directory.withNames(drawn);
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

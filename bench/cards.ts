import { EventEmitter, once } from 'node:events';
import type { SlackSimulator } from '../src/playground/slack/index.ts';
import type { Surface } from '../src/playground/slack/surface.ts';

const PATIENCE_MS = 30_000;

/** The next thing that Slack shows which fits. Call this before whatever causes it. */
function shown(slack: SlackSimulator, fits: (surface: Surface) => boolean): Promise<Surface> {
  return new Promise((resolve, reject) => {
    const late = setTimeout(() => reject(new Error(`Slack never showed: ${fits}`)), PATIENCE_MS).unref();
    const stop = slack.subscribe((surface) => {
      if (!fits(surface)) return;
      clearTimeout(late);
      stop();
      resolve(surface);
    });
  });
}

/** The next card of a call that asks, in a channel that shows other things too. */
export const nextQuestion = (slack: SlackSimulator, channel: string) =>
  shown(
    slack,
    ({ conversation, content, buttons }) =>
      conversation === channel && content.edits === 0 && buttons.some(({ label }) => label === 'Deny'),
  );

/** A slash command's reply or a dialog, past any placeholder. */
export const nextAnswer = (slack: SlackSimulator, wanted: string) =>
  shown(slack, (surface) => surface.content.user !== undefined && surface.text.includes(wanted));

/** Hands each worker its card as it is posted, and follows every card to its end. */
export class Cards {
  readonly #events = new EventEmitter();
  readonly #open = new Map<string, Surface>();
  #unexpected: Surface | undefined;

  constructor(slack: SlackSimulator) {
    slack.subscribe((surface) => this.#see(surface));
  }

  /** Call this before the submission that causes the card. */
  next(channel: string): Promise<Surface> {
    return new Promise((resolve, reject) => {
      const late = setTimeout(() => reject(new Error(`No card came to ${channel}.`)), PATIENCE_MS).unref();
      this.#events.once(channel, (card) => {
        clearTimeout(late);
        resolve(card);
      });
    });
  }

  /** Resolves once every card shows that its call completed, unless Slack was sent anything else. */
  async settled(): Promise<void> {
    if (this.#open.size > 0) {
      await once(this.#events, 'settled', { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
        const [example] = this.#open.values();
        throw new Error(`${this.#open.size} cards were left open, such as:\n${example?.text}`);
      });
    }
    if (this.#unexpected) throw new Error(`Slack was sent something unexpected:\n${this.#unexpected.text}`);
  }

  #see(surface: Surface): void {
    const isNew = surface.content.edits === 0;
    if (isNew && !this.#events.emit(surface.conversation ?? '', surface)) {
      this.#unexpected = surface;
    } else if (
      isNew ||
      !/\bcompleted\b/i.test(surface.text) ||
      surface.buttons.some(({ label }) => label === 'Approve')
    ) {
      this.#open.set(surface.id, surface);
    } else if (this.#open.delete(surface.id) && this.#open.size === 0) {
      this.#events.emit('settled');
    }
  }
}

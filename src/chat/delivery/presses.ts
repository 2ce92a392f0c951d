import { LRUCache } from 'lru-cache';
import { type Signals, topics } from '../../operations/core/signals.ts';
import type { Copy } from '../../rules/copy.ts';
import type { Press } from '../platform.ts';

/** Slack's `response_url` works five times in half an hour, and the reply to the press may need one. */
const LIFETIME_MS = 29 * 60_000;
const EDITS = 4;
/** Sooner than the redraw that a press causes, and late enough for a busy process to send few hints. */
const GATHER_MS = 40;

export interface Pressed {
  /** No edit has been made since, so the next one is what the person waits for. */
  unanswered: boolean;
  responseUrl: string | undefined;
  editsLeft: number;
}

const keyOf = (...parts: string[]) => parts.join('/');

/**
 * The messages that were pressed lately, on any replica. Whoever has a `response_url` can post with it, so
 * it is kept in memory only. Without it, an edit takes the ordinary way.
 */
export class Presses {
  readonly #pressed = new LRUCache<string, Pressed>({ max: 20_000, ttl: LIFETIME_MS });
  readonly #untold: string[] = [];

  constructor(private readonly signals: Signals) {
    signals.observe((topic) => {
      if (!topic.startsWith(topics.pressed)) return;
      const [key = '', responseUrl] = topic.slice(topics.pressed.length).split(' ');
      this.#keep(key, responseUrl);
    });
  }

  note({ sender, place, message, responseUrl }: Press): void {
    if (place.kind === 'dialog' || message === undefined) return;
    const key = keyOf(sender.platform, place.conversation, message);
    this.#keep(key, responseUrl);
    const sharedUrl = this.signals.areStored ? undefined : responseUrl;
    if (this.#untold.push(`${topics.pressed}${key} ${sharedUrl ?? ''}`) > 1) return;
    setTimeout(() => {
      for (const topic of this.#untold.splice(0)) this.signals.send(topic);
    }, GATHER_MS).unref();
  }

  of({ platform, conversation }: Copy, message: string): Pressed | undefined {
    return this.#pressed.get(keyOf(platform, conversation, message));
  }

  #keep(key: string, responseUrl: string | undefined): void {
    this.#pressed.set(key, { unanswered: true, responseUrl: responseUrl || undefined, editsLeft: EDITS });
  }
}

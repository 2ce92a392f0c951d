import type { Logger } from 'pino';
import type { Database } from './database.ts';
import { describeDatabaseError } from './errors.ts';

export type Hints = Pick<Database, 'notify' | 'listen' | 'close'>;

interface Listener {
  onHint(payload: string): void;
  /** Hints may have been missed. */
  onGap(): void;
}

/** A way to carry hints between processes. */
interface Transport {
  send(hints: string[]): Promise<unknown>;
  /** Called before anyone listens, and again `everyMs` after each call has ended. */
  receive(): Promise<void>;
  everyMs: number;
  close?(): Promise<void>;
}

/** NOTIFY refuses a longer payload, and would refuse the hints sent along with it. */
const MAX_HINT_BYTES = 7999;

export function createHints(log: Logger, open: (listener: Listener) => Transport): Hints {
  const listeners: Listener[] = [];
  const transport = open({
    onHint(payload) {
      for (const { onHint } of listeners) onHint(payload);
    },
    onGap() {
      for (const { onGap } of listeners) onGap();
    },
  });
  const unsent = new Set<string>();
  let sending: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let closed = false;
  const note = (what: string) => (error: unknown) =>
    log.debug({ reason: describeDatabaseError(error) }, what);

  /** Hints that arrive while one statement is under way share the next. */
  async function send() {
    do {
      const batch = [...unsent];
      unsent.clear();
      await transport.send(batch).catch(note('hints to other processes were lost'));
    } while (unsent.size > 0);
    sending = undefined;
  }

  async function receive() {
    await transport.receive().catch(note('not yet listening for hints again'));
    if (!closed) timer?.refresh();
  }

  return {
    notify(payload) {
      if (closed || Buffer.byteLength(payload) > MAX_HINT_BYTES) return;
      unsent.add(payload);
      sending ??= send();
    },
    async listen(onHint, onGap) {
      if (!timer) await transport.receive();
      timer ??= setTimeout(receive, transport.everyMs);
      listeners.push({ onHint, onGap });
      onGap();
    },
    async close() {
      closed = true;
      clearTimeout(timer);
      await sending;
      await transport.close?.();
    },
  };
}

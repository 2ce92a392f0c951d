import type { ServerResponse } from 'node:http';
import type { WaitSignal } from '../operations/core/signals.ts';

/** Aborts when the client goes before its answer. Thousands may be held, and an AbortSignal weighs over a kilobyte. */
export class HangUp implements WaitSignal {
  constructor(private readonly response: ServerResponse) {}

  get aborted(): boolean {
    return this.response.destroyed && !this.response.writableEnded;
  }

  addEventListener(_type: 'abort', listener: () => void): void {
    this.response.on('close', listener);
  }

  removeEventListener(_type: 'abort', listener: () => void): void {
    this.response.off('close', listener);
  }
}

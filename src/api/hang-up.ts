import type { ServerResponse } from 'node:http';

/**
 * Aborts when the client goes before its answer. Thousands of requests may be held at once, and on Node 20
 * each real AbortSignal has hidden classes of its own, which weigh over a kilobyte.
 */
export class HangUp extends EventTarget {
  aborted = false;

  constructor(response: ServerResponse) {
    super();
    response.on('close', () => {
      this.aborted = !response.writableEnded;
      if (this.aborted) this.dispatchEvent(new Event('abort'));
    });
  }
}

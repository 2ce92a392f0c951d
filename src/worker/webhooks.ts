import { Webhook } from 'standardwebhooks';
import { expand } from '../config/expand.ts';
import type { Core } from '../operations/core/core.ts';
import type { JobOutcome, LeasedJob } from '../operations/outbox.ts';
import { type Delivery, deliveryOf } from '../operations/webhooks.ts';
import type { LedgerEvent } from '../rules/changes.ts';
import { webhookRetryMs } from '../rules/webhooks.ts';

const TIMEOUT_MS = 15_000;
const GONE = 410;

/** Sends agents their notices, signed as Standard Webhooks. */
export class WebhookSender {
  /** The endpoints that have answered 410 since the config was last loaded. */
  readonly #gone = new Set<string>();
  readonly #draining = new AbortController();

  constructor(private readonly core: Core) {}

  onConfig(): void {
    this.#gone.clear();
  }

  drain(): void {
    this.#draining.abort();
  }

  async send({ subject, payload, failures }: LeasedJob): Promise<JobOutcome | undefined> {
    const event = payload as LedgerEvent & { agent: string };
    const delivery = await deliveryOf(this.core, event);
    const endpoint = `${event.agent} ${delivery?.url}`;
    if (!delivery || this.#gone.has(endpoint)) return undefined;

    const id = `msg_${subject}`;
    const answer = await this.#post(id, delivery).catch(describe);
    if (typeof answer === 'number' && answer < 300) return undefined;
    if (this.#draining.signal.aborted) return { retryInMs: 1_000, deferred: true };

    const facts = { agent: event.agent, id, answer, failures: failures + 1 };
    if (answer === GONE) {
      this.#gone.add(endpoint);
      this.core.log.error(facts, 'A webhook endpoint is gone, and gets nothing until the config is reloaded');
      return undefined;
    }
    const retryInMs = webhookRetryMs(failures, Math.random());
    this.core.log.warn(facts, 'A webhook failed');
    const error = typeof answer === 'number' ? `status_${answer}` : 'no_answer';
    return { retryInMs, error, failed: retryInMs === undefined };
  }

  async #post(id: string, { url, secret, notice }: Delivery): Promise<number> {
    const body = JSON.stringify(notice);
    // The receiver compares this with its own clock, and nothing stores it.
    const now = new Date();
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new Error('it timed out')), TIMEOUT_MS);
    try {
      const response = await this.core.network.fetch(url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'webhook-id': id,
          'webhook-timestamp': String(Math.floor(now.getTime() / 1_000)),
          'webhook-signature': new Webhook(expand(secret, this.core.env).trim()).sign(id, now, body),
        },
        body,
        redirect: 'manual',
        signal: AbortSignal.any([timeout.signal, this.#draining.signal]),
      });
      await response.body?.cancel();
      return response.status;
    } finally {
      clearTimeout(timer);
    }
  }
}

const describe = ({ message, cause }: Error): string => (cause as NodeJS.ErrnoException)?.code ?? message;

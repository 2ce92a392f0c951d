import type { ProblemCode, ProblemDocument } from '../wire/problems.ts';

export interface TransportRequest {
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
  signal: AbortSignal;
}

export interface TransportAnswer {
  status: number;
  text: string;
  /** The `Retry-After` header. */
  retryAfter?: string | null | undefined;
}

/** Sends one request and follows no redirect. It throws when no answer came. */
export type Transport = (url: string, request: TransportRequest) => Promise<TransportAnswer>;

export interface LinkOptions {
  url: string | undefined;
  key: string | undefined;
  transport: Transport;
  /** How long to keep trying a server that has never answered. After one answer there is no limit. */
  firstContactMs: number;
  warn(message: string): void;
}

interface Sending {
  body?: unknown;
  query?: Record<string, string | undefined>;
  /** Seconds for which the server may hold the request. */
  wait?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** A refusal from the server, with its code, or a failure to reach it. */
export class SignoffError extends Error {
  override readonly name = 'SignoffError';

  constructor(
    readonly code: ProblemCode | 'unreachable' | 'misconfigured',
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** Under the minute after which proxies commonly drop a quiet request. */
export const LONG_POLL_SECONDS = 25;
const MOST_BYTES = 1024 * 1024;
const ANSWER_MS = 15_000;
const LONGEST_BACKOFF_MS = 5_000;
const LONGEST_RETRY_AFTER_MS = 60_000;

/** One agent's connection. It sends the same request again until the server takes or refuses it. */
export class Link {
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #transport: Transport;
  readonly #firstContactMs: number;
  readonly warn: LinkOptions['warn'];
  #hasAnswered = false;
  /** Why a request waits to be sent again, while one does. */
  trouble: string | undefined;

  constructor({ url = '', key = '', transport, firstContactMs, warn }: LinkOptions) {
    this.#url = url.trim().replace(/\/+$/, '');
    if (!/^https?:\/\/[^\s@?#]+$/i.test(this.#url) || !URL.canParse(this.#url)) {
      throw new SignoffError(
        'misconfigured',
        'Set SIGNOFF_URL to the server’s address, such as http://127.0.0.1:3000.',
      );
    }
    if (!/^[!-~]+$/.test(key.trim()))
      throw new SignoffError(
        'misconfigured',
        'Set SIGNOFF_KEY to the agent’s key: ASCII, with no spaces. For a key of your own, run signoff login AGENT.',
      );
    this.#headers = { authorization: `Bearer ${key.trim()}`, 'content-type': 'application/json' };
    this.#transport = transport;
    this.#firstContactMs = firstContactMs;
    this.warn = warn;
  }

  async send<T>(method: string, path: string, { body, query, wait, signal }: Sending = {}): Promise<T> {
    const parameters = Object.entries({ ...query, wait }).flatMap(([name, value]) =>
      value ? `${name}=${encodeURIComponent(value)}` : [],
    );
    const url = `${this.#url}${path}${parameters.length > 0 ? `?${parameters.join('&')}` : ''}`;
    const request = { method, headers: this.#headers, body: JSON.stringify(body) };
    // The server hangs up on a body that is too large, which would pass for an outage.
    if (isTooLarge(request.body))
      throw new SignoffError('too_large', `A request may be at most ${MOST_BYTES} bytes.`, 413);
    const began = performance.now();
    for (let failures = 0; ; failures++) {
      signal?.throwIfAborted();
      this.trouble = undefined;
      const answer = await this.#attempt(url, request, (wait ?? 0) * 1_000 + ANSWER_MS, signal);
      if ('document' in answer) return answer.document as T;
      signal?.throwIfAborted();
      const { trouble, retryAfter } = answer;
      this.trouble = trouble;
      if (!this.#hasAnswered && performance.now() - began >= this.#firstContactMs)
        throw new SignoffError('unreachable', trouble);
      if (failures === 2) this.warn(`${trouble} Still trying.`);
      const askedMs = Math.min(LONGEST_RETRY_AFTER_MS, Number(retryAfter) * 1_000 || 0);
      const backoffMs = Math.min(LONGEST_BACKOFF_MS, 100 * 2 ** failures) * (0.5 + Math.random() / 2);
      await sleep(askedMs + backoffMs, signal);
    }
  }

  async #attempt(
    url: string,
    request: Omit<TransportRequest, 'signal'>,
    limitMs: number,
    signal: AbortSignal | undefined,
  ): Promise<{ document: unknown } | { trouble: string; retryAfter?: TransportAnswer['retryAfter'] }> {
    const noAnswer = (cause: string) => `No answer from Signoff at ${this.#url} (${cause}).`;
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    const timer = setTimeout(abort, limitMs);
    signal?.addEventListener('abort', abort);
    let answer: TransportAnswer;
    try {
      answer = await this.#transport(url, { ...request, signal: attempt.signal });
    } catch (error) {
      return { trouble: noAnswer(attempt.signal.aborted ? 'it timed out' : causeOf(error)) };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }

    const { status, retryAfter } = answer;
    const document = objectIn(answer.text);
    const { code, detail = '' } = (document ?? {}) as Partial<ProblemDocument>;
    if (status < 300 && document) {
      this.#hasAnswered = true;
      return { document };
    }
    if (code === 'rate_limited') {
      this.#hasAnswered = true;
      return { trouble: detail, retryAfter };
    }
    if (code && (status < 500 || code === 'plan_unavailable')) throw new SignoffError(code, detail, status);
    if (status >= 500 || status === 408 || status === 429)
      return { trouble: noAnswer(`HTTP ${status}`), retryAfter };
    throw new SignoffError(
      'misconfigured',
      `${this.#url} answered ${status}, and not as Signoff does.`,
      status,
    );
  }
}

export const isRefusal = (error: unknown, ...statuses: number[]): error is SignoffError =>
  error instanceof SignoffError && statuses.includes(error.status ?? 0);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Ends early, without an error, when the signal fires. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

export function objectIn(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const isTooLarge = (body = ''): boolean =>
  body.length * 3 > MOST_BYTES && new TextEncoder().encode(body).length > MOST_BYTES;

function causeOf(error: unknown): string {
  const cause = (error instanceof Error && error.cause) || error;
  return isObject(cause) && typeof cause.code === 'string' ? cause.code : messageOf(cause);
}

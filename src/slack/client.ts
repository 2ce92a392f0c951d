import { STATUS_CODES } from 'node:http';
import { type FetchFunction, LogLevel, type Logger as SlackLogger, WebClient } from '@slack/web-api';
import type { Logger } from 'pino';
import { Agent, type Dispatcher } from 'undici';
import { platformError, rethrow, statusError } from './errors.ts';

const TIMEOUT_MS = 10_000;
const TOKEN_REFUSED = /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive)$/;

export interface SlackSettings {
  botToken: string;
  /** Turns on Socket Mode. */
  appToken?: string;
  /** Without `appToken`, turns on signed HTTP. */
  signingSecret?: string;
  apiUrl?: string;
}

export type Client = ReturnType<typeof createClient>;

/** Slack's Web API, tried once: left to itself, WebClient retries for half an hour and can post twice. */
export function createClient({ botToken, apiUrl }: SlackSettings, log: Logger) {
  const pool = new Agent({ headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS, connectTimeout: TIMEOUT_MS });
  const options = {
    slackApiUrl: apiUrl,
    fetch: lightFetch(pool),
    logger: slackLogger(log),
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    // The default of 100 would let stalled posts hold up a dialog past its trigger's three seconds.
    maxRequestConcurrency: Number.POSITIVE_INFINITY,
  };
  const web = new WebClient(botToken, options);
  const headers = { authorization: `Bearer ${botToken}`, 'content-type': 'application/json; charset=utf-8' };
  let tokenRefused = false;

  /** For cards, the hot path. WebClient copies each request and answer for a debug line that is never shown. */
  async function send(method: 'chat.postMessage' | 'chat.update', args: object): Promise<{ ts?: string }> {
    const response = await options
      .fetch(web.slackApiUrl + method, { headers, body: JSON.stringify(args) })
      .catch(rethrow);
    const retryAfter = Number(response.headers.get('retry-after')) || undefined;
    if (response.status !== 200) throw statusError(response.status, retryAfter);
    const answer = (await response.json().catch(() => null)) as {
      ok?: boolean;
      error?: string;
      ts?: string;
    } | null;
    tokenRefused = TOKEN_REFUSED.test(answer?.error ?? '');
    if (!answer?.ok) throw platformError(answer?.error ?? '', retryAfter);
    return answer;
  }

  return { web, send, options, tokenRefused: () => tokenRefused, close: () => pool.destroy() };
}

/** As much of `fetch` as Slack's clients use, without the web streams that make the real one slow. */
function lightFetch(pool: Dispatcher): FetchFunction {
  return async (input, init = {}) => {
    const { origin, pathname, search, href } = new URL(input);
    const response = await pool.request({
      origin,
      path: pathname + search,
      method: 'POST',
      headers: init.headers,
      body: String(init.body ?? ''),
    });
    const { statusCode: status, headers } = response;
    const text = await response.body.text();
    return {
      ok: status >= 200 && status < 300,
      status,
      statusText: STATUS_CODES[status] ?? '',
      url: href,
      headers: {
        get: (name) => headers[name.toLowerCase()]?.toString() ?? null,
        entries: () => Object.entries(headers).map(([name, value]) => [name, String(value)]),
      },
      text: async () => text,
      json: async () => JSON.parse(text),
      arrayBuffer: () => new Blob([text]).arrayBuffer(),
    };
  };
}

/** Slack's debug lines, and whatever follows a line's first argument, can hold whole payloads. */
function slackLogger(log: Logger): SlackLogger {
  const ignore = () => {};
  const warn = (line: unknown) => {
    if (typeof line === 'string') log.warn({ platform: 'slack' }, line);
  };
  const getLevel = () => LogLevel.INFO;
  return { debug: ignore, info: ignore, warn, error: warn, getLevel, setLevel: ignore, setName: ignore };
}

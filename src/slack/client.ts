import { STATUS_CODES } from 'node:http';
import type { AnyBlock } from '@slack/types';
import { type FetchFunction, LogLevel, type Logger as SlackLogger, WebClient } from '@slack/web-api';
import type { Logger } from 'pino';
import type { Dispatcher } from 'undici';
import { Budget } from '../chat/delivery/budget.ts';
import type { SlackSettings } from '../config/settings.ts';
import { Network } from '../network/index.ts';
import { platformError, rethrow, statusError, toDeliveryError } from './errors.ts';
import { createFallback } from './fallback.ts';
import { SLACK_LIMITS, withinBudget } from './limits.ts';

const TIMEOUT_MS = 10_000;
const AS_JSON = { 'content-type': 'application/json; charset=utf-8' };

type Method = 'chat.postMessage' | 'chat.update';

export type { SlackSettings };
export type Client = ReturnType<typeof createClient>;

/** Slack's Web API, tried once: left to itself, WebClient retries for half an hour and can post twice. */
export function createClient({ botToken, apiUrl, proxy }: SlackSettings, log: Logger) {
  const network = new Network(proxy);
  const budget = new Budget(SLACK_LIMITS);
  const options = {
    slackApiUrl: apiUrl,
    fetch: withinBudget(budget, lightFetch(network.dispatcher)),
    logger: slackLogger(log),
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    // The default of 100 would let stalled posts hold up a dialog past its trigger's three seconds.
    maxRequestConcurrency: Number.POSITIVE_INFINITY,
  };
  const withFallback = createFallback(log);
  const web = new WebClient(botToken, options);
  const headers = { authorization: `Bearer ${botToken}`, ...AS_JSON };

  /** For cards, the hot path. WebClient copies each request and answer for a debug line that is never shown. */
  async function call(method: Method, args: object): Promise<{ ts?: string }> {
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
    if (!answer?.ok) throw platformError(answer?.error ?? '', retryAfter);
    return answer;
  }

  const send = <Args extends { blocks: AnyBlock[] }>(method: Method, args: Args) =>
    withFallback(args, (form) => call(method, form));

  /** A `response_url` takes no token, and answers with JSON or with a bare `ok`. */
  async function respond(url: string, args: object): Promise<void> {
    const response = await options
      .fetch(url, { headers: AS_JSON, body: JSON.stringify(args) })
      .catch(rethrow);
    if (response.status !== 200) throw statusError(response.status);
    if (!/^ok\s*$|"ok"\s*:\s*true/.test(await response.text())) throw platformError('response_refused');
  }

  /** Slack answers, and takes the bot's token. A rate limit is an answer. */
  const answers = () =>
    web.auth.test().then(
      () => true,
      (error) => toDeliveryError(error).code === 'ratelimited',
    );

  return {
    web,
    send,
    respond,
    withFallback,
    budget,
    options,
    network,
    answers,
    close: () => network.close(),
  };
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
      headersTimeout: TIMEOUT_MS,
      bodyTimeout: TIMEOUT_MS,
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

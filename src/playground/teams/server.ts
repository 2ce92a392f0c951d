import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connector, Refusal } from './connector.ts';
import type { Faults, Operation } from './faults.ts';
import type { RateLimits } from './rate-limits.ts';
import type { Tokens } from './tokens.ts';
import type { World } from './world.ts';

/** Something that the bot sent, whether or not it was accepted. */
export interface Received {
  /** `answer` is the bot's HTTP response to an activity. */
  operation: Operation | 'answer' | 'unknown';
  /** The id of the conversation whose readers it was addressed to. */
  conversation?: string;
  /** The Entra id of the one person it was addressed to: in a personal chat, a dialog or a notice. */
  user?: string;
  url: string;
  body: string;
  status: number;
  retryAfterSeconds?: number;
  at: number;
}

interface Answer {
  status: number;
  body: object;
  retryAfterSeconds?: number;
}

interface Route {
  operation: Operation | 'unknown';
  conversation?: string;
  apply(): Answer;
}

export interface Services {
  world: World;
  tokens: Tokens;
  faults: Faults;
  rateLimits: RateLimits;
  record(received: Received): void;
}

const LOGIN = /^\/login\/([^/]+)\/oauth2\/v2\.0\/token$/;
const CONNECTOR = /^\/\w+\/v3\/conversations(?:\/([^/]+)\/(activities|pagedmembers|members)(?:\/([^/]+))?)?$/;

function refusal({ status, code, message, retryAfterSeconds }: Refusal): Answer {
  if (code !== 'MessageWritesBlocked')
    return { status, body: { error: { code, message } }, retryAfterSeconds };
  return { status, body: { errorCode: 209, message: JSON.stringify({ subCode: code }) } };
}

function attempt(route: Route): Answer {
  try {
    return route.apply();
  } catch (error) {
    if (error instanceof SyntaxError) return refusal(new Refusal(400, 'BadSyntax'));
    if (error instanceof Refusal) return refusal(error);
    throw error;
  }
}

function route(services: Services, request: IncomingMessage, body: string): Route {
  const { world, tokens, rateLimits } = services;
  const url = new URL(request.url ?? '/', `http://${request.headers.host}`);
  const tenant = LOGIN.exec(url.pathname)?.[1];
  if (tenant)
    return {
      operation: 'login',
      apply: () => tokens.grant(tenant, new URLSearchParams(body), url.origin + url.pathname),
    };
  if (url.pathname === '/identity' && request.headers['x-identity-header'])
    return { operation: 'login', apply: () => tokens.grantToIdentity(url.searchParams) };
  if (url.pathname.startsWith('/openid/')) {
    const document =
      url.pathname === '/openid/keys' ? tokens.keySet() : { jwks_uri: `${url.origin}/openid/keys` };
    return { operation: 'keys', apply: () => ({ status: 200, body: document }) };
  }

  const [path, address = '', resource = '', item = ''] = (CONNECTOR.exec(url.pathname) ?? []).map((part) =>
    decodeURIComponent(part ?? ''),
  );
  const [id = '', thread] = address.split(';messageid=');
  const targeted = url.searchParams.get('isTargetedActivity') === 'true';
  const connector = new Connector(world);
  const guarded = (operation: Operation, status: number, call: () => object): Route => ({
    operation,
    conversation: id || undefined,
    apply() {
      if (!tokens.accepts(request.headers.authorization)) throw new Refusal(401, 'Unauthorized');
      const wait = rateLimits.admit(request.method === 'GET' ? 'roster' : 'send', id || body);
      if (wait) throw new Refusal(429, 'Throttled', 'Too many requests', wait);
      return { status, body: call() };
    },
  });
  switch (path && `${request.method} ${resource}`) {
    case 'POST ':
      return guarded('createConversation', 201, () => connector.createConversation(body));
    case 'POST activities':
      return guarded('post', 201, () => connector.post(id, thread, body, targeted));
    case 'PUT activities':
      return guarded('update', 200, () => connector.update(id, item, body, targeted));
    case 'DELETE activities':
      return guarded('delete', 200, () => connector.delete(id, item));
    case 'GET pagedmembers':
      return guarded('roster', 200, () => connector.roster(id, url.searchParams));
    case 'GET members':
      return guarded('member', 200, () => connector.member(id, item));
    default:
      return { operation: 'unknown', apply: () => refusal(new Refusal(404, 'NotFound')) };
  }
}

/** Answers one request from the bot, subject to any fault that is waiting for it. */
export async function serve(services: Services, request: IncomingMessage, response: ServerResponse) {
  const body = await text(request);
  const found = route(services, request, body);
  const { operation, conversation } = found;
  const fault = operation === 'unknown' ? undefined : services.faults.take(operation, conversation);
  const chat = services.world.conversations.get(conversation ?? '');
  const [reader] = chat?.kind === 'personal' ? chat.membership.members : [];
  const url = request.url ?? '';
  const received = { operation, conversation, user: reader?.id, url, body, status: 0, at: Date.now() };
  services.record(received);

  let answer = fault?.applied ? attempt(found) : undefined;
  if (fault?.stallMs) await sleep(fault.stallMs, undefined, { ref: false });
  if (fault?.drop) return void response.destroy();
  if (fault?.status) {
    const { status, code = status === 429 ? 'Throttled' : 'ServiceError', retryAfterSeconds } = fault;
    answer = refusal(new Refusal(status, code, code, retryAfterSeconds));
  }
  answer ??= attempt(found);
  Object.assign(received, { status: answer.status, retryAfterSeconds: answer.retryAfterSeconds });
  if (fault?.noId && answer.status < 300) return void response.writeHead(202).end();
  if (answer.retryAfterSeconds !== undefined) response.setHeader('retry-after', answer.retryAfterSeconds);
  response.writeHead(answer.status, { 'content-type': 'application/json' }).end(JSON.stringify(answer.body));
}

import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { entryName, userOf } from '../config/agent-names.ts';
import type { Env } from '../config/expand.ts';
import { admitted, agentOf } from '../operations/authenticate.ts';
import type { Core } from '../operations/core/core.ts';
import { InFlight } from '../operations/shares/in-flight.ts';
import { valueAt } from '../policy/pointer.ts';
import type { Caller } from '../rules/facts.ts';
import { ANY_AGENT } from '../rules/keys/login.ts';
import { isUnavailable } from '../store/database/index.ts';
import { parseExactJson } from '../wire/json.ts';
import { headersFor, PROBLEMS, Problem } from '../wire/problems.ts';
import { DEFAULT_WAIT_SECONDS, LONGEST_WAIT_SECONDS } from './limits.ts';
import { agentAt, challengeFor, LOOPBACK, offersOAuth } from './oauth/addresses.ts';

const SERVER_ERROR = -32_000;
const LONGEST_CANCELLATION = 2_048;

/** A request whose sender has been authenticated. */
export interface Visit {
  request: IncomingMessage;
  response: ServerResponse;
  caller: Caller;
  inFlight: InFlight;
  /** The body. Unset for a GET. */
  message: unknown;
  waitMs: number;
}

/** Checks who is asking, and what with, before the SDK sees any of it. */
export function withAuth(
  core: Core,
  listeningOn: string,
  serve: (visit: Visit) => Promise<void>,
): RequestListener {
  return async (request, response) => {
    let inFlight: InFlight | undefined;
    const named = agentAt(request.url?.split('?', 1)[0] ?? '');
    try {
      checkHostAndOrigin(request, listeningOn, core.env);
      if (named === undefined) throw new Problem('not_found', 'The address is /mcp, or /mcp/AGENT.');
      const caller = agentOf(core, request.headers.authorization);
      if (named !== ANY_AGENT && named !== entryName(caller.agent))
        throw new Problem('unauthorized', 'This key is not for the agent that the address names.');
      const waitMs = waitMsOf(request);
      if (request.method !== 'POST' && request.method !== 'GET') {
        response.writeHead(405, { allow: 'GET, POST' }).end();
        return;
      }
      inFlight = new InFlight(core.shares.of('agent', caller.agent), response);
      inFlight.retain();
      const message = await readMessage(request, inFlight);
      // A call is admitted in the step that stores it, which saves a read. Only a 401 makes an app log in again.
      if (valueAt(message, '/method') !== 'tools/call' || userOf(caller.agent)) {
        await admitted(core, caller);
        await inFlight.paced();
      }
      await serve({ request, response, caller, inFlight, message, waitMs });
    } catch (error) {
      if (response.headersSent || response.destroyed) response.destroy();
      else sendRefusal(core, response, problemOf(error, core.log), named);
    } finally {
      inFlight?.release();
    }
  };
}

/** Keeps web pages out, those that have rebound their own name to this machine included. */
export function checkHostAndOrigin({ headers }: IncomingMessage, listeningOn: string, env: Env): void {
  const listed = env.SIGNOFF_MCP_HOSTS?.toLowerCase().match(/[^\s,]+/g) ?? [];
  const hostnameOf = (address: string) =>
    URL.parse(address.includes('://') ? address : `http://${address}`)?.hostname;
  const isKnown = (address: string) => {
    const hostname = hostnameOf(address) ?? '';
    return LOOPBACK.test(hostname) || listed.some((entry) => hostnameOf(entry) === hostname);
  };
  const refuse = (header: string) =>
    new Problem(
      'forbidden',
      `The ${header} header names a host that is not in the server’s SIGNOFF_MCP_HOSTS.`,
    );
  if ((LOOPBACK.test(listeningOn) || listed.length > 0) && !isKnown(headers.host ?? '')) throw refuse('Host');
  if (headers.origin !== undefined && !isKnown(headers.origin)) throw refuse('Origin');
}

function waitMsOf({ url = '' }: IncomingMessage): number {
  const written = new URLSearchParams(url.split('?')[1]).get('wait');
  const seconds = written ? Number(written) : DEFAULT_WAIT_SECONDS;
  if (seconds >= 0 && seconds <= LONGEST_WAIT_SECONDS) return seconds * 1_000;
  throw new Problem('invalid_request', `wait is a number of seconds from 0 to ${LONGEST_WAIT_SECONDS}.`);
}

/** A cancellation is taken whatever its agent has in flight, so a body that may be one is read before any refusal. */
async function readMessage({ method, headers }: IncomingMessage, inFlight: InFlight): Promise<unknown> {
  const mayBeCancellation = method === 'POST' && Number(headers['content-length']) <= LONGEST_CANCELLATION;
  if (!mayBeCancellation) inFlight.check();
  if (method === 'GET') return undefined;
  const bytes = await new Promise<Buffer | Error>((resolve) => inFlight.read(false, resolve));
  if (bytes instanceof Error) throw bytes;
  if (mayBeCancellation && valueAt(parseExactJson(bytes), '/method') !== 'notifications/cancelled')
    inFlight.check();
  await inFlight.paced();
  const message = parseExactJson(bytes);
  if (Array.isArray(message)) inFlight.countAs(message.length);
  return message;
}

export function problemOf(error: unknown, log: Logger): Problem {
  if (error instanceof Problem) return error;
  if (isUnavailable(error))
    return new Problem(
      'unavailable',
      'Signoff cannot reach its database, so it starts nothing. A tool that had begun may have run.',
    );
  log.error({ err: error }, 'An MCP request failed');
  return new Problem('internal', 'Signoff failed to handle the request. Its log says why.');
}

function sendRefusal(
  core: Core,
  response: ServerResponse,
  { code, message }: Problem,
  agent = ANY_AGENT,
): void {
  const status = PROBLEMS[code];
  response.req.resume();
  const login = status === 401 &&
    offersOAuth(core.rulebook) && { 'www-authenticate': challengeFor(response.req, agent) };
  response.writeHead(status, { 'content-type': 'application/json', ...headersFor(status), ...login });
  response.end(
    JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: SERVER_ERROR, message, data: { code } } }),
  );
}

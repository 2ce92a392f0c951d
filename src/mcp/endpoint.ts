import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  type CallToolRequest,
  type CallToolResult,
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Rulebook } from '../config/rulebook.ts';
import { isServed, servedTools } from '../config/served-tools.ts';
import type { Core } from '../operations/core/core.ts';
import { valueAt } from '../policy/pointer.ts';
import { id } from '../wire/primitives.ts';
import { refusal } from './answers.ts';
import { problemOf, type Visit } from './auth.ts';
import { Departures } from './departures.ts';
import type { Exchanges } from './exchanges.ts';
import { IDENTITY, INTRODUCTION } from './identity.ts';
import { listFor, mayCall } from './names.ts';
import { reporterFor } from './progress.ts';

const SESSION = 'mcp-session-id';
const TOOLS_CHANGED = `data: ${JSON.stringify({ jsonrpc: '2.0', method: 'notifications/tools/list_changed' })}\n\n`;
const KEEP_ALIVE_MS = 15_000;

/** Speaks every version of the protocol, and keeps nothing between requests, so any replica can serve any. */
export class Endpoint {
  readonly #core: Core;
  readonly #exchanges: Exchanges;
  readonly #departures: Departures;
  /** Where clients of the older versions hear that the tools have changed. */
  readonly #streams = new Set<ServerResponse>();
  readonly #subscriptions = new Set<ServerResponse>();
  readonly #handler = createMcpHandler(({ authInfo }) => this.#serverFor(authInfo?.extra?.visit as Visit), {
    // A silent response would be given up on after five minutes.
    responseMode: 'sse',
    keepAliveMs: KEEP_ALIVE_MS,
  });
  readonly #serve = toNodeHandler(this.#handler);
  #announced: Rulebook;

  constructor(core: Core, exchanges: Exchanges) {
    this.#core = core;
    this.#exchanges = exchanges;
    this.#departures = new Departures(core);
    this.#announced = core.rulebook;
  }

  async serve(visit: Visit): Promise<void> {
    const { request, response, caller, inFlight, message } = visit;
    if (request.method === 'GET' || valueAt(message, '/method') === 'subscriptions/listen')
      inFlight.markWaiting();
    if (request.method === 'GET') return this.#stream(response);
    for (const one of [message].flat()) {
      const method = valueAt(one, '/method');
      // It only tells one client's request ids from another's.
      if (method === 'initialize') response.setHeader(SESSION, randomUUID());
      if (method === 'subscriptions/listen') keepWhileOpen(this.#subscriptions, response);
      if (method === 'notifications/cancelled')
        await this.#departures.announce(nameOf(visit, valueAt(one, '/params/requestId')));
    }
    const auth = { token: '', clientId: caller.agent, scopes: [], extra: { visit } };
    await this.#serve(
      Object.assign(request, { auth }) as Parameters<ReturnType<typeof toNodeHandler>>[0],
      response,
      message,
    );
  }

  /** Tells those who listen to ask again, if the config or a server's tools have changed. */
  announceChanges(): void {
    const { rulebook } = this.#core;
    if (rulebook === this.#announced) return;
    const [before, now] = [this.#announced, rulebook].map(({ version, learned }) => [version, learned.tools]);
    this.#announced = rulebook;
    if (JSON.stringify(before) === JSON.stringify(now)) return;
    this.#handler.notify.toolsChanged();
    for (const stream of this.#streams) stream.write(TOOLS_CHANGED);
  }

  drain(): void {
    for (const response of [...this.#streams, ...this.#subscriptions]) response.destroy();
  }

  #stream(response: ServerResponse): void {
    response
      .writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' })
      .flushHeaders();
    const beat = setInterval(() => response.write(':\n\n'), KEEP_ALIVE_MS).unref();
    response.once('close', () => clearInterval(beat));
    keepWhileOpen(this.#streams, response);
  }

  #serverFor(visit: Visit): Server {
    const server = new Server(IDENTITY, INTRODUCTION);
    server.setRequestHandler('tools/list', () =>
      visit.inFlight.answer({ tools: listFor(this.#core.rulebook, visit.caller.agent) }),
    );
    server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) =>
      visit.inFlight.answer(
        server.projectCallToolResult(await this.#call(visit, params, mcpReq, server), undefined),
      ),
    );
    return server;
  }

  async #call(
    visit: Visit,
    params: CallToolRequest['params'],
    mcpReq: ServerContext['mcpReq'],
    server: Server,
  ): Promise<CallToolResult> {
    const { caller, response, waitMs } = visit;
    const tool = this.#toolNamed(params.name, caller.agent);
    const name = nameOf(visit, mcpReq.id);
    // Closing the server aborts the request's signal and ends its response.
    const leave = () => void server.close();
    const unwatch = this.#departures.watch(name, leave);
    if (response.destroyed) leave();
    const token = params._meta?.progressToken;
    const reporter = token === undefined ? undefined : reporterFor(mcpReq, token);
    try {
      return await this.#exchanges.call({
        caller,
        tool,
        args: params.arguments ?? {},
        waitMs,
        reporter,
        gone: mcpReq.signal,
        onWait: () => visit.inFlight.markWaiting(),
        lookAgain: () => this.#departures.catchUp(name),
      });
    } catch (error) {
      return refusal(problemOf(error, this.#core.log).message);
    } finally {
      unwatch();
      reporter?.stop();
    }
  }

  /** A name outside the agent's list goes on to be denied and recorded, whether or not there is such a tool. */
  #toolNamed(name: string, agent: string): string {
    const { rulebook } = this.#core;
    const tool = servedTools(rulebook).get(name)?.name ?? name;
    if (
      id.safeParse(tool).success &&
      (isServed(rulebook.tools.find(tool)) || !mayCall(rulebook, agent, tool))
    )
      return tool;
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      'Signoff serves no tool of this name. See tools/list.',
    );
  }
}

function nameOf({ caller, request }: Visit, requestId: unknown) {
  return { agent: caller.agent, session: request.headers[SESSION]?.toString(), id: requestId };
}

function keepWhileOpen(responses: Set<ServerResponse>, response: ServerResponse): void {
  responses.add(response);
  response.once('close', () => responses.delete(response));
}

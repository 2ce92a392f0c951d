import { setMaxListeners } from 'node:events';
import {
  Client,
  type ElicitRequest,
  type ElicitResult,
  isJSONRPCRequest,
  ProtocolError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { type Env, expand } from '../config/expand.ts';
import { proxyVariables } from '../config/proxy.ts';
import type { Config } from '../config/schema/index.ts';
import type { McpServer } from '../config/schema/mcp.ts';
import { Network } from '../network/index.ts';
import { headersOf } from '../runner/request.ts';
import { exactFetch, exactStdio } from './exact-numbers.ts';
import { CUT_OFF } from './failures.ts';
import { IDENTITY } from './identity.ts';
import { LONGEST_LINE } from './limits.ts';

/** Long enough for `npx` to download a server. */
const START_MS = 60_000;

export interface Target {
  server: McpServer;
  config: Config;
  env: Env;
  network: Network;
  folder: string;
  /** The credential's latest value. */
  secret(): string | undefined;
  signal: AbortSignal;
  onToolsChanged?(): void;
  /** Unset, the server is told that it cannot ask people anything. */
  onElicit?: ((params: ElicitRequest['params'], givenUp: AbortSignal) => Promise<ElicitResult>) | undefined;
  /** Runs `ask` for the call that was sent with this signal. */
  onBehalfOf?<T>(signal: AbortSignal | undefined, ask: () => T): T;
  onStderr?(chunk: Buffer): void;
}

/** Starts or reaches a server, in whichever version of the protocol it speaks. */
export async function connect(target: Target): Promise<Client> {
  if (target.server.url) return connectAs('auto', target);
  // Asking a program for its version starts it twice, so that is kept for those that refuse the old one.
  return connectAs('legacy', target).catch((error) => {
    if (error instanceof ProtocolError) return connectAs('auto', target);
    throw error;
  });
}

/** The SDK answers an `input_required` result by itself, and does not tell the handler whose result it was. */
class AskedClient extends Client {
  onBehalfOf: Target['onBehalfOf'];

  protected override _resolveNonCompleteResult: Client['_resolveNonCompleteResult'] = (decoded, flow) => {
    const ask = () => super._resolveNonCompleteResult(decoded, flow);
    return this.onBehalfOf ? this.onBehalfOf(flow.options?.signal, ask) : ask();
  };
}

async function connectAs(mode: 'auto' | 'legacy', target: Target): Promise<Client> {
  const { onElicit } = target;
  const client = new AskedClient(IDENTITY, {
    capabilities: onElicit ? { elicitation: { form: {} } } : {},
    versionNegotiation: { mode },
    listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => target.onToolsChanged?.() } },
  });
  client.onBehalfOf = target.onBehalfOf;
  if (onElicit)
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
      onElicit(params, mcpReq.signal),
    );
  const transport = transportTo(target);
  try {
    await client.connect(transport, { timeout: START_MS, signal: target.signal });
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}

function transportTo({ server, config, env, network, folder, secret, onStderr }: Target) {
  const { url, command = '', credential = '' } = server;
  if (url)
    return httpTransport(
      new URL(url),
      () => headersOf(server.headers ?? {}, { args: {}, credential: secret() }, env),
      network,
    );
  const given = Object.entries(server.env).map(([name, value]) => [name, expand(value, env)]);
  const variable = server.credential_env ?? config.credentials[credential]?.env;
  if (variable) given.push([variable, secret() ?? '']);
  const transport = new StdioClientTransport({
    command,
    args: server.args.map((arg) => expand(arg, env)),
    env: { ...proxyVariables(env), ...Object.fromEntries(given) },
    cwd: folder,
    stderr: onStderr ? 'pipe' : 'ignore',
    maxBufferSize: LONGEST_LINE,
  });
  if (onStderr) transport.stderr?.on('data', onStderr);
  return exactStdio(transport);
}

/** The SDK would go on waiting for a call whose stream has ended. It drops this error if the answer came first. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message) || message.method !== 'tools/call') return super.send(message, options);
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error: CUT_OFF });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

/** `given` is asked at each request, since a credential changes. The protocol's own headers win over it. */
export function httpTransport(url: URL, given: () => Record<string, string>, network = new Network()) {
  return new HttpTransport(url, {
    // Only with a provider does the SDK tell a 401 from other refusals.
    authProvider: { token: async () => undefined },
    async fetch(input, init) {
      // Requests share the transport's signal, and Node warns of each listener that awaits collection.
      if (init?.signal) setMaxListeners(Number.POSITIVE_INFINITY, init.signal);
      const headers = { ...given(), ...Object.fromEntries(new Headers(init?.headers)) };
      return exactFetch(network, input, { ...init, headers, redirect: 'error' });
    },
  });
}

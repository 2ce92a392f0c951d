import { setMaxListeners } from 'node:events';
import {
  Client,
  isJSONRPCRequest,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { type Env, expand } from '../config/expand.ts';
import type { Config } from '../config/schema/index.ts';
import type { McpServer } from '../config/schema/mcp.ts';
import { IDENTITY } from './identity.ts';

/** Long enough for `npx` to download a server. */
const START_MS = 60_000;
/** A longer line ends the connection. It is past the limit on results, so that those get a proper answer. */
const LONGEST_LINE = 32 * 1024 * 1024;
const NEVER_CONNECTED = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

export interface Target {
  server: McpServer;
  config: Config;
  env: Env;
  folder: string;
  /** The credential's latest value. */
  secret(): string | undefined;
  signal: AbortSignal;
  onToolsChanged?(): void;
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

async function connectAs(mode: 'auto' | 'legacy', target: Target): Promise<Client> {
  const client = new Client(IDENTITY, {
    versionNegotiation: { mode },
    listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: () => target.onToolsChanged?.() } },
  });
  const transport = transportTo(target);
  try {
    await client.connect(transport, { timeout: START_MS, signal: target.signal });
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}

function transportTo({ server, config, env, folder, secret, onStderr }: Target) {
  const { url, command = '', credential = '' } = server;
  if (url) return httpTransport(new URL(url), secret);
  const given = Object.entries(server.env).map(([name, value]) => [name, expand(value, env)]);
  const variable = server.credential_env ?? config.credentials[credential]?.env;
  if (variable) given.push([variable, secret() ?? '']);
  const transport = new StdioClientTransport({
    command,
    args: server.args.map((arg) => expand(arg, env)),
    env: Object.fromEntries(given),
    cwd: folder,
    stderr: onStderr ? 'pipe' : 'ignore',
    maxBufferSize: LONGEST_LINE,
  });
  if (onStderr) transport.stderr?.on('data', onStderr);
  return transport;
}

const CUT_OFF = { code: ProtocolErrorCode.InternalError, message: 'The connection closed before the answer' };

/** The SDK would go on waiting for a call whose stream has ended. It drops this error if the answer came first. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!isJSONRPCRequest(message) || message.method !== 'tools/call') return super.send(message, options);
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error: CUT_OFF });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

export const wasCutOff = (error: unknown): boolean =>
  error instanceof ProtocolError && error.message.endsWith(CUT_OFF.message);

export function httpTransport(url: URL, bearer: () => string | undefined) {
  return new HttpTransport(url, {
    authProvider: { token: async () => bearer() },
    fetch(input, init) {
      // Requests share the transport's signal, and Node warns of each listener that awaits collection.
      if (init?.signal) setMaxListeners(0, init.signal);
      return fetch(input, { ...init, redirect: 'error' });
    },
  });
}

/** The system's code for a failure, such as ECONNREFUSED, however deeply it is wrapped. */
export function systemCodeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code, data } = error as Error & { code?: unknown; data?: { cause?: unknown } };
  if (!(error instanceof SdkError) && typeof code === 'string') return code;
  return error instanceof ProtocolError ? undefined : systemCodeOf(error.cause ?? data?.cause);
}

/** The request certainly had no effect. */
export const wasTurnedAway = (error: unknown): boolean =>
  error instanceof UnauthorizedError ||
  (error instanceof SdkHttpError && error.status >= 400 && error.status < 500) ||
  NEVER_CONNECTED.includes(systemCodeOf(error) ?? '');

/** In Signoff's own words: what a server says may repeat a secret or an argument. */
export function describeFailure(error: unknown): string {
  const code = systemCodeOf(error);
  if (code === 'ENOENT') return 'its command was not found (command names the program alone, args the rest)';
  if (code) return `it could not be reached (${code})`;
  if (error instanceof UnauthorizedError) return 'it answered HTTP 401, so it wants another credential';
  if (error instanceof SdkHttpError) return `it answered HTTP ${error.status}`;
  if (wasCutOff(error)) return 'it closed the connection';
  if (error instanceof ProtocolError) return `it answered with the error ${error.code}`;
  if (!(error instanceof SdkError)) return 'it did not answer as an MCP server does';
  if (error.code === SdkErrorCode.ConnectionClosed) return 'it exited or closed the connection';
  return error.code === SdkErrorCode.RequestTimeout
    ? 'it did not answer in time'
    : `it failed (${error.code})`;
}

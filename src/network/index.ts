import type { Socket } from 'node:net';
import { promisify } from 'node:util';
import { Agent, buildConnector, Client, fetch } from 'undici';
import type { ProxySettings } from '../config/proxy.ts';
import { isDirect } from './direct.ts';

const CONNECT_MS = 10_000;
const open = promisify(buildConnector({ timeout: CONNECT_MS })) as (
  to: buildConnector.Options,
) => Promise<Socket>;

/** No connection was made, so the request was certainly not sent. `code` says why, and holds nothing secret. */
export class Unreachable extends Error {
  constructor(readonly code: string) {
    super(`No connection could be made (${code})`);
  }
}

/** The way out, for every request and socket: through the proxy if there is one, and direct to loopback. */
export class Network {
  readonly #sockets = new Set<Socket>();

  constructor(readonly proxy?: ProxySettings) {}

  /** For a request that must have a connection to itself. */
  readonly connect: buildConnector.connector = (to, done) => {
    this.#open(to).then(
      (socket) => {
        this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)));
        done(null, socket);
      },
      (error) => done(new Unreachable(codeOf(error)), null),
    );
  };

  readonly dispatcher = new Agent({ connect: this.connect });

  /** undici's own, since the one in Node may be of another version than the dispatcher. */
  readonly fetch = ((url: string, init: object) =>
    fetch(url, { ...init, dispatcher: this.dispatcher })) as unknown as typeof globalThis.fetch;

  /** Ends all that is under way, and the WebSockets too, which the dispatcher has let go of. */
  async close(): Promise<void> {
    await this.dispatcher.destroy();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #open(to: buildConnector.Options): Promise<Socket> {
    const { proxy } = this;
    const isSecure = to.protocol === 'https:';
    const port = to.port || (isSecure ? '443' : '80');
    if (!proxy || isDirect(proxy.exceptions, to.hostname, port)) return open(to);
    const httpSocket = await tunnel(
      proxy,
      `${to.hostname.includes(':') ? `[${to.hostname}]` : to.hostname}:${port}`,
    );
    return isSecure ? open({ ...to, httpSocket }) : httpSocket;
  }
}

/** The proxy learns the host and the port, and TLS runs through it to the other end. */
async function tunnel({ origin, login }: ProxySettings, host: string): Promise<Socket> {
  const client = new Client(origin, { connectTimeout: CONNECT_MS, headersTimeout: CONNECT_MS });
  const headers = {
    host,
    ...(login && { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` }),
  };
  const { statusCode, socket } = await client
    .connect({ path: host, headers })
    .catch((error) => Promise.reject(new Unreachable(`proxy_${codeOf(error)}`)))
    .finally(() => client.destroy());
  if (statusCode === 200) return socket as Socket;
  socket.on('error', () => {}).destroy();
  throw new Unreachable(`proxy_status_${statusCode}`);
}

const codeOf = ({ code = 'no_connection' }: NodeJS.ErrnoException): string => code;

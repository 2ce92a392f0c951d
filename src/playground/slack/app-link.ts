import { createHmac, randomUUID } from 'node:crypto';
import { Agent, request, type Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { CREDENTIALS, readBody } from './web-api.ts';
import { APP, type Args } from './workspace.ts';

const ACK_MS = 3_000;
const MAX_SOCKETS = 10;

export type Envelope = 'slash_commands' | 'interactive' | 'events_api';

export interface Route {
  /** Sends it as signed HTTP to this request URL, such as one replica's. */
  url?: string;
  /** Signs with another secret, or as of another time in seconds. */
  signingSecret?: string;
  signedAt?: number;
}

export interface Ack {
  /** Whether the app acknowledged within three seconds. If not, the person sees an error. */
  ok: boolean;
  /** The HTTP status; 200 for an ack on a socket, and 0 for no answer. */
  status: number;
  ms: number;
  body?: Args;
}

type Answer = Pick<Ack, 'status' | 'body'>;

/** Carries payloads to the app: as signed HTTP if there is a request URL, or else over a socket. */
export class AppLink {
  requestUrl: string | undefined;
  private readonly agent = new Agent({ keepAlive: true });
  private readonly listener: WebSocketServer;
  private readonly awaited = new Map<string, (answer: Answer) => void>();
  private readonly socketTickets = new Set<string>();
  private readonly retiring = new WeakSet<WebSocket>();
  private turn = 0;

  constructor(server: Server) {
    this.listener = new WebSocketServer({ server });
    this.listener.on('connection', (socket, { url = '' }) => {
      socket.on('error', () => socket.terminate());
      if (!this.socketTickets.delete(url) || this.sockets > MAX_SOCKETS) return socket.terminate();
      socket.on('message', (data) => {
        const { envelope_id, payload } = JSON.parse(String(data));
        const body = Object.keys(payload ?? {}).length > 0 ? payload : undefined;
        this.awaited.get(envelope_id)?.({ status: 200, body });
      });
      socket.send(
        JSON.stringify({ type: 'hello', num_connections: this.sockets, connection_info: { app_id: APP.id } }),
      );
    });
  }

  get sockets(): number {
    return this.listener.clients.size;
  }

  /** A path that admits one connection. */
  newSocketPath(): string {
    const path = `/link/${randomUUID()}`;
    this.socketTickets.add(path);
    return path;
  }

  dropSockets(): void {
    for (const socket of this.listener.clients) socket.terminate();
  }

  refreshSockets(): void {
    for (const socket of this.listener.clients) {
      this.retiring.add(socket);
      socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
    }
  }

  close(): void {
    this.dropSockets();
    this.listener.close();
    this.agent.destroy();
    for (const settle of this.awaited.values()) settle({ status: 0 });
  }

  send(type: Envelope, payload: Args, route: Route = {}): Promise<Ack> {
    const id = randomUUID();
    const url = route.url ?? this.requestUrl;
    const began = performance.now();
    return new Promise((resolve) => {
      const settle = (answer: Answer) => {
        clearTimeout(timer);
        this.awaited.delete(id);
        resolve({ ...answer, ok: answer.status === 200, ms: performance.now() - began });
      };
      const timer = setTimeout(settle, ACK_MS, { status: 0 });
      this.awaited.set(id, settle);
      if (url) this.post(url, type, payload, route).then(settle, () => settle({ status: 0 }));
      else if (!this.emit(id, type, payload)) settle({ status: 0 });
    });
  }

  private emit(envelope_id: string, type: Envelope, payload: Args): boolean {
    const open = [...this.listener.clients];
    const fresh = open.filter((socket) => !this.retiring.has(socket));
    const candidates = fresh.length > 0 ? fresh : open;
    const socket = candidates[this.turn++ % candidates.length];
    socket?.send(
      JSON.stringify({ envelope_id, type, payload, accepts_response_payload: type !== 'events_api' }),
    );
    return socket !== undefined;
  }

  private post(url: string, type: Envelope, payload: Args, route: Route): Promise<Answer> {
    const { signingSecret = CREDENTIALS.signingSecret, signedAt = Math.floor(Date.now() / 1000) } = route;
    const body = encode(type, payload);
    const signature = createHmac('sha256', signingSecret).update(`v0:${signedAt}:${body}`).digest('hex');
    const headers = {
      'content-type': type === 'events_api' ? 'application/json' : 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': signedAt,
      'x-slack-signature': `v0=${signature}`,
    };
    return new Promise((resolve, reject) => {
      request(url, { method: 'POST', agent: this.agent, headers }, (response) => {
        const { statusCode: status = 0, headers } = response;
        const isJson = headers['content-type']?.includes('json');
        readBody(response)
          .then((text) =>
            resolve({ status, body: text ? (isJson ? JSON.parse(text) : { text }) : undefined }),
          )
          .catch(reject);
      })
        .on('error', reject)
        .end(body);
    });
  }
}

function encode(type: Envelope, payload: Args): string {
  if (type === 'events_api') return JSON.stringify(payload);
  if (type === 'interactive') return `payload=${encodeURIComponent(JSON.stringify(payload))}`;
  return new URLSearchParams(payload as Record<string, string>).toString();
}

import type { Socket } from 'node:net';
import { Link, type Transport, type TransportAnswer } from '../../client/link.ts';
import { connectionOf } from '../../client/stored-keys.ts';

const FIRST_CONTACT_MS = 2_000;

export function connect(): Link {
  const { url, key } = connectionOf();
  if (!key)
    throw new Error(
      'This computer has no key. Run signoff login AGENT --url URL, or set SIGNOFF_URL and SIGNOFF_KEY.',
    );
  return new Link({ url, key, transport: socketTransport, firstContactMs: FIRST_CONTACT_MS, warn: () => {} });
}

/**
 * One HTTP/1.1 exchange on a connection of its own. The hook starts anew for each tool call, and
 * loading `node:http` takes a fifth as long as Node takes to start; `fetch`, several times as long.
 */
export const socketTransport: Transport = (address, { method, headers, body = '', signal }) =>
  new Promise<Buffer>((resolve, reject) => {
    const url = new URL(address);
    const fields = {
      ...headers,
      host: url.host,
      connection: 'close',
      'content-length': Buffer.byteLength(body),
    };
    const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}\r\n`);
    const received: Buffer[] = [];
    const socket: Socket = socketTo(url)
      .on('data', (chunk) => received.push(chunk))
      .on('error', reject)
      .on('end', () => socket.destroy())
      .on('close', () => resolve(Buffer.concat(received)));
    signal.addEventListener('abort', () => socket.destroy(signal.reason));
    socket.write(`${method} ${url.pathname}${url.search} HTTP/1.1\r\n${lines.join('')}\r\n${body}`);
  }).then(responseIn);

function socketTo({ protocol, hostname, port }: URL) {
  const net = process.getBuiltinModule('node:net');
  const host = hostname.replace(/^\[|\]$/g, '');
  if (protocol === 'http:') return net.connect({ host, port: Number(port || 80) });
  const servername = net.isIP(host) ? undefined : host;
  return process.getBuiltinModule('node:tls').connect({ host, port: Number(port || 443), servername });
}

const cutShort = () => new Error('the connection closed early');

function responseIn(bytes: Buffer): TransportAnswer {
  const end = bytes.indexOf('\r\n\r\n');
  const head = bytes.toString('latin1', 0, end);
  if (end < 0) throw cutShort();
  const body = bytes.subarray(end + 4);
  if (body.length < Number(/^content-length:(.*)/im.exec(head)?.[1])) throw cutShort();
  const whole = /^transfer-encoding:.*chunked/im.test(head) ? unchunked(body) : body;
  const retryAfter = /^retry-after:(.*)/im.exec(head)?.[1];
  return { status: Number(head.split(' ')[1]), text: whole.toString(), retryAfter };
}

function unchunked(body: Buffer): Buffer {
  const chunks: Buffer[] = [];
  for (let at = 0; ; ) {
    const start = body.indexOf('\r\n', at) + 2;
    const size = Number.parseInt(body.toString('latin1', at, start), 16);
    if (size === 0) return Buffer.concat(chunks);
    if (!(size > 0)) throw cutShort();
    chunks.push(body.subarray(start, start + size));
    at = start + size + 2;
  }
}

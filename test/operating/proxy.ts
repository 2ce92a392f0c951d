import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { selfSigned } from '../support/certificate.ts';

export const LOGIN = { user: 'sample', password: 'sample/proxy pass-4f9a2c71' };

/**
 * A company's proxy on loopback, and the only way to the made-up hosts in `sites`. Each is served over TLS by the plain
 * server at its URL, with the addresses in JSON answers changed to match. Any other host is refused.
 */
export async function startProxy(folder, sites) {
  const { cert, key } = selfSigned(folder, Object.keys(sites));
  const tls = { cert: fs.readFileSync(cert), key: fs.readFileSync(key) };
  const portOf = ({ headers }) => Number(new URL(sites[headers.host]).port);
  const sockets = new Set();
  const keep = (socket) => sockets.add(socket.on('error', () => {})) && socket;

  const front = https.createServer(tls, (request, response) => {
    const { method, url: path, headers } = request;
    const inner = http.request({
      host: '127.0.0.1',
      port: portOf(request),
      method,
      path,
      headers,
      agent: false,
    });
    request.pipe(inner).on('error', () => response.destroy());
    inner.on('response', async (answer) => {
      const { 'content-length': _, ...rest } = answer.headers;
      response.writeHead(answer.statusCode, rest);
      if (!rest['content-type']?.includes('json')) return void answer.pipe(response);
      const body = await text(answer);
      response.end(
        body
          .replace(/ws:\/\/[\d.:]+/, 'wss://socket.slack.test')
          .replace(/http(?=:\/\/[\w.]+\.test)/, 'https'),
      );
    });
  });
  front.on('upgrade', (request, socket) => {
    const inner = keep(net.connect(portOf(request), '127.0.0.1'));
    const lines = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    inner.write(`GET ${request.url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    keep(socket).pipe(inner).pipe(socket);
  });

  const proxy = { asked: new Set(), refusing: new Set(), cert };
  const server = http.createServer().on('connect', ({ url, headers }, socket) => {
    const host = url.replace(/:443$/, '');
    proxy.asked.add(host);
    const refuse = (status) => void socket.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    keep(socket);
    if (headers['proxy-authorization'] !== `Basic ${btoa(`${LOGIN.user}:${LOGIN.password}`)}`)
      return refuse(407);
    if (!sites[host] || proxy.refusing.has(host)) return refuse(403);
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    front.emit('connection', socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    cut();
  });
  const address = `127.0.0.1:${server.address().port}`;
  return Object.assign(proxy, {
    cut,
    address,
    url: `http://${LOGIN.user}:${encodeURIComponent(LOGIN.password)}@${address}`,
  });
}

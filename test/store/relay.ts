import { once } from 'node:events';
import net from 'node:net';

/** A TCP relay in front of a test's PostgreSQL, which can fall silent or alter what the server says. */
export async function startRelay(databaseUrl: string, rewrite = (bytes: Buffer) => bytes) {
  const target = new URL(databaseUrl);
  const sockets = new Set<net.Socket>();
  const muted = new WeakSet<net.Socket>();
  let silent = false;

  function forward(from: net.Socket, to: net.Socket, alter = (bytes: Buffer) => bytes) {
    sockets.add(from);
    if (silent) muted.add(from);
    from.on('data', (bytes) => muted.has(from) || to.write(alter(bytes)));
    from.on('close', () => muted.has(from) || to.end());
    from.on('error', () => {});
  }
  const server = net.createServer((client) => {
    const upstream = net.connect(Number(target.port || 5432), target.hostname);
    forward(client, upstream);
    forward(upstream, client, rewrite);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  // Without the tests' patient limits, so that the product's own apply.
  const url = new URL(databaseUrl);
  url.host = `127.0.0.1:${(server.address() as net.AddressInfo).port}`;
  url.search = '';
  return {
    url: url.href,
    /** Connections open now, or opened before `restore`, never pass another byte. */
    fallSilent() {
      silent = true;
      for (const socket of sockets) muted.add(socket);
    },
    restore() {
      silent = false;
    },
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

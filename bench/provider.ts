import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Rig } from './rig.ts';

/** A tool's provider on loopback. Resolves to its origin. */
export async function startProvider(rig: Rig, listener: RequestListener): Promise<string> {
  const provider = createServer(listener);
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  rig.defer(() => provider.close().closeAllConnections());
  return `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
}

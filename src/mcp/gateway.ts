import type { Core } from '../operations/core/core.ts';
import type { Runner } from '../runner/index.ts';
import { Endpoint } from './endpoint.ts';
import { Exchanges } from './exchanges.ts';
import { Upstreams } from './upstreams.ts';

/** All that needs the MCP SDK. */
export function createGateway(core: Core, runner: Runner, folder: string) {
  const upstreams = new Upstreams({ core, folder });
  const exchanges = new Exchanges(core, runner, upstreams);
  return { upstreams, exchanges, endpoint: new Endpoint(core, exchanges) };
}

export type Gateway = ReturnType<typeof createGateway>;

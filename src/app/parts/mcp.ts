import type { RequestListener } from 'node:http';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { route } from '../../api/route.ts';
import { withAuth } from '../../mcp/auth.ts';
import type { Gateway } from '../../mcp/gateway.ts';
import { within } from '../../operations/within.ts';
import type { PartMaker } from '../part.ts';

/** A slow MCP server must not keep Signoff from starting. */
const PATIENCE_MS = 5_000;

/** The MCP gateway. The SDK is loaded when a config first names a server, or an agent first comes to `/mcp`. */
export const mcp: PartMaker = ({ core, settings, runner }) => {
  let gateway: Gateway | undefined;
  async function load(): Promise<Gateway> {
    if (gateway) return gateway;
    const { createGateway } = await import('../../mcp/gateway.ts');
    gateway ??= createGateway(core, runner, resolve(dirname(settings.configPath)));
    return gateway;
  }
  /** Another replica may have activated the config that names the first server. */
  const loadIfNeeded = async () =>
    Object.keys(core.rulebook.config.mcp_servers).length > 0 ? load() : gateway;

  runner.use(
    ({ server }) => server !== undefined,
    async (call, tool, signal) => (await load()).upstreams.execute(call, tool, signal),
  );
  const diagnosis = route({
    method: 'GET',
    path: '/admin/diagnosis/mcp',
    summary: 'Which MCP servers are down, and which of their tools are left out or misnamed',
    key: 'audit',
    response: z.strictObject({ servers: z.record(z.string(), z.array(z.string())) }),
    handle: async () => ({ servers: (await loadIfNeeded())?.upstreams.problems() ?? {} }),
  });
  const endpoint = withAuth(core, settings.host, async (visit) => (await load()).endpoint.serve(visit));
  const oauth: RequestListener = async (request, response) =>
    (await import('../../mcp/oauth/routes.ts')).serveOAuth(core, settings.host, request, response);
  return {
    routes: [diagnosis],
    listeners: { '/mcp': endpoint, '/mcp/': endpoint, '/oauth/': oauth, '/.well-known/': oauth },
    sweeps: [
      {
        name: 'mcp',
        everySeconds: 1,
        async run() {
          void (await loadIfNeeded())?.upstreams.tend();
          gateway?.endpoint.announceChanges();
        },
      },
    ],
    async onConfig() {
      const tended = (await loadIfNeeded())?.upstreams.tend();
      if (tended) await within(PATIENCE_MS, tended);
    },
    drain: () => gateway?.endpoint.drain(),
    async stop() {
      // Each run ends by its tool's timeout.
      await gateway?.exchanges.idle();
      await gateway?.upstreams.stop();
    },
  };
};

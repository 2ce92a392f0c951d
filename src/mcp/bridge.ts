import { Client, ProtocolError, UnauthorizedError } from '@modelcontextprotocol/client';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { rawNumber } from '../wire/numbers.ts';
import { cutOff, refusal } from './answers.ts';
import { httpTransport } from './connect.ts';
import { exactLines } from './exact-numbers.ts';
import { systemCodeOf, wasCutOff, wasTurnedAway } from './failures.ts';
import { IDENTITY, INTRODUCTION } from './identity.ts';
import { LONGEST_WAIT_SECONDS } from './limits.ts';

/** Serves the gateway's tools on stdin and stdout, until stdin ends. */
export async function bridge(url: URL, key: string): Promise<void> {
  let server: Server | undefined;
  let connection: Promise<Client> | undefined;

  async function connect(): Promise<Client> {
    const onChanged = () => void server?.sendToolListChanged().catch(() => {});
    const client = new Client(IDENTITY, {
      versionNegotiation: { mode: 'auto' },
      listChanged: { tools: { autoRefresh: false, onChanged } },
    });
    await client.connect(httpTransport(url, () => ({ authorization: `Bearer ${key}` })));
    return client;
  }
  /** Connects when first needed, so that the host may start before Signoff does. */
  function gateway(): Promise<Client> {
    connection ??= connect().catch((error) => {
      connection = undefined;
      throw error;
    });
    return connection;
  }
  function describe(error: unknown): string {
    if (error instanceof UnauthorizedError)
      return 'Signoff knows no agent with this SIGNOFF_KEY. If it was a personal key, run signoff login again.';
    const code = systemCodeOf(error);
    if (code) return `Signoff does not answer at ${url.origin} (${code}). Start it, or set SIGNOFF_URL.`;
    return `The request to Signoff failed: ${(error as Error).message}`;
  }

  // A number that would be rounded here goes on as it was written, for Signoff to refuse.
  const next = exactLines((number) => JSON.stringify(rawNumber(number)));
  const input = process.stdin.map((chunk) => next(chunk));
  const transport = new StdioServerTransport(input);
  const serving = serveStdio(
    () => {
      server = new Server(IDENTITY, INTRODUCTION);
      server.setRequestHandler('tools/list', async () => {
        try {
          return { tools: (await (await gateway()).listTools(undefined, { cacheMode: 'refresh' })).tools };
        } catch (error) {
          throw new Error(describe(error));
        }
      });
      server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
        const progressToken = params._meta?.progressToken;
        let client: Client | undefined;
        try {
          client = await gateway();
          return await client.callTool(
            { name: params.name, arguments: params.arguments },
            {
              signal: mcpReq.signal,
              timeout: 2 * LONGEST_WAIT_SECONDS * 1_000,
              onprogress(progress) {
                if (progressToken === undefined) return;
                const notice = { method: 'notifications/progress', params: { ...progress, progressToken } };
                mcpReq.notify(notice).catch(() => {});
              },
            },
          );
        } catch (error) {
          if (error instanceof ProtocolError && !wasCutOff(error)) throw error;
          return client && !wasTurnedAway(error) ? cutOff() : refusal(describe(error));
        }
      });
      return server;
    },
    { transport },
  );

  await new Promise((resolve) => input.once('end', resolve).once('close', resolve));
  await serving.close();
  await connection?.then(
    (client) => client.close(),
    () => {},
  );
}

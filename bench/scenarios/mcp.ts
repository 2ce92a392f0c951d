import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { allowedCall } from '../cycles.ts';
import { compared, inTurns, type Study, timed, warmed } from '../scenario.ts';
import { AGENTS, configWith } from '../workload.ts';

const everything = {
  command: process.execPath,
  args: [fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'))],
};
const config = configWith({
  mcp_servers: { everything },
  rules: [{ tools: ['everything.echo'], decision: 'allow' }],
});

export const mcp: Study = {
  name: 'mcp',
  async run(rig, seconds) {
    const { url } = await rig.server(await rig.database(), config);
    async function echoes(transport, mode: 'legacy' | 'auto', name: string) {
      const client = new Client({ name: 'bench', version: '1' }, { versionNegotiation: { mode } });
      await client.connect(transport);
      rig.defer(() => client.close());
      return () =>
        timed(async () => {
          const { content } = await client.callTool({ name, arguments: { message: 'hello' } });
          if (content[0].text !== 'Echo: hello') throw new Error(`A wrong answer: ${content[0].text}`);
        });
    }
    const requestInit = { headers: { authorization: `Bearer ${AGENTS[0].key}` } };
    const gateway = () => new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit });
    const direct = await echoes(
      new StdioClientTransport({ ...everything, stderr: 'ignore' }),
      'legacy',
      'echo',
    );
    const old = await echoes(gateway(), 'legacy', 'everything_echo');
    const modern = await echoes(gateway(), 'auto', 'everything_echo');
    const both = (first: typeof old, second: typeof old) => async () => ({
      'a call in protocol 2025-11-25': await first(),
      'a call in protocol 2026-07-28': await second(),
    });
    const agent = rig.agent(url, AGENTS[1]);
    const plain = () => timed(() => allowedCall(agent));
    const [times, overHttp, onStdio] = await warmed(seconds, (time) =>
      inTurns(time, both(old, modern), both(plain, plain), async () => ({ direct: await direct() })),
    );
    return [
      ...compared(times, 'through `/v1/calls`', overHttp, { atMost: 2 }),
      { measure: 'the tool by itself, on stdio, ms', value: onStdio.direct },
    ];
  },
};

// A sample MCP server that misbehaves on request. It reads its tools from the JSON file in TOOLS at each list.
import fs from 'node:fs';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const text = (words) => ({ content: [{ type: 'text', text: String(words) }] });
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const image = { type: 'image', mimeType: 'image/png', data: PIXEL };
const resource = {
  type: 'resource',
  resource: { uri: 'test://sample', mimeType: 'text/plain', text: 'Sample' },
};

const BEHAVIOURS = {
  pid: () => text(process.pid),
  token: () => text(`${process.env.SAMPLE_TOKEN.length} ${process.env.SAMPLE_TOKEN}`),
  large: ({ bytes, code }) => text(String.fromCharCode(code).repeat(bytes)),
  crash(args) {
    console.error('Crashing on', args, process.env.SAMPLE_TOKEN);
    process.exit(1);
  },
  complain(args) {
    throw Object.assign(new Error(`No good: ${JSON.stringify(args)}`), { code: args.code ?? -32602 });
  },
  /** Leaves a mark, and answers once the file `until` exists. */
  async mark({ until }) {
    fs.appendFileSync('marks', '.');
    while (until && !fs.existsSync(until)) await new Promise((resolve) => setTimeout(resolve, 10));
    return text('Marked');
  },
  async announce(_args, _request, server) {
    await server.sendToolListChanged();
    return text('Announced');
  },
  elicit: async (params, _request, server) => text(JSON.stringify(await server.elicitInput(params))),
  elicit_on_stream: async (params, { id }, server) =>
    text(JSON.stringify(await server.elicitInput(params, { relatedRequestId: id }))),
  elicit_in_result: (params, { inputResponses }) =>
    inputResponses
      ? text(JSON.stringify(inputResponses.form))
      : { resultType: 'input_required', inputRequests: { form: { method: 'elicitation/create', params } } },

  // What the conformance scenarios call.
  simple_text: () => text('This is a simple text response for testing.'),
  image_content: () => ({ content: [image] }),
  audio_content: () => ({ content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }] }),
  embedded_resource: () => ({ content: [resource] }),
  multiple_content_types: () => ({ content: [...text('Several').content, image, resource] }),
  error_handling: () => ({ ...text('It failed on purpose'), isError: true }),
  async tool_with_progress(_args, { _meta: { progressToken }, notify }) {
    for (const progress of [0, 50, 100]) {
      await notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } });
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    return text('Done');
  },
};

export function sampleServer() {
  const server = new Server(
    { name: 'sample', version: '1' },
    { capabilities: { tools: { listChanged: true } } },
  );
  server.setRequestHandler('tools/list', () => {
    const changes = process.env.TOOLS ? JSON.parse(fs.readFileSync(process.env.TOOLS, 'utf8')) : {};
    const tools = Object.keys({ ...BEHAVIOURS, ...changes }).map((name) => ({
      name,
      description: 'A sample tool',
      inputSchema: { type: 'object' },
      ...changes[name],
    }));
    return { tools };
  });
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    (BEHAVIOURS[params.name] ?? (() => text(params.name)))(params.arguments, mcpReq, server),
  );
  return server;
}

if (process.argv[2] === 'stdio') serveStdio(sampleServer);
if (process.argv[2] === 'modern') serveStdio(sampleServer, { legacy: 'reject' });

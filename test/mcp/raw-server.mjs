// A sample MCP server with no SDK, whose numbers are as wide as other languages' are.
import { createInterface } from 'node:readline';

const TOOL = `{"name":"order","inputSchema":{"type":"object","properties":{"note":{"type":"string"},
  "ids":{"type":"array","items":{"type":"integer","maximum":9223372036854775807}}}}}`.replace('\n', '');
const NUMBERS =
  '{"order":4611686018427387905,"wei":1.000000000000000001,"tenth":0.10000000000000001,"mole":6.02e23}';

/** The answer to a message, which for a call repeats the arguments just as they came. */
export function answerTo(line) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return undefined;
  const echo = JSON.stringify(`Köln ${/"arguments":(\{.*?\})/.exec(line)?.[1]}`);
  const result = {
    initialize: `{"protocolVersion":"${params?.protocolVersion}","capabilities":{"tools":{}},"serverInfo":{"name":"raw","version":"1"}}`,
    'tools/list': `{"tools":[${TOOL}]}`,
    'tools/call': `{"content":[{"type":"text","text":${echo}}],"structuredContent":${NUMBERS}}`,
  }[method];
  const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"Method not found"}';
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
}

if (process.argv[2] === 'stdio')
  createInterface(process.stdin).on('line', (line) => console.log(answerTo(line) ?? ''));

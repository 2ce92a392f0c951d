import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

/** Each maker's streaming API: which requests are a turn of the agent, and how a tool call or a last word is sent. */
const APIS = [
  {
    path: /\/v1\/messages(\?|$)/,
    results: ({ messages }) =>
      messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result'),
    stream: (step, id) =>
      named([
        {
          type: 'message_start',
          message: { id, role: 'assistant', content: [], usage: { input_tokens: 1, output_tokens: 1 } },
        },
        {
          type: 'content_block_start',
          index: 0,
          content_block: step
            ? { type: 'tool_use', id, name: step.name, input: {} }
            : { type: 'text', text: '' },
        },
        {
          type: 'content_block_delta',
          index: 0,
          delta: step
            ? { type: 'input_json_delta', partial_json: JSON.stringify(step.input) }
            : { type: 'text_delta', text: 'Finished.' },
        },
        { type: 'content_block_stop', index: 0 },
        {
          type: 'message_delta',
          delta: { stop_reason: step ? 'tool_use' : 'end_turn' },
          usage: { output_tokens: 1 },
        },
        { type: 'message_stop' },
      ]),
  },
  {
    path: /\/responses$/,
    results: ({ input }) => input.filter(({ type }) => type?.endsWith('call_output')),
    stream(step, id) {
      const { input, ...name } = step ?? {};
      const item = step
        ? { type: 'function_call', call_id: id, ...name, arguments: JSON.stringify(input) }
        : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Finished.' }] };
      return named([
        { type: 'response.created', response: { id } },
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id } },
      ]);
    },
  },
  {
    path: /:streamGenerateContent/,
    results: ({ contents }) => contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
    stream(step, id) {
      const part = step ? { functionCall: { id, name: step.name, args: step.input } } : { text: 'Finished.' };
      const candidate = { content: { role: 'model', parts: [part] }, finishReason: 'STOP' };
      return [`data: ${JSON.stringify({ candidates: [candidate] })}\n\n`];
    },
  },
];

/**
 * A model on loopback that makes the tool calls in `steps`, one a turn, and then stops. A step is
 * `{name, input}`, or a function that gives one when its turn comes. `heard(n)` is all that the host
 * newly told the model after step n.
 */
export async function startModel(steps) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const api = APIS.find(({ path }) => path.test(request.url));
    if (!api) return response.writeHead(404).end('{}');
    const body = JSON.parse(await text(request));
    const turn = api.results(body).length;
    // A request with no tools is a host's side errand, such as naming the conversation.
    const isAgent = body.tools?.length > 0;
    if (isAgent) requests[turn] = body;
    const next = isAgent ? steps[turn] : undefined;
    const step = typeof next === 'function' ? await next() : next;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(api.stream(step, `step_${turn}`).join(''));
  });
  // It is also the hosts' proxy, which takes no CONNECT, so that nothing they try leaves the machine.
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const historyAt = (turn) => {
    const { messages, input, contents } = requests[turn] ?? {};
    return messages ?? input ?? contents ?? [];
  };
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    heard: (step) =>
      JSON.stringify(
        historyAt(step + 1)
          .slice(historyAt(step).length)
          .filter(({ role, type }) => !['assistant', 'model'].includes(role) && type !== 'function_call'),
      ),
    stop: () => server.close().closeAllConnections(),
  };
}

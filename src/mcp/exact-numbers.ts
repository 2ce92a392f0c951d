import type { ChildProcess } from 'node:child_process';
import { serializeMessage } from '@modelcontextprotocol/client';
import type { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Network } from '../network/index.ts';
import { quoted, replaceInexact, withRawNumbers } from '../wire/numbers.ts';
import { LONGEST_LINE } from './limits.ts';

/** The fields of an event stream that hold no JSON. */
const NOT_DATA = /^(id|event|retry)?:/;
const LINE_FEED = 0x0a;

/**
 * The SDK's parser would round a 64-bit id, so such numbers are replaced in the bytes that it is given. This takes
 * a stream's chunks, then none at its end, and gives back whole lines: no JSON string or number spans two.
 */
export function exactLines(replace = quoted): (chunk?: Uint8Array) => Buffer {
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  return (chunk) => {
    const bytes = chunk ?? new Uint8Array();
    const end = bytes.lastIndexOf(LINE_FEED) + 1;
    if (chunk && end === 0) {
      held.push(chunk);
      heldBytes += chunk.length;
      if (heldBytes > LONGEST_LINE) throw new RangeError(`A message is longer than ${LONGEST_LINE} bytes`);
      return Buffer.alloc(0);
    }
    // Latin-1 keeps each byte as it is.
    const lines = Buffer.concat([...held, bytes.subarray(0, end)])
      .toString('latin1')
      .split('\n');
    held = [bytes.subarray(end)];
    heldBytes = bytes.length - end;
    const exact = lines.map((line) => (NOT_DATA.test(line) ? line : replaceInexact(line, replace)));
    return Buffer.from(exact.join('\n'), 'latin1');
  };
}

export async function exactFetch(
  network: Network,
  input: string | URL,
  init: RequestInit,
): Promise<Response> {
  const body = typeof init.body === 'string' ? withRawNumbers(init.body) : init.body;
  const response = await network.fetch(input, { ...init, body });
  if (!response.ok || !response.body) return response;
  const next = exactLines();
  const exact = new TransformStream<Uint8Array, Uint8Array>({
    transform: (chunk, stream) => stream.enqueue(next(chunk)),
    flush: (stream) => stream.enqueue(next()),
  });
  return new Response(response.body.pipeThrough(exact), response);
}

interface StdioInternals {
  _readBuffer: { append(chunk: Buffer): void };
  _process?: ChildProcess;
}

/** The transport has no hook for its bytes, and a subclass would lose the SDK's way of probing a program. */
export function exactStdio(transport: StdioClientTransport): StdioClientTransport {
  const internals = transport as unknown as StdioInternals;
  const append = internals._readBuffer.append.bind(internals._readBuffer);
  const next = exactLines();
  internals._readBuffer.append = (chunk) => append(next(chunk));
  const send = transport.send.bind(transport);
  transport.send = async (message) => {
    const stdin = internals._process?.stdin;
    if (!stdin) return send(message);
    stdin.write(withRawNumbers(serializeMessage(message)));
  };
  return transport;
}

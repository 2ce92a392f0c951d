import { Client } from 'undici';
import { type AgentSpec, argumentsFor } from './workload.ts';

let serial = 0;

/** One worker's connection. Every answer is checked, so a server cannot be fast by being wrong. */
export class Agent {
  readonly channel: string;
  readonly #client: Client;
  readonly #headers: Record<string, string>;

  constructor(url: string, { key, channel }: AgentSpec) {
    this.channel = channel;
    this.#client = new Client(url);
    this.#headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  }

  newCall(tool: string) {
    serial++;
    return {
      call: { call_id: `call-${serial}`, tool, args: argumentsFor(serial) },
      claim_id: crypto.randomUUID(),
    };
  }

  async post(path: string, body: object, expected: { status: number; state: string }): Promise<void> {
    const request = { method: 'POST', path, headers: this.#headers, body: JSON.stringify(body) };
    const response = await this.#client.request(request);
    const text = await response.body.text();
    if (response.statusCode !== expected.status || JSON.parse(text).state !== expected.state) {
      throw new Error(
        `POST ${path}: expected ${expected.status} ${expected.state}, got ${response.statusCode} ${text}`,
      );
    }
  }

  succeed(callId: string, claim_id: string): Promise<void> {
    const body = { claim_id, outcome: 'succeeded' };
    return this.post(`/v1/calls/${callId}/result`, body, { status: 200, state: 'completed' });
  }

  close(): Promise<void> {
    return this.#client.destroy();
  }
}

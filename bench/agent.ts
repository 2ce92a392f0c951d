import { Client } from 'undici';
import { type AgentSpec, argumentsFor } from './workload.ts';

let serial = 0;

interface Expected {
  status: number;
  state?: string;
}

/** One worker's connection. Every answer is checked, so a server cannot be fast by being wrong. */
export class Agent {
  readonly name: string;
  readonly channel: string;
  readonly #client: Client;
  readonly #headers: Record<string, string>;

  constructor(url: string, { name, key, channel }: AgentSpec) {
    this.name = name;
    this.channel = channel;
    this.#client = new Client(url);
    this.#headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  }

  newCall(tool: string, fields: object = {}) {
    serial++;
    return {
      call: { call_id: `call-${serial}`, tool, args: argumentsFor(serial), ...fields },
      claim_id: crypto.randomUUID(),
    };
  }

  post(path: string, body: object, expected: Expected) {
    return this.#send('POST', path, body, expected);
  }

  /** For an agent that takes no notice of what it is told. Only a fault of the server's fails. */
  async fire(path: string, body: string | Buffer): Promise<void> {
    const response = await this.#client.request({ method: 'POST', path, body, headers: this.#headers });
    await response.body.dump();
    if (response.statusCode >= 500) throw new Error(`POST ${path}: got ${response.statusCode}`);
  }

  withdraw(callId: string) {
    return this.#send('DELETE', `/v1/calls/${callId}`, {}, { status: 200, state: 'cancelled' });
  }

  /** Resolves to the fields that put a call in the new task. */
  async startTask(): Promise<{ task_id: string; lease: string }> {
    const task_id = `task-${++serial}`;
    await this.post(
      '/v1/tasks',
      { task_id, outcome: 'Chase overdue invoices' },
      { status: 201, state: 'ready' },
    );
    const { lease } = await this.post(`/v1/tasks/${task_id}/lease`, {}, { status: 200 });
    return { task_id, lease };
  }

  succeed(callId: string, claim_id: string) {
    const body = { claim_id, outcome: 'succeeded' };
    return this.post(`/v1/calls/${callId}/result`, body, { status: 200, state: 'completed' });
  }

  close(): Promise<void> {
    return this.#client.destroy();
  }

  async #send(method: string, path: string, body: object, { status, state }: Expected) {
    const response = await this.#client.request({
      method,
      path,
      body: JSON.stringify(body),
      headers: this.#headers,
    });
    const text = await response.body.text();
    const answer = JSON.parse(text);
    if (response.statusCode === status && (!state || answer.state === state)) return answer;
    const got = `${response.statusCode} ${text.slice(0, 2000)}`;
    throw new Error(`${method} ${path}: expected ${status} ${state ?? ''}, got ${got}`);
  }
}

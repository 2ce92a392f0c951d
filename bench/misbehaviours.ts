// The ways in which one agent might hurt the others.
import { connect } from 'node:net';
import type { Agent } from './agent.ts';
import { allowedCall } from './cycles.ts';
import { addMemories } from './history.ts';
import type { Database, Rig, Stage } from './rig.ts';
import { recall } from './routine.ts';
import { AGENTS, ALLOWED_TOOL } from './workload.ts';

export const [NEIGHBOUR] = AGENTS;
export const HANGING_TOOL = 'payments.send';
export const ANY_SIZE_TOOL = 'files.save';

const LONG = 'Charged twice for the same order. '.repeat(30_000);

export interface Misbehaviour {
  name: string;
  connections: number;
  /** What the database holds from the start. */
  seed?(rig: Rig, database: Database): Promise<unknown>;
  /** Runs before the measure. `each` is then what every connection does over and over, and `once` runs beside that. */
  prepare(
    workers: Agent[],
    rig: Rig,
    stage: Stage,
  ): Promise<{ each?(agent: Agent): Promise<unknown>; once?(): Promise<unknown> }>;
}

/** The workers do it so many times between them. */
async function together(workers: Agent[], times: number, step: (agent: Agent) => Promise<unknown>) {
  let left = times;
  await Promise.all(
    workers.map(async (agent) => {
      while (left-- > 0) await step(agent);
    }),
  );
}

export const MISBEHAVIOURS: Misbehaviour[] = [
  {
    name: 'unclaimed',
    connections: 32,
    async prepare(workers, rig) {
      // It takes no notice of a 429.
      const each = (agent: Agent) =>
        agent.fire('/v1/calls', JSON.stringify(agent.newCall(ALLOWED_TOOL).call));
      await together(workers, rig.sized(12_000), each);
      return { each };
    },
  },
  {
    name: 'slow-provider',
    connections: 8,
    async prepare(workers, rig) {
      await together(workers, rig.sized(1_000), (agent) =>
        agent.post('/v1/calls', agent.newCall(HANGING_TOOL).call, { status: 201 }),
      );
      return {};
    },
  },
  {
    name: 'fence',
    connections: 32,
    prepare: async (_, rig, { database }) => ({
      once: () =>
        rig.inside(database, (query) => query(`select take_fence('["${NEIGHBOUR.name}"]'), pg_sleep(4)`)),
    }),
  },
  {
    name: 'recalls',
    connections: 24,
    seed: (rig, database) => addMemories(rig, database, rig.sized(100_000)),
    async prepare([first]) {
      const task = await first.startTask();
      return { each: (agent) => recall(agent, task, 'how do we send reminders about topic7?') };
    },
  },
  {
    name: 'large-denied',
    connections: 32,
    async prepare() {
      // Made once, so that the load does not take the processor from the server.
      const rest = Buffer.from(`","tool":"${ALLOWED_TOOL}","args":{"reason":"${LONG}"}}`);
      const body = () => Buffer.concat([Buffer.from(`{"call_id":"${crypto.randomUUID()}`), rest]);
      return { each: (agent) => agent.fire('/v1/calls', body()) };
    },
  },
  {
    name: 'pipelined',
    connections: 1,
    async prepare([agent], rig, { server }) {
      const { call } = agent.newCall(ANY_SIZE_TOOL, { args: { content: LONG } });
      await agent.post('/v1/calls', call, { status: 201 });
      const { hostname, port } = new URL(server.url);
      const read = `GET /v1/calls/${call.call_id} HTTP/1.1\r\nhost: ${hostname}\r\nauthorization: Bearer ${NEIGHBOUR.key}\r\n\r\n`;
      const socket = connect(Number(port), hostname).on('error', () => {});
      rig.defer(() => socket.destroy());
      return { once: async () => socket.write(read.repeat(400)) };
    },
  },
  {
    name: 'unknown-writes',
    connections: 8,
    async prepare() {
      async function unknownWrite(agent: Agent) {
        const { call, claim_id } = agent.newCall(ALLOWED_TOOL);
        await agent.post('/v1/calls', { claim_id, ...call }, { status: 201, state: 'running' });
        await agent.post(
          `/v1/calls/${call.call_id}/result`,
          { claim_id, outcome: 'unknown' },
          { status: 200 },
        );
      }
      let left = 150;
      return { each: (agent) => (left-- > 0 ? unknownWrite(agent) : allowedCall(agent)) };
    },
  },
];

import { setTimeout } from 'node:timers/promises';
import type { Agent } from '../agent.ts';
import { BARE_SERVER } from '../contenders.ts';
import type { Stage } from '../rig.ts';
import { type Figure, type Study, until } from '../scenario.ts';
import { AGENTS, ASKING_TOOL, CONFIG } from '../workload.ts';

const LONGEST_WAIT = 60;
const SECONDS_TO_CONNECT = 6;

export const waiting: Study = {
  name: 'waiting',
  async run(rig, seconds) {
    const specs = Array.from({ length: rig.sized(5_000) }, (_, index) => ({
      name: `waiter-${index}`,
      key: `sample-key-of-a-waiter-${index}-0123456789`,
      channel: AGENTS[index % AGENTS.length].name,
    }));
    const agents = specs.map(({ name, key, channel }) => [name, { ...CONFIG.agents[channel], key }]);
    const { server, slack } = await rig.stage({ config: { ...CONFIG, agents: Object.fromEntries(agents) } });

    const waiters = specs.map((spec) => rig.agent(server.url, spec));
    for (let from = 0; from < waiters.length; from += AGENTS.length) {
      const submit = (agent: Agent) =>
        agent.post('/v1/calls', agent.newCall(ASKING_TOOL, { call_id: 'awaited' }).call, {
          status: 201,
          state: 'pending',
        });
      await Promise.all(waiters.slice(from, from + AGENTS.length).map(submit));
    }
    await until(
      'every card',
      () => AGENTS.flatMap(({ channel }) => slack.messages(channel)).length === specs.length,
    );

    const signoff = await keepWaiting(server, waiters, seconds);
    await server.stop();

    const bareServer = await rig.server({}, {}, BARE_SERVER);
    const others = specs.map((spec) => rig.agent(bareServer.url, spec));
    const bare = await keepWaiting(bareServer, others, seconds);
    const figure = (measure: string, name: keyof typeof bare, under: number): Figure => ({
      measure,
      value: signoff[name],
      beside: ['a bare Node server', bare[name]],
      target: { under },
    });
    return [
      figure('% of a core', 'held', 2),
      figure('resident MB', 'heldMb', 250),
      figure('% of a core, each asking again once a minute', 'renewing', 2),
      figure('resident MB after that', 'renewingMb', 250),
      { measure: 'start, ms', value: server.startMs },
    ];
  },
};

/** No wait ends during the first measure. Then they end evenly, as those of a real fleet do. */
async function keepWaiting(server: Stage['server'], waiters: Agent[], seconds: number) {
  const renewalsBegin = performance.now() / 1000 + SECONDS_TO_CONNECT + seconds;
  async function wait(agent: Agent, index: number): Promise<never> {
    const first = renewalsBegin - performance.now() / 1000 + (index / waiters.length) * LONGEST_WAIT;
    for (let wait = Math.min(first, LONGEST_WAIT); ; wait = LONGEST_WAIT)
      await agent.post(
        `/v1/calls/awaited/claim?wait=${wait.toFixed(2)}`,
        { claim_id: 'only' },
        { status: 409 },
      );
  }
  const failure = Promise.all(waiters.map(wait));
  const pass = (time: number) => Promise.race([failure, setTimeout(time * 1000)]);
  async function shareOfCore(time: number): Promise<number> {
    const before = await server.usage();
    await pass(time);
    return ((await server.usage()).cpuMs - before.cpuMs) / (time * 10);
  }

  await pass(SECONDS_TO_CONNECT);
  const held = await shareOfCore(seconds);
  const heldMb = (await server.usage()).residentMb;
  // By default a whole minute, so that every agent asks again and the heap is collected as it would be.
  const renewing = await shareOfCore(12 * seconds);
  const renewingMb = (await server.usage()).residentMb;
  await Promise.all(waiters.map((agent) => agent.close()));
  return { held, heldMb, renewing, renewingMb };
}

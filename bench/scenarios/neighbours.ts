import { setTimeout } from 'node:timers/promises';
import type { Agent } from '../agent.ts';
import { nextAnswer } from '../cards.ts';
import { allowedCall, askedCall } from '../cycles.ts';
import {
  ANY_SIZE_TOOL,
  HANGING_TOOL,
  MISBEHAVIOURS,
  type Misbehaviour,
  NEIGHBOUR,
} from '../misbehaviours.ts';
import { startProvider } from '../provider.ts';
import type { Stage } from '../rig.ts';
import { compared, percentile, type Study, timed } from '../scenario.ts';
import { APPROVER, configWith, schema } from '../workload.ts';

type Step = (agent: Agent) => Promise<unknown>;

/** Times count from when each step was due, so that a stall shows in all that it delayed. */
async function p99Of(agents: Agent[], perSecond: number, seconds: number, step: Step): Promise<number> {
  const began = performance.now();
  const times: number[] = [];
  await Promise.all(
    agents.map(async (agent, first) => {
      for (let serial = first; serial < perSecond * seconds; serial += agents.length) {
        const due = began + (serial * 1000) / perSecond;
        await setTimeout(Math.max(0, due - performance.now()));
        await step(agent);
        times.push(performance.now() - due);
      }
    }),
  );
  return percentile(times, 99);
}

async function innocentTimes({ agents, slack, cards }: Stage, seconds: number) {
  const approve = (card) => slack.as(APPROVER).press(card, 'Approve');
  const [allowed, approval] = await Promise.all([
    p99Of(agents.slice(2, 12), 100, seconds, allowedCall),
    p99Of(agents.slice(12), 40, seconds, (agent) => askedCall(agent, cards.next(agent.channel), approve)),
  ]);
  return { 'an allowed call, p99': allowed, 'an approval, p99': approval };
}

/** Each worker repeats `step` until `measure` is done. Once that has paused them, their refusals are no failure. */
async function beside<Result>(workers: Agent[], step: Step, measure: () => Promise<Result>): Promise<Result> {
  let done = false;
  const loops = Promise.all(
    workers.map(async (agent) => {
      while (!done)
        await step(agent).catch((error) =>
          /"paused"/.test(error.message) ? undefined : Promise.reject(error),
        );
    }),
  );
  const measured = measure().finally(() => {
    done = true;
  });
  return (await Promise.all([measured, loops]))[0];
}

const study = ({ name, connections, seed, prepare }: Misbehaviour): Study => ({
  name: `neighbour-${name}`,
  async run(rig, seconds) {
    let hangUp = () => {};
    const hungUp = new Promise<void>((resolve) => {
      hangUp = resolve;
    });
    const origin = await startProvider(rig, (_, response) => hungUp.then(() => response.end('{}')));
    const config = configWith({
      agent: { lease: '1h' },
      tools: {
        [HANGING_TOOL]: { schema, http: { url: origin } },
        [ANY_SIZE_TOOL]: { schema: { type: 'object' } },
      },
      rules: [{ tools: [HANGING_TOOL, ANY_SIZE_TOOL], decision: 'allow' }],
    });
    const database = await rig.database();
    await seed?.(rig, database);
    const stage = await rig.stage({ config, database });
    // Before the server stops, which waits for the calls that it is running.
    rig.defer(hangUp);
    const { server, slack, agents } = stage;
    const workers = Array.from({ length: connections }, () => rig.agent(server.url, NEIGHBOUR));
    const pause = ({ name, channel }: Agent) =>
      timed(() =>
        Promise.all([nextAnswer(slack, 'Paused'), slack.as(APPROVER).type(channel, `/pause ${name}`)]),
      );

    await beside(workers, allowedCall, () => innocentTimes(stage, seconds / 2));
    const calm = await beside(workers, allowedCall, () => innocentTimes(stage, 2 * seconds));
    const { each = allowedCall, once } = await prepare(workers, rig, stage);
    return beside(workers, each, async () => {
      const [times, ofAnother] = await Promise.all([
        innocentTimes(stage, 2 * seconds),
        setTimeout(seconds * 300).then(() => pause(agents[1])),
        once?.(),
      ]);
      const slower = Math.max(ofAnother, await pause(agents[0]));
      return [
        ...compared(times, 'well-behaved', calm, { atMost: 3 }),
        { measure: '`/pause`, ms', value: slower, target: { under: 1000 } },
      ];
    });
  },
});

export const NEIGHBOURS = MISBEHAVIOURS.map(study);

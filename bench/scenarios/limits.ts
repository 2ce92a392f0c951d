import { EventEmitter, once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Agent } from '../agent.ts';
import type { Rig } from '../rig.ts';
import { type Figure, percentile, type Study } from '../scenario.ts';
import { teamsStage } from '../teams-stage.ts';
import { APPROVER, ASKING_TOOL } from '../workload.ts';

const A_MINUTE = 200;
const CHANNELS = 20;
/** Taken in turn. A tool that runs for long enough costs its card another edit. */
const READING_MS = [500, 1_000, 1_500, 2_000];
const RUNNING_MS = [0, 200, 2_000];
const PATIENCE_MS = 60_000;
const DRAIN_MS = 2_000;

interface Card {
  id: string;
  agent: string;
  text: string;
  approve: (() => Promise<unknown>) | false;
}

/** A server whose platform keeps to its published limits. */
interface Limited {
  agents: Agent[];
  onDrawn(listener: (card: Card) => void): void;
  requests(): { method: string; refused: boolean }[];
}

async function inSlack(rig: Rig): Promise<Limited> {
  const { slack, agents } = await rig.stage({ limited: true });
  return {
    agents,
    onDrawn: (listener) =>
      slack.subscribe((card) =>
        listener({
          id: card.id,
          agent: agents.find(({ channel }) => channel === card.conversation)?.name ?? '',
          text: card.text,
          approve:
            card.buttons.some(({ label }) => label === 'Approve') &&
            (() => slack.as(APPROVER).press(card, 'Approve')),
        }),
      ),
    requests: () => slack.requests.map(({ method, error }) => ({ method, refused: error === 'ratelimited' })),
  };
}

async function inTeams(rig: Rig): Promise<Limited> {
  const { teams, approver, agents } = await teamsStage(rig, 1, true);
  return {
    agents,
    onDrawn: (listener) =>
      teams.onChange(({ conversation, message }) => {
        if (!message) return;
        const { text, buttons } = message.seen;
        const approve = buttons.includes('Approve') && (() => approver.press(message, 'Approve'));
        listener({ id: message.id, agent: conversation.name, text, approve });
      }),
    requests: () =>
      teams.log
        .filter(({ operation }) => operation !== 'answer')
        .map(({ operation, status }) => ({ method: operation, refused: status === 429 })),
  };
}

async function approveSteadily({ agents, onDrawn, requests }: Limited, minutes: number): Promise<Figure[]> {
  const drawn = new EventEmitter().setMaxListeners(CHANNELS);
  const cards = new Map<string, Card>();
  onDrawn((card) => {
    drawn.emit(cards.has(card.id) ? card.id : card.agent, card);
    cards.set(card.id, card);
  });
  const next = (name: string): Promise<Card[]> =>
    once(drawn, name, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const toCard: number[] = [];
  const toAnswer: number[] = [];

  async function approval(agent: Agent, serial: number, due: number) {
    const { call, claim_id } = agent.newCall(ASKING_TOOL);
    const [[card]] = await Promise.all([
      next(agent.name),
      agent.post('/v1/calls', call, { status: 201, state: 'pending' }),
    ]);
    toCard.push(performance.now() - due);
    const { approve } = card;
    if (!approve) throw new Error(`A card came without Approve:\n${card.text}`);

    async function press() {
      await setTimeout(READING_MS[serial % READING_MS.length]);
      const pressedAt = performance.now();
      const [[edited]] = await Promise.all([next(card.id), approve()]);
      if (edited.approve) throw new Error(`A pressed card kept Approve:\n${edited.text}`);
      toAnswer.push(performance.now() - pressedAt);
    }
    async function run() {
      const claim = `/v1/calls/${call.call_id}/claim?wait=60`;
      await agent.post(claim, { claim_id }, { status: 200, state: 'running' });
      await setTimeout(RUNNING_MS[serial % RUNNING_MS.length]);
      await agent.succeed(call.call_id, claim_id);
    }
    await Promise.all([press(), run()]);
  }

  const total = Math.ceil(minutes * A_MINUTE);
  const began = performance.now();
  await Promise.all(
    agents.slice(0, CHANNELS).map(async (agent, first) => {
      for (let serial = first; serial < total; serial += CHANNELS) {
        const due = began + (serial * 60_000) / A_MINUTE;
        await setTimeout(Math.max(0, due - performance.now()));
        await approval(agent, serial, due);
      }
    }),
  );
  await setTimeout(DRAIN_MS);

  const sent = requests();
  const behind = [...cards.values()].filter(({ text }) => !/\bcompleted\b/i.test(text));
  return [
    { measure: 'approvals', value: total },
    { measure: 'due to card, p99 ms', value: percentile(toCard, 99) },
    { measure: 'press to edited card, p50 ms', value: percentile(toAnswer, 50) },
    { measure: 'press to edited card, slowest ms', value: Math.max(...toAnswer), target: { under: 1_000 } },
    { measure: 'cards behind at the end', value: behind.length, target: { under: 1 } },
    { measure: 'requests answered with 429', value: sent.filter(({ refused }) => refused).length },
    ...[...new Set(sent.map(({ method }) => method))].sort().map((name) => ({
      measure: `\`${name}\` for 100 approvals`,
      value: (100 * sent.filter(({ method }) => method === name).length) / total,
    })),
  ];
}

export const limits: Study = {
  name: 'limits',
  async run(rig) {
    const stages = { Slack: await inSlack(rig), Teams: await inTeams(rig) };
    const figures = Object.entries(stages).map(async ([name, stage]) =>
      (await approveSteadily(stage, rig.minutes)).map((one) => ({
        ...one,
        measure: `${name}, ${one.measure}`,
      })),
    );
    return (await Promise.all(figures)).flat();
  },
};

import { EventEmitter, once } from 'node:events';
import { startTeamsSimulator } from '../src/playground/teams/index.ts';
import type { Agent } from './agent.ts';
import { askedCall } from './cycles.ts';
import type { Rig } from './rig.ts';
import { until } from './scenario.ts';
import { AGENTS, CONFIG } from './workload.ts';

/** A server with Teams alone. Each agent's channel is a team of its own, with that many members. */
export async function teamsStage(rig: Rig, members = 1, limited = false) {
  const teams = await startTeamsSimulator({ rateLimits: limited, log: limited });
  rig.defer(teams.stop);
  const people = Array.from({ length: members }, (_, index) => teams.addPerson(`person-${index}`));
  const [approver] = people;
  const channels = AGENTS.map(({ name }) => [
    name,
    { teams: teams.addChannel(name, { members: people }).id },
  ]);
  const config = {
    ...CONFIG,
    people: { approver: { teams: approver.id } },
    channels: Object.fromEntries(channels),
  };
  const { url } = await rig.server({ ...(await rig.database()), ...teams.env }, config);
  teams.setBotUrl(`${url}/api/messages`);

  const posts = new EventEmitter().setMaxListeners(AGENTS.length);
  const open = new Set<object>();
  teams.onChange((change) => {
    if (change.type === 'posted') {
      open.add(change.message);
      posts.emit(change.conversation.name, change.message);
    } else if (change.type === 'updated' && /\bcompleted\b/i.test(change.message.seen.text))
      open.delete(change.message);
  });

  return {
    teams,
    approver,
    agents: AGENTS.map((spec) => rig.agent(url, spec)),
    cards: { settled: () => until('every card to show its outcome', () => open.size === 0) },
    cycle: (agent: Agent) =>
      askedCall(agent, once(posts, agent.name), async ([card]) => {
        const { error } = await approver.press(card, 'Approve');
        if (error) throw new Error(`Teams showed an error: ${error}`);
      }),
  };
}

import type { RequestListener } from 'node:http';
import { adoptOrphans } from '../../chat/delivery/adopt.ts';
import { Presses } from '../../chat/delivery/presses.ts';
import { adoptLatePosts } from '../../chat/delivery/search.ts';
import { shareBudgets } from '../../chat/delivery/shared-budget.ts';
import { drawWith } from '../../chat/delivery/sync.ts';
import {
  checkAllAudiences,
  forgetReadersOnHints,
  redrawIfWider,
  redrawReassigned,
} from '../../chat/delivery/widening.ts';
import { planners } from '../../chat/features.ts';
import { refreshGroups, tendGroups } from '../../chat/groups.ts';
import { chatHandlers } from '../../chat/handlers.ts';
import { drawHomeTabs } from '../../chat/home.ts';
import type { ChatHandlers, Platform } from '../../chat/platform.ts';
import { forPeople } from '../../operations/core/core.ts';
import { sweepHomeTabs } from '../../operations/home-tabs.ts';
import { teamsStore } from '../../store/chat.ts';
import { slackStore } from '../../store/slack.ts';
import type { Sweep } from '../../worker/ticker.ts';
import type { Context, PartMaker } from '../part.ts';

interface Edge extends Platform {
  start(handlers: ChatHandlers): Promise<void>;
  /** For a platform whose `start` accepts a login that is refused. */
  requireLogin?(): Promise<void>;
  stop(): Promise<void>;
  sweeps?: Sweep[];
  requestListener?: RequestListener | undefined;
}

const PATHS = { slack: '/slack/events', teams: '/api/messages' };

/** Slack and Teams. Neither library is loaded unless its platform is set up. */
export const chat: PartMaker = async (context) => {
  const edges = await edgesOf(context);
  const stop = async () => void (await Promise.all(edges.map((edge) => edge.stop())));
  for (const edge of edges) context.platforms[edge.name] = edge;
  forgetReadersOnHints(context);
  shareBudgets(context);
  const presses = new Presses(context.core.signals);
  const handlers = chatHandlers({ ...context, core: forPeople(context.core) }, context.started, presses);
  try {
    // A Teams secret expires by itself, which must not keep a server down. But a new config waits for one that works.
    if (context.changesConfig) for (const edge of edges) await edge.requireLogin?.();
    for (const edge of edges) await edge.start(handlers);
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    listeners: Object.fromEntries(
      edges.flatMap(({ name, requestListener }) => (requestListener ? [[PATHS[name], requestListener]] : [])),
    ),
    jobs: {
      draw: drawWith(context, planners, presses),
      search: adoptLatePosts(context),
      adopt: adoptOrphans(context),
      audience: redrawIfWider(context),
      home: drawHomeTabs(context),
    },
    sweeps: [
      ...edges.flatMap(({ sweeps = [] }) => sweeps),
      { name: 'groups', everySeconds: 1, run: () => tendGroups(context) },
      { name: 'audiences', everySeconds: 60, run: () => checkAllAudiences(context) },
      ...(context.platforms.slack
        ? [{ name: 'home tabs', everySeconds: 1, run: () => sweepHomeTabs(context.core) }]
        : []),
    ],
    async onConfig() {
      await refreshGroups(context, 'reload');
      await redrawReassigned(context);
    },
    stop,
  };
};

async function edgesOf({ core, config, started, settings: { slack, teams } }: Context): Promise<Edge[]> {
  const { log } = core;
  const edges: Edge[] = [];
  if (slack) {
    const { createSlack } = await import('../../slack/index.ts');
    const store = slackStore(core.store);
    const channels = async () => {
      await started;
      return Object.values(core.rulebook.config.channels).flatMap((channel) => channel.slack ?? []);
    };
    edges.push(createSlack({ settings: slack, commandPrefix: config.command_prefix, log, store, channels }));
  }
  if (teams) {
    const { createTeams } = await import('../../teams/index.ts');
    edges.push(createTeams({ settings: teams, store: teamsStore(core.store.database.reserved.db), log }));
  }
  return edges;
}
